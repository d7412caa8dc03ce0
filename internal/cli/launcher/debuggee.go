package launcher

import (
	"os"
	"slices"

	"clinic/internal/core/options"
	"clinic/internal/report"
	"clinic/internal/sys/process"
)

// A Debuggee says what a debugger runs.
type Debuggee struct {
	Options options.Options
	Library string // the path of the ICD
	Command []string
	// Stdin may be nil, for no input. Stderr also gets the run's summary.
	Stdin, Stdout, Stderr *os.File
}

// Start calls listen with the run's private directory, in which the processes will look for the debugger's channel,
// and then starts the program. After an error nothing runs, and the status is the one to exit with.
func (d Debuggee) Start(listen func(dir string) error) (_ *Job, status int, _ error) {
	d.Options.Coverage = "" // it can only come from the environment here, and the debugger counts nothing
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
	cmd.Stdout, cmd.Stderr = d.Stdout, d.Stderr
	if d.Stdin != nil {
		cmd.Stdin = d.Stdin
	}
	return startJob(run, cmd, debugPolicy{}, make(chan os.Signal, signalQueueLength))
}

// IsLaunchFile reports whether the worker runs a launch file in place of a program.
func (d Debuggee) IsLaunchFile() bool { return d.Command[0] == Worker(d.Library, "launch")[0] }

// A debugPolicy puts the debugger in charge of all the program's processes: the terminal's signals go to the debugger
// alone, a signal from the debugger goes to every process, and no process is left when the run has ended.
type debugPolicy struct{}

func (debugPolicy) session() process.Session { return process.NewSession }

func (p debugPolicy) forward(j *Job, s os.Signal) { signalEach(p.processes(j), s) }

// outlastsProgram waits for every process that uses OpenCL, as one may stand at a breakpoint.
func (debugPolicy) outlastsProgram(j *Job) bool { return len(j.run.Survivors()) > 0 }

// cleanUp kills until nobody is left, as a process may start another just before it dies.
func (p debugPolicy) cleanUp(j *Job) {
	pollDuringGracePeriod(func() bool {
		left := p.processes(j)
		signalEach(left, os.Kill)
		return len(left) == 0
	})
}

// processes returns those of the program's session, and those that have left the session but use OpenCL.
func (debugPolicy) processes(j *Job) []int {
	pids := slices.Concat(j.run.Survivors(), j.program.Members())
	slices.Sort(pids)
	return slices.Compact(pids)
}
