package cl

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/finding"
)

// The watchdog looks after launches that take long. It stops one that outlasts --timeout, and shows its progress.
// Setting a timer for each launch would cost as much as a small launch does. So there is one timer, which ticks at
// intervals for as long as it finds any launch running.
type watchdog struct {
	timer   *time.Timer
	ticking bool
}

// A launchWatch is what the watchdog knows of one launch.
type launchWatch struct {
	firstSeen time.Time // the first tick that found it running; zero until then
	long      bool      // Config.LongLaunch has been told of it
	atEnd     func()    // what an interrupt has left to do; nil if there was none
	// abandoned says that the launch was stopped only because the process exits. It is read without the lock.
	abandoned atomic.Bool
}

const (
	watchInterval = 20 * time.Millisecond
	// After longLaunch a user might interrupt a launch, and after slowLaunch its progress is shown.
	longLaunch = 100 * time.Millisecond
	slowLaunch = 2 * time.Second
	// maxStopWait bounds the wait for a launch to obey a stop, which it cannot do while it is being compiled.
	maxStopWait = 5 * time.Second
)

// startWatchdog is called when a launch starts.
func (p *Platform) startWatchdog() {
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

// endWatch is called when a launch has ended.
func (p *Platform) endWatch(w *launchWatch) {
	if w.long {
		p.LongLaunch(false)
		p.showProgress("")
	}
	if w.atEnd != nil {
		w.atEnd()
	}
}

func (p *Platform) tick() {
	l := p.runningLaunch()
	if l == nil {
		p.watchdog.ticking = false
		return
	}
	p.watchdog.timer.Reset(watchInterval)
	x := l.execution
	if x.watch.firstSeen.IsZero() {
		x.watch.firstSeen = time.Now()
	}
	if !x.watch.long && time.Since(x.watch.firstSeen) >= longLaunch {
		x.watch.long = true
		p.LongLaunch(true)
	}
	running := x.Stop.Running() // without the time that compiling took
	if timeout := p.Options.Timeout; timeout > 0 && running >= timeout {
		x.Stop.Request()
	}
	if running >= slowLaunch {
		percent := 100 * x.Stop.Finished.Load() / x.Grid.GroupCount()
		p.showProgress(fmt.Sprintf("kernel '%s' has run for %d s, and finished %d%% of its work-groups",
			l.kernel.Code.Name, running/time.Second, percent))
	}
}

func (p *Platform) showProgress(line string) {
	if p.Progress != nil {
		p.Progress(line)
	}
}

// hides reports whether a finding is a hang that only clinic's giving up the launch has caused.
func (w *launchWatch) hides(f finding.Finding) bool {
	return f.Kind == finding.Hang && w.abandoned.Load()
}

// Interrupt stops the launch that is running, if any. It calls then after the launch has reported where its work-items
// stand, but before the host can go on. If the launch does not stop in time, it calls then all the same.
// Interrupt is called outside Do.
func (p *Platform) Interrupt(then func()) {
	p.locked("interrupting a launch", func() {
		once := sync.OnceFunc(then)
		defer once()
		if l := p.runningLaunch(); l != nil {
			l.execution.watch.atEnd = once
			l.stop()
		}
	})
}

// stop asks a running launch to stop, and waits a while for its end.
func (l *launch) stop() {
	l.execution.Stop.Request()
	l.event.awaited = true
	l.event.platform.waitAtMost(maxStopWait, l.event.ended)
}
