// Package launcher runs a program with clinic as its only OpenCL platform.
//
// A run has a private directory, in which the program's processes leave their findings (rundir.go), and an environment
// that leads those processes to clinic (environment.go). A Job supervises the program from its start to the run's
// summary (job.go). It serves both "clinic run", in this file, and the debugger, in debuggee.go. The two differ only
// in their policy: who gets a signal, and what becomes of the processes that outlive the program.
package launcher

import (
	"os"
	"os/signal"
	"slices"

	"clinic/internal/core/options"
	"clinic/internal/report"
	"clinic/internal/sys/process"
)

// Run runs a command to its end, and returns the status to exit with. After an error nothing has run.
//
// The launcher passes the signals that it gets on to the program, and itself stays alive to end the run.
func Run(o options.Options, library string, command []string) (int, error) {
	signals := make(chan os.Signal, signalQueueLength)
	process.Catch(signals, slices.Concat(process.EndingSignals(), process.UserSignals())...)
	defer signal.Stop(signals)
	process.SurviveBrokenPipes() // a closed pipe on standard error must not cost the exit status

	run, err := newRun(o, library, os.Stderr)
	if err != nil {
		return report.StatusFailure, err
	}
	cmd := newCommand(o, library, run.Dir, command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	job, status, err := startJob(run, cmd, &transparentPolicy{}, signals)
	if err != nil {
		return status, err
	}
	<-job.Ended
	return job.Status(), nil
}

// A transparentPolicy lets the program behave as if a shell had started it: it shares the terminal, it gets each
// signal once, and the processes that it leaves behind are not killed.
type transparentPolicy struct {
	// ending is the last signal that was forwarded and that asks a process to end, or nil.
	ending os.Signal
}

func (*transparentPolicy) session() process.Session { return process.SameSession }

func (p *transparentPolicy) forward(j *Job, s os.Signal) {
	if process.SentByTerminal(s) {
		return // the program has it already, and many programs take a second one to mean "stop at once"
	}
	if slices.Contains(process.EndingSignals(), s) {
		p.ending = s
	}
	j.program.Signal(s)
}

func (*transparentPolicy) outlastsProgram(*Job) bool { return false }

// cleanUp gives the processes that still use OpenCL some time to finish. If a signal asked the program to end, they
// get it too: a shell or make may die of it at once, before its child has had it or has said where its kernel stands.
func (p *transparentPolicy) cleanUp(j *Job) {
	if p.ending != nil {
		signalEach(j.run.Survivors(), p.ending)
	}
	pollDuringGracePeriod(func() bool { return len(j.run.Survivors()) == 0 })
}
