package target

import (
	"errors"
	"slices"
	"sync"
	"time"

	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/channel"
)

// patience is how long a process may take to hand in its findings before it is killed.
const patience = 3 * time.Second

// Resume sets the stopped kernel going. News tells what comes of it.
func (t *Target) Resume(motion api.Motion) error {
	stop, err := t.Stopped()
	if err != nil {
		return err
	}
	r := t.run
	r.stop = nil
	if motion == api.Continue {
		r.current = nil
		t.proceed(stop.process)
		go r.post(t.present)
		return nil
	}
	t.move(stop.process, stop, func() (api.Stop, error) { return stop.Service.Resume(motion) })
	return nil
}

// GoTo gives the focus to any work-item of the launch, which may have to run for it. News tells what comes of it.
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
		r.insist()
	}
	return nil
}

// insist repeats an interrupt until there is a stop. A process ignores one that overtakes the motion which it is meant for.
func (r *run) insist() []Event {
	const interval = 100 * time.Millisecond
	if !r.interrupting || r.detached {
		return nil
	}
	for _, p := range r.processes {
		if r.current == nil || r.current == p {
			_ = p.Interrupt() // if it has gone, Gone tells
		}
	}
	time.AfterFunc(interval, func() { r.post(r.insist) })
	return nil
}

// Detach lets the program run to its end without another stop.
func (t *Target) Detach() error {
	if t.run == nil {
		return ErrNotRunning
	}
	t.run.detached = true
	t.Update()
	_ = t.Resume(api.Continue) // it need not be stopped
	return nil
}

func (t *Target) proceed(p *process) {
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
				return nil // Gone tells
			case err != nil && from != nil:
				r.stop, r.interrupting = from, false
				return []Event{Refusal{err}}
			case err != nil:
				return append([]Event{Refusal{err}}, t.dismiss(p)...)
			case stop.Reason == api.Closed:
				return append(t.poll(p), t.dismiss(p)...)
			}
			return append(t.poll(p), t.arrive(p, stop)...)
		})
	}()
}

func (t *Target) arrive(p *process, at api.Stop) []Event {
	stop := &Stop{Stop: at, Service: p.Process, process: p}
	if p.PID != t.run.job.PID {
		stop.PID = p.PID
	}
	if t.run.current == p {
		return t.show(stop)
	}
	t.run.held = append(t.run.held, stop)
	return t.present()
}

// present shows the first held stop that is still wanted, unless the user is busy with another.
func (t *Target) present() []Event {
	for r := t.run; r.current == nil && len(r.held) > 0; {
		stop := r.held[0]
		r.held = r.held[1:]
		if t.wants(stop) {
			return t.show(stop)
		}
		t.proceed(stop.process)
	}
	return nil
}

// wants reports whether the cause of a stop still holds. Another process may have answered the interrupt,
// or the user may have deleted the breakpoint meanwhile.
func (t *Target) wants(stop *Stop) bool {
	switch {
	case t.run.detached:
		return false
	case stop.Reason == api.Interrupted:
		return t.run.interrupting
	case len(stop.IDs) > 0:
		return len(t.hit(stop)) > 0
	}
	return true
}

func (t *Target) hit(stop *Stop) []*Point {
	return slices.DeleteFunc(t.Points(), func(point *Point) bool { return point.Disabled || !slices.Contains(stop.IDs, point.ID) })
}

func (t *Target) show(stop *Stop) []Event {
	r := t.run
	r.current, r.stop, r.interrupting = stop.process, stop, false
	stop.Points = t.hit(stop)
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
		processes.Go(func() { _ = p.Abandon() }) // one that has gone has no more to say
	}
	done := make(chan struct{})
	go func() {
		processes.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}
