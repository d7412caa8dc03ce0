// Package target is what the debugger's front ends share: it starts the program, keeps the breakpoints across
// its processes and its runs, and presents the stops of any number of processes one at a time.
package target

import (
	"errors"
	"os"
	"slices"

	"clinic/internal/cli/launcher"
	"clinic/internal/report"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/channel"
)

// A Target is a program under the debugger. It has no lock, because it belongs to one goroutine, the front end's.
//
// Other goroutines do only the waiting: for a process to connect, to stop or to end. Each then sends a Notification,
// which the front end runs on its own goroutine:
//
//	for t.Running() {
//		notification := <-t.Notifications()
//		show(notification())
//	}
//
// A process that has connected or stopped waits until the front end has run its Notification.
type Target struct {
	// Errors and Warnings say which findings stop a kernel. Call Update after changing them.
	Errors, Warnings bool

	points []*Point
	lastID int  // the highest that a point has been given
	run    *run // nil while there is no program
	status int
}

// A run is the state of the program from one Start to its end.
type run struct {
	job           *launcher.Job
	listener      *channel.Listener
	notifications chan Notification
	finished      chan struct{} // closed when the run has ended

	processes []*process
	// current is the process that is stopped or stepping. Meanwhile the stops of others wait in held.
	current      *process
	stop         *Stop // nil while current steps
	held         []*Stop
	interrupting bool // the user has asked for a stop, and none has come yet
	detached     bool // the user wants no more stops
}

// A process is one of the program's that uses OpenCL.
type process struct {
	*channel.Process
	hits map[int]uint64 // by the ID of a point: the count that the process last reported
}

// A Notification applies something that has happened to the Target, and returns what the user should learn of it.
// The goroutine that owns the Target must call it.
type Notification func() []Event

// An Event is a *Stop, a MotionRefused, a ProcessLost, a PointChanged, a PointExpired, an Output or an Exit.
type Event any

// MotionRefused says that a motion was not possible. The kernel is still stopped where it was.
type MotionRefused struct{ Err error }

// ProcessLost says that the process that was stopped or stepping has ended. The program may go on.
type ProcessLost struct{ PID int }

// PointChanged says that a point has been bound to code, or has turned out to be wrong.
type PointChanged struct{ Point *Point }

// PointExpired says that a watchpoint has been deleted, because the private memory that it watched is gone.
type PointExpired struct{ Point *Point }

// Output is what the messages of breakpoints have printed.
type Output string

// Exit says that the program has ended, with the status that clinic run would give.
type Exit struct{ Status int }

// The errors of a request that does not suit the program's state.
var (
	ErrNotRunning = errors.New("the program is not running")
	errNotStopped = errors.New("no kernel is stopped")
)

// New returns a Target that stops at errors.
func New() *Target { return &Target{Errors: true} }

// Start ends the program if it runs, and starts it anew. It returns the process's ID.
func (t *Target) Start(debuggee launcher.Debuggee) (pid int, err error) {
	if debuggee.Options.On != "" {
		t.status = report.StatusFailure
		return 0, api.ErrOnDevice
	}
	t.Kill()
	r := &run{notifications: make(chan Notification), finished: make(chan struct{})}
	r.job, t.status, err = debuggee.Start(func(dir string) (err error) {
		r.listener, err = channel.Listen(dir)
		return err
	})
	if err != nil {
		if r.listener != nil {
			_ = r.listener.Close()
		}
		return 0, err
	}
	t.run = r
	for _, point := range t.points {
		point.reset()
	}
	go t.accept(r)
	go func() {
		<-r.job.Ended
		r.post(func() []Event { return []Event{t.finish()} })
	}()
	return r.job.PID, nil
}

// Notifications returns the channel of the present run. Nothing arrives on it while there is no program.
func (t *Target) Notifications() <-chan Notification {
	if t.run == nil {
		return nil
	}
	return t.run.notifications
}

// Running reports whether there is a program, stopped or not.
func (t *Target) Running() bool { return t.run != nil }

// Status returns the status of the last run that has ended or could not start.
func (t *Target) Status() int { return t.status }

// Stopped returns the stop that the user is looking at.
func (t *Target) Stopped() (*Stop, error) {
	switch {
	case t.run == nil:
		return nil, ErrNotRunning
	case t.run.stop == nil:
		return nil, errNotStopped
	}
	return t.run.stop, nil
}

// Signal sends a signal to the program's processes.
func (t *Target) Signal(signal os.Signal) {
	if t.run != nil {
		t.run.job.Signal(signal)
	}
}

// Kill ends the program and all its processes, and waits for the run's summary.
func (t *Target) Kill() {
	if t.run == nil {
		return
	}
	t.run.abandon()
	t.run.job.Signal(os.Kill)
	<-t.run.job.Ended
	t.finish()
}

// finish releases the run, whose job has ended.
func (t *Target) finish() Exit {
	r := t.run
	close(r.finished)
	_ = r.listener.Close()
	for _, p := range r.processes {
		_ = p.Close()
	}
	t.points = slices.DeleteFunc(t.points, (*Point).watchesPrivateMemory)
	t.run = nil
	t.status = r.job.Status()
	return Exit{t.status}
}

// post waits until the front end takes a notification. It reports false if the run has ended first.
func (r *run) post(notification Notification) bool {
	select {
	case r.notifications <- notification:
		return true
	case <-r.finished:
		return false
	}
}

// accept runs on a goroutine of its own, and posts the arrival and the end of each process.
func (t *Target) accept(r *run) {
	for {
		connected, err := r.listener.Accept()
		if err != nil {
			return
		}
		p := &process{connected, map[int]uint64{}}
		if !r.post(func() []Event { return t.addProcess(p) }) {
			_ = p.Close()
			return
		}
		go func() {
			<-p.Gone
			r.post(func() []Event { return t.removeProcess(p) })
		}()
	}
}

// addProcess gives a new process the breakpoints, and lets its launches run.
func (t *Target) addProcess(p *process) []Event {
	t.run.processes = append(t.run.processes, p)
	events := t.configure(p)
	if t.run.interrupting {
		_ = p.Interrupt() // if the process has ended, a notification follows
	}
	t.continueProcess(p)
	return events
}

// removeProcess forgets a process that has ended, or runs no more kernels.
func (t *Target) removeProcess(p *process) []Event {
	r := t.run
	_ = p.Close()
	r.processes = slices.DeleteFunc(r.processes, func(other *process) bool { return other == p })
	r.held = slices.DeleteFunc(r.held, func(stop *Stop) bool { return stop.process == p })
	if r.current != p {
		return nil
	}
	r.current, r.stop = nil, nil
	return append([]Event{ProcessLost{p.PID}}, t.showNextHeld()...)
}
