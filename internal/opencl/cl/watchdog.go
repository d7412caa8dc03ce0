package cl

import (
	"fmt"
	"sync/atomic"
	"time"

	"clinic/internal/core/finding"
)

// The watchdog stops a launch that outlasts --timeout, and says when one is long. Setting a timer
// for each launch would cost as much as a small launch, so it looks at intervals while any is running.
type watchdog struct {
	timer   *time.Timer
	ticking bool

	seen  *launch // at the last tick
	since time.Time
	long  bool

	afterLaunch func()      // of an interrupt
	abandoned   atomic.Bool // the running launch was stopped only because the process exits
}

const (
	watchInterval = 20 * time.Millisecond
	longLaunch    = 100 * time.Millisecond
	slowLaunch    = 2 * time.Second
	// stopPatience bounds the wait for a launch to obey a stop, which it cannot while it is being compiled.
	stopPatience = 5 * time.Second
)

// watch is called when a launch starts.
func (p *Platform) watch() {
	w := &p.watchdog
	if w.ticking {
		return
	}
	w.ticking = true
	if w.timer == nil {
		w.timer = time.AfterFunc(watchInterval, func() { p.locked("watching a launch", p.tick) })
	} else {
		w.timer.Reset(watchInterval)
	}
}

// unwatch is called when it has ended.
func (p *Platform) unwatch() {
	w := &p.watchdog
	w.seen = nil
	w.abandoned.Store(false)
	if w.long {
		w.long = false
		p.LongLaunch(false)
		p.showProgress("")
	}
	w.launchOver()
}

func (p *Platform) tick() {
	w, current := &p.watchdog, p.launching.current
	if w.ticking = current != nil; !w.ticking {
		return
	}
	w.timer.Reset(watchInterval)
	if w.seen != current {
		w.seen, w.since = current, time.Now()
	}
	age := time.Since(w.since)
	if age >= longLaunch && !w.long {
		w.long = true
		p.LongLaunch(true)
	}
	if timeout := p.Options.Timeout; timeout > 0 && p.launching.Stop.Running() >= timeout {
		p.launching.Stop.Request()
	}
	if s := &p.launching; s.Stop.Running() >= slowLaunch {
		p.showProgress(fmt.Sprintf("kernel '%s' has run for %d s, and finished %d%% of its work-groups",
			current.kernel.Code.Name, s.Stop.Running()/time.Second, 100*s.Stop.Finished.Load()/s.Grid.GroupCount()))
	}
}

func (p *Platform) showProgress(line string) {
	if p.Progress != nil {
		p.Progress(line)
	}
}

// hides reports whether a finding says only that clinic itself gave up a launch.
func (w *watchdog) hides(f finding.Finding) bool { return f.Kind == finding.Hang && w.abandoned.Load() }

// Interrupt stops the launch that is running, if any. When that has said where its work-items
// stand, and before the host can go on, it calls then. It is called outside Do.
func (p *Platform) Interrupt(then func()) {
	p.locked("interrupting a launch", func() {
		p.watchdog.afterLaunch = then
		defer p.watchdog.launchOver()
		p.stopLaunch()
	})
}

func (w *watchdog) launchOver() {
	if then := w.afterLaunch; then != nil {
		w.afterLaunch = nil
		then()
	}
}

func (p *Platform) stopLaunch() {
	if l := p.launching.current; l != nil {
		p.launching.Stop.Request()
		l.event.awaited = true
		p.waitAtMost(stopPatience, l.event.ended)
	}
}
