package cl

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// maxExitWait bounds how long an exiting process runs the commands that nobody waited for.
const maxExitWait = time.Second

// Quiesce ends the work in the background as the process begins to exit. It is called outside Do.
//
// Commands that nobody has waited for still run, so that their findings are reported, but their callbacks do not.
// It stops at the first command that needs the host's memory, which may be gone by now. If the host later flushes,
// polls or waits, as a destructor might, everything goes on as before.
func (p *Platform) Quiesce() {
	p.locked("beginning to exit", func() {
		p.takeIncidents()
		p.judgeSleepers()
		p.quiesce()
		p.returnAllToHost()
	})
}

func (p *Platform) quiesce() {
	s := &p.scheduler
	p.exiting = true
	s.paused = true
	if s.pending == 0 {
		return
	}
	var drained, abandoned bool
	go p.locked(runningCommands, func() {
		for s.running != nil && !abandoned {
			s.running.awaited = true
			p.changed.Wait()
		}
		for !abandoned && s.canRun() && (s.ready[0].work == nil || !s.ready[0].work.touchesHost()) {
			p.runNext()
		}
		drained = true
		p.changed.Broadcast()
	})
	limit := maxExitWait
	if p.Options.Debug.Channel != "" {
		limit = math.MaxInt64 // a kernel may stand at a breakpoint, and the user can interrupt one that spins
	}
	p.waitAtMost(limit, func() bool { return drained })
	abandoned = true
	if l := p.runningLaunch(); l != nil {
		l.execution.watch.abandoned.Store(true)
		l.stop()
		p.reportUnfinished(&l.event)
	}
}

// maxTestWait bounds how long the end of a test waits for a launch, which may be meant to outlast the test.
const maxTestWait = 30 * time.Second

// FinishCommands runs the commands that are ready, so that their findings are known when a test ends. The host has not
// waited for them, so this orders nothing. It is called outside Do.
func (p *Platform) FinishCommands() {
	p.locked("ending a test", func() {
		s := &p.scheduler
		p.startWorker()
		p.waitAtMost(maxTestWait, func() bool { return s.running == nil && len(s.ready) == 0 })
		p.takeIncidents()
	})
}

func (p *Platform) reportUnfinished(e *Event) {
	p.report(finding.Finding{
		Kind: finding.APIMisuse, Severity: finding.Warning,
		Message: "the program exits without waiting for " + functionOf(e.created) +
			", so that command and those after it are not checked",
		Hint: "call clFinish before exiting",
	}, e.created)
}

// ReportLeftovers reports the commands that never ran and the objects that the host never released.
// It is called outside Do, after the host's destructors. A host that has failed is not expected to clean up.
func (p *Platform) ReportLeftovers(hostSucceeded bool) {
	if hostSucceeded {
		p.locked("looking for leaks", p.reportLeftovers)
	}
}

func (p *Platform) reportLeftovers() {
	if s := &p.scheduler; len(s.ready) > 0 {
		p.reportUnfinished(s.ready[0])
	}
	p.reportEmptySelection()
	var sites []finding.HostCall
	leaks := map[finding.HostCall][]Object{}
	bySerial := func(a, b Object) int { return cmp.Compare(a.Head().serial, b.Head().serial) }
	for _, o := range slices.SortedFunc(maps.Keys(p.live), bySerial) {
		if h := o.Head(); h.References > 0 {
			if leaks[h.created] == nil {
				sites = append(sites, h.created)
			}
			leaks[h.created] = append(leaks[h.created], o)
		}
	}
	for _, site := range sites {
		p.report(leak(leaks[site]), site)
	}
}

// leak describes the objects that one site created.
func leak(objects []Object) finding.Finding {
	first := objects[0]
	f := finding.Finding{
		Kind: finding.Leak, Severity: finding.Warning, Count: uint64(len(objects)),
		Message: fmt.Sprintf("the %s from %s is never released", first.Kind().Noun, functionOf(first.Head().created)),
		Hint:    "call " + first.Kind().Release,
	}
	var bytes uint64
	for _, o := range objects {
		if b, ok := o.(*Buffer); ok && b.Parent == nil {
			bytes += b.Size
		}
	}
	if bytes > 0 {
		f.Detail = finding.Plural(bytes, "byte") + " in all"
	}
	return f
}
