package launcher

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/core/options"
	"clinic/internal/report"
)

// A Debuggee says what a debugger runs.
type Debuggee struct {
	Options options.Options
	Library string
	Command []string
	// Stdin may be nil, for no input. Stderr also gets the run's summary.
	Stdin, Stdout, Stderr *os.File
}

// A Job is one run of a Debuggee. It has a session of its own, so that the terminal's signals go to the
// debugger alone while the program can still read and write there, and so that all its processes can be found.
type Job struct {
	// PID is that of the program.
	PID int
	// Ended is closed once no process is left and the summary has been written.
	Ended <-chan struct{}

	run     *run
	signals chan syscall.Signal
	status  int
}

// Start calls listen with the run's private directory, which the processes get as the debugger's channel,
// and starts the program. After an error nothing runs, and the status is the one to exit with.
func (d Debuggee) Start(listen func(dir string) error) (_ *Job, status int, _ error) {
	run, err := newRun(d.Options, d.Library, d.Stderr)
	if err != nil {
		return nil, report.StatusFailure, err
	}
	if err := listen(run.Dir); err != nil {
		run.Remove()
		return nil, report.StatusFailure, err
	}
	d.Options.Debug.Channel = run.Dir
	cmd := newCommand(d.Options, d.Library, run.Dir, d.Command)
	if cmd.Stdout, cmd.Stderr = d.Stdout, d.Stderr; d.Stdin != nil {
		cmd.Stdin = d.Stdin
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGKILL}

	started, ended := make(chan error), make(chan struct{})
	job := &Job{Ended: ended, run: run, signals: make(chan syscall.Signal, 8)}
	go func() {
		runtime.LockOSThread() // for Pdeathsig, as in supervise
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		job.PID = cmd.Process.Pid
		started <- nil
		job.status = job.supervise(cmd)
		run.Remove()
		close(ended)
	}()
	if err := <-started; err != nil {
		run.Remove()
		status, err := startError(d.Command[0], err)
		return nil, status, err
	}
	return job, 0, nil
}

// Status returns the status to exit with, once the job has ended.
func (j *Job) Status() int { return j.status }

// Signal sends a signal to all of the job's processes. SIGKILL ends the run: its status is then that of
// the findings so far, and its summary says that it was cut short.
func (j *Job) Signal(signal syscall.Signal) {
	select {
	case j.signals <- signal:
	default: // nobody reads once the job has ended
	}
}

func (j *Job) supervise(cmd *exec.Cmd) int {
	killed := j.await()
	for deadline := time.Now().Add(gracePeriod); j.signalAll(unix.SIGKILL) && time.Now().Before(deadline); {
		time.Sleep(pollInterval)
	}
	_ = cmd.Wait() // the state tells
	if killed {
		return j.run.Conclude(0)
	}
	return conclude(j.run, cmd.ProcessState.Sys().(syscall.WaitStatus))
}

// await waits for SIGKILL, or for the end of the program and of all that use OpenCL: one may stand at a breakpoint.
func (j *Job) await() (killed bool) {
	exited := make(chan struct{})
	go func() {
		// The zombie stays, so that no stranger can get the session's number.
		for unix.Waitid(unix.P_PID, j.PID, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
			continue
		}
		close(exited)
	}()
	ticker := time.NewTicker(checkpointInterval)
	defer ticker.Stop()
	for exited != nil || len(j.run.Survivors()) > 0 {
		select {
		case <-exited:
			exited = nil
		case <-ticker.C:
			j.run.Checkpoint()
		case signal := <-j.signals:
			if signal == unix.SIGKILL {
				j.run.CutShort("the debugger ended the program")
				return exited != nil
			}
			j.signalAll(signal)
		}
	}
	return false
}

// signalAll signals the session's processes, and those that have left it but use OpenCL. It reports whether there were any.
func (j *Job) signalAll(signal syscall.Signal) bool {
	pids := j.run.Survivors()
	for _, pid := range allProcesses() {
		if !slices.Contains(pids, pid) && livesInSession(pid, j.PID) {
			pids = append(pids, pid)
		}
	}
	for _, pid := range pids {
		_ = unix.Kill(pid, signal) // it may just have ended
	}
	return len(pids) > 0
}

func livesInSession(pid, session int) bool {
	if id, err := unix.Getsid(pid); err != nil || id != session {
		return false
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	// A process whose first thread has left looks like a zombie while its others run.
	dead := bytes.Contains(status, []byte("\nState:\tZ")) && bytes.Contains(status, []byte("\nThreads:\t1\n"))
	return err == nil && !dead
}

// IsLaunchFile reports whether the worker plays a launch file in place of a program.
func (d Debuggee) IsLaunchFile() bool { return d.Command[0] == Worker(d.Library, "launch")[0] }
