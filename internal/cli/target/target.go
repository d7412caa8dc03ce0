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

// A Target belongs to one goroutine, the front end's. Other goroutines only wait, for a process to connect, to
// stop or to end, and then hand News to that one. While it takes none, a process that has news waits.
type Target struct {
	// Errors and Warnings say which findings stop a kernel. Call Update after changing them.
	Errors, Warnings bool

	points []*Point
	lastID int
	run    *run // nil while there is no program
	status int
}

// A run is one life of the program.
type run struct {
	job      *launcher.Job
	listener *channel.Listener
	news     chan News
	over     chan struct{}

	processes []*process
	// current is the process that is stopped or stepping. Meanwhile the stops of others wait in held.
	current      *process
	stop         *Stop // nil while current steps
	held         []*Stop
	interrupting bool
	detached     bool
}

type process struct {
	*channel.Process
	hits map[int]uint64 // by point, as last heard
}

// News must be called by the goroutine that owns the Target. It returns what the user should learn.
type News func() []Event

// An Event is a *Stop, a Refusal, a Lost, a Changed or an Exit.
type Event any

// A Refusal says that a motion was not possible. The kernel stands where it stood.
type Refusal struct{ Err error }

// Lost says that the process that was stopped or stepping has ended. The program may go on.
type Lost struct{ PID int }

// Changed says that a point has found its code, or has turned out to be wrong.
type Changed struct{ Point *Point }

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
	r := &run{news: make(chan News), over: make(chan struct{})}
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
		point.restart()
	}
	go t.accept(r)
	go func() {
		<-r.job.Ended
		r.post(func() []Event { return []Event{t.finish()} })
	}()
	return r.job.PID, nil
}

// News returns where news arrives. Nothing does while there is no program.
func (t *Target) News() <-chan News {
	if t.run == nil {
		return nil
	}
	return t.run.news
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

func (t *Target) finish() Exit {
	r := t.run
	close(r.over)
	_ = r.listener.Close()
	for _, p := range r.processes {
		_ = p.Close()
	}
	t.run, t.status = nil, r.job.Status()
	return Exit{t.status}
}

// post reports false if the run is over, and its news of no interest.
func (r *run) post(news News) bool {
	select {
	case r.news <- news:
		return true
	case <-r.over:
		return false
	}
}

func (t *Target) accept(r *run) {
	for {
		connected, err := r.listener.Accept()
		if err != nil {
			return
		}
		p := &process{connected, map[int]uint64{}}
		if !r.post(func() []Event { return t.admit(p) }) {
			_ = p.Close()
			return
		}
		go func() {
			<-p.Gone
			r.post(func() []Event { return t.dismiss(p) })
		}()
	}
}

func (t *Target) admit(p *process) []Event {
	t.run.processes = append(t.run.processes, p)
	events := t.configure(p)
	if t.run.interrupting {
		_ = p.Interrupt() // if it has gone, Gone tells
	}
	t.proceed(p)
	return events
}

func (t *Target) dismiss(p *process) []Event {
	r := t.run
	_ = p.Close()
	r.processes = slices.DeleteFunc(r.processes, func(other *process) bool { return other == p })
	r.held = slices.DeleteFunc(r.held, func(stop *Stop) bool { return stop.process == p })
	if r.current != p {
		return nil
	}
	r.current, r.stop = nil, nil
	return append([]Event{Lost{p.PID}}, t.present()...)
}
