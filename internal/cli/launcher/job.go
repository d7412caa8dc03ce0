package launcher

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"clinic/internal/report"
	"clinic/internal/sys/process"
)

const (
	// gracePeriod is how long a job waits, at its end, for the processes that outlive the program.
	gracePeriod  = 3 * time.Second
	pollInterval = 10 * time.Millisecond
	// checkpointInterval is how often the reports are brought up to date while the program runs.
	checkpointInterval = time.Second

	signalQueueLength = 8
)

// A Job supervises one run of a program: it forwards signals, keeps the reports up to date, and in the end writes the
// summary and removes the run's directory. One goroutine of its own does all that, and alone touches the run.
type Job struct {
	// PID is that of the program.
	PID int
	// Ended is closed when the summary has been written.
	Ended <-chan struct{}

	run     *run
	program *process.Child
	policy  policy
	signals chan os.Signal // that wait to be forwarded
	status  int
}

// A policy says how a Job treats the program's processes.
type policy interface {
	// session says where the program is started.
	session() process.Session
	// forward passes a signal on.
	forward(*Job, os.Signal)
	// outlastsProgram reports whether the run goes on although the program itself has ended.
	outlastsProgram(*Job) bool
	// cleanUp deals with the processes that are left when the run ends. That may include the program, after os.Kill.
	cleanUp(*Job)
}

// startJob starts the command, and takes over the run. After an error nothing runs, the run has been removed,
// and the status is the one to exit with.
func startJob(run *run, cmd *exec.Cmd, policy policy, signals chan os.Signal) (_ *Job, status int, _ error) {
	if err := run.storeOptions(cmd.Env); err != nil {
		run.Remove()
		return nil, report.StatusFailure, err
	}
	program, err := process.Start(cmd, policy.session())
	if err != nil {
		run.Remove()
		status, err := explainStartError(cmd.Args[0], err)
		return nil, status, err
	}
	ended := make(chan struct{})
	j := &Job{PID: program.PID, Ended: ended, run: run, program: program, policy: policy, signals: signals}
	go func() {
		killed := j.supervise()
		policy.cleanUp(j)
		j.status = j.conclude(killed)
		run.Remove()
		close(ended)
	}()
	return j, 0, nil
}

// Status returns the status to exit with, once the job has ended.
func (j *Job) Status() int { return j.status }

// Signal sends a signal to the job's processes. os.Kill ends the run: its status is then that of the findings so far,
// and its summary says that it was cut short.
func (j *Job) Signal(s os.Signal) {
	select {
	case j.signals <- s:
	default: // nobody reads once the job has ended
	}
}

// supervise returns when the run is over. It reports whether os.Kill ended it while the program was still running.
func (j *Job) supervise() (killed bool) {
	ticker := time.NewTicker(checkpointInterval)
	defer ticker.Stop()
	exited := j.program.Exited // nil once the program has exited
	for exited != nil || j.policy.outlastsProgram(j) {
		select {
		case <-exited:
			exited = nil
		case <-ticker.C:
			j.run.Checkpoint()
		case s := <-j.signals:
			if s == os.Kill { // it cannot be caught, so only the debugger's call of Signal brings it here
				j.run.CutShort("the debugger ended the program")
				return exited != nil
			}
			j.policy.forward(j, s)
		}
	}
	return false
}

// conclude writes the summary and the reports, and returns the status to exit with.
func (j *Job) conclude(killed bool) int {
	exit, err := j.program.Wait()
	switch {
	case err != nil:
		j.run.CutShort(fmt.Sprintf("clinic could not wait for the program: %v", err))
		return j.run.Conclude(report.StatusFailure)
	case killed:
		return j.run.Conclude(0) // the signal was clinic's own, and no failure of the program
	case exit.Signal != nil:
		j.run.Killed(exit.Signal)
	}
	return j.run.Conclude(exit.Status)
}

func signalEach(pids []int, s os.Signal) {
	for _, pid := range pids {
		process.Signal(pid, s)
	}
}

// pollDuringGracePeriod calls done until it returns true, or until the grace period is over.
func pollDuringGracePeriod(done func() bool) {
	deadline := time.Now().Add(gracePeriod)
	for !done() && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
	}
}
