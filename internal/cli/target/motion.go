package target

import (
	"errors"
	"slices"
	"sync"
	"time"

	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/channel"
)

// abandonTimeout is how long a process may take to report its findings before it is killed.
const abandonTimeout = 3 * time.Second

// Resume sets the stopped kernel going, and returns at once. A Notification brings the result.
func (t *Target) Resume(motion api.Motion) error {
	stop, err := t.Stopped()
	if err != nil {
		return err
	}
	r := t.run
	r.stop = nil
	if motion == api.Continue {
		// The user is done with this process for now, so the stop of another may be shown.
		r.current = nil
		t.continueProcess(stop.process)
		go r.post(t.showNextHeld)
		return nil
	}
	t.move(stop.process, stop, func() (api.Stop, error) { return stop.Service.Resume(motion) })
	return nil
}

// GoTo gives the focus to any work-item of the launch, and returns at once. The launch may have to run to reach
// that work-item, so a Notification brings the result.
func (t *Target) GoTo(item api.ID) error {
	stop, err := t.Stopped()
	if err != nil {
		return err
	}
	t.run.stop = nil
	t.move(stop.process, stop, func() (api.Stop, error) { return stop.Service.Focus(item) })
	return nil
}

// Interrupt stops a launch in progress, or else the next one.
func (t *Target) Interrupt() error {
	r := t.run
	switch {
	case r == nil:
		return ErrNotRunning
	case r.detached:
		return errors.New("the program runs without the debugger")
	case r.stop != nil:
		return nil
	}
	if !r.interrupting {
		r.interrupting = true
		r.repeatInterrupt()
	}
	return nil
}

// repeatInterrupt interrupts the processes again and again until there is a stop. Once is not enough, because calls
// are served concurrently, and a process ignores an interrupt that arrives before the motion which it is meant to end.
// The result is always nil; it lets the method serve as a Notification.
func (r *run) repeatInterrupt() []Event {
	const interval = 100 * time.Millisecond
	if !r.interrupting || r.detached {
		return nil
	}
	for _, p := range r.processes {
		if r.current == nil || r.current == p {
			_ = p.Interrupt() // if the process has ended, a notification follows
		}
	}
	time.AfterFunc(interval, func() { r.post(r.repeatInterrupt) })
	return nil
}

// Detach lets the program run to its end without another stop.
func (t *Target) Detach() error {
	if t.run == nil {
		return ErrNotRunning
	}
	t.run.detached = true
	t.Update()
	_ = t.Resume(api.Continue) // this fails if no kernel is stopped, and then there is nothing to resume
	return nil
}

func (t *Target) continueProcess(p *process) {
	t.move(p, nil, func() (api.Stop, error) { return p.Resume(api.Continue) })
}

// move waits for a motion in the background. from is the stop to come back to if the motion is refused.
func (t *Target) move(p *process, from *Stop, motion func() (api.Stop, error)) {
	r := t.run
	go func() {
		stop, err := motion()
		r.post(func() []Event {
			switch {
			case errors.Is(err, channel.ErrGone) || !slices.Contains(r.processes, p):
				return nil // the end of the process has a notification of its own
			case err != nil && from != nil:
				r.stop = from
				r.interrupting = false
				return []Event{MotionRefused{err}}
			case err != nil:
				return append([]Event{MotionRefused{err}}, t.removeProcess(p)...)
			case stop.Reason == api.Printed:
				t.move(p, from, func() (api.Stop, error) { return p.Resume(api.Continue) })
				return []Event{Output(stop.Output)}
			case stop.Reason == api.Closed:
				return append(t.poll(p), t.removeProcess(p)...)
			}
			return append(t.poll(p), t.onStop(p, stop)...)
		})
	}()
}

// onStop shows the stop of the process that the user is stepping, and queues that of any other.
func (t *Target) onStop(p *process, at api.Stop) []Event {
	stop := &Stop{Stop: at, Service: p.Process, process: p}
	if p.PID != t.run.job.PID {
		stop.PID = p.PID
	}
	if t.run.current == p {
		return t.show(stop)
	}
	t.run.held = append(t.run.held, stop)
	return t.showNextHeld()
}

// showNextHeld shows the first held stop that still applies, unless the user is busy with another process.
// It resumes the processes whose stops it passes over.
func (t *Target) showNextHeld() []Event {
	r := t.run
	for r.current == nil && len(r.held) > 0 {
		stop := r.held[0]
		r.held = r.held[1:]
		if t.stillApplies(stop) {
			return t.show(stop)
		}
		t.continueProcess(stop.process)
	}
	return nil
}

// stillApplies reports whether the cause of a stop still holds. Another process may have answered the interrupt,
// or the user may have deleted the breakpoint meanwhile.
func (t *Target) stillApplies(stop *Stop) bool {
	switch {
	case t.run.detached:
		return false
	case stop.Reason == api.Interrupted:
		return t.run.interrupting
	case len(stop.IDs) > 0:
		return len(t.pointsHit(stop)) > 0
	}
	return true
}

func (t *Target) pointsHit(stop *Stop) []*Point {
	return slices.DeleteFunc(t.Points(), func(point *Point) bool {
		return point.Disabled || !slices.Contains(stop.IDs, point.ID)
	})
}

// show makes a stop the one that the user is looking at.
func (t *Target) show(stop *Stop) []Event {
	r := t.run
	r.current = stop.process
	r.stop = stop
	r.interrupting = false
	stop.Points = t.pointsHit(stop)
	for _, point := range stop.Points {
		if point.Temporary {
			t.Delete(point)
		}
	}
	return []Event{stop}
}

// abandon has the launches in progress report what they have found, before their processes are killed.
func (r *run) abandon() {
	var processes sync.WaitGroup
	for _, p := range r.processes {
		processes.Go(func() { _ = p.Abandon() }) // one that has ended has nothing more to report
	}
	done := make(chan struct{})
	go func() {
		processes.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(abandonTimeout):
	}
}
