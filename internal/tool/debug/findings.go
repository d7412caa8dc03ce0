package debug

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
)

// An identity is what the reporter will make of a bug.
type identity struct {
	site       finding.Site
	suppressed bool
}

// A verdict says that a bug is no mere echo of another.
type verdict struct {
	check.Verdict
	identity
}

// lookAhead bounds the time for which a group is run on, to see whether a bug deserves a finding.
const lookAhead = 1 << 25

func (l *launch) stopsAtFindings() bool {
	return l.traps.stops[finding.Error] || l.traps.stops[finding.Warning]
}

func (l *launch) wants(v *verdict) bool {
	if v == nil || v.suppressed || !l.traps.stops[v.Severity] || l.service.seen[v.site] {
		return false
	}
	_, stopped := l.stoppedAt[v.site]
	return !stopped
}

// judge takes note of the findings that the launch would have if it ended now.
func (l *launch) judge() {
	if !l.stopsAtFindings() {
		return
	}
	for _, bug := range l.replay.Bugs() {
		l.verdicts[bug] = nil
	}
	for _, v := range l.replay.Verdicts() {
		l.verdicts[v.Bug] = &verdict{v, l.identify(&v)}
	}
}

func (l *launch) identify(v *check.Verdict) identity {
	l.service.mutex.Lock()
	defer l.service.mutex.Unlock()
	id, known := l.program.bugs[v.Bug]
	if !known {
		f := v.Clone()
		f.HostStack = l.hostStack()
		id.suppressed = l.program.reporter.Locate(&f, l.program.source)
		id.site = f.Site()
		l.program.bugs[v.Bug] = id
	}
	return id
}

// Bug implements replay.Watcher.
func (g *group) Bug(bug check.Bug, item int, at *ir.Pos, explain func() finding.Finding) {
	if !g.listening.bugs {
		return
	}
	if v, judged := g.launch.verdicts[bug]; !judged || g.launch.wants(v) {
		g.hear(event{item: item, at: at, bug: bug, finding: new(explain())})
	}
}

// judgeAhead runs the launch on for a while and comes back, as what a bug is an echo of may show only later.
func (l *launch) judgeAhead() error {
	now, own := l.now(), l.group.script
	if l.group.play(now.clock+lookAhead, listening{}, nil); l.now().clock < now.clock+lookAhead && now.group+1 < l.total {
		l.scripts[now.group] = own
		l.leave()
		if _, err := l.sprint(l.total, nil, brief); err != nil && !errors.Is(err, errStuck) {
			return err
		}
	}
	l.judge()
	own.cut(now.clock)
	return l.travel(now, listening{}, nil)
}

// examine returns the halt for an event of a bug, or nil.
func (l *launch) examine(e *event) (*halt, error) {
	if _, judged := l.verdicts[e.bug]; !judged {
		l.verdicts[e.bug] = nil
		if err := l.judgeAhead(); err != nil {
			return nil, err
		}
	}
	v, f := l.verdicts[e.bug], e.finding
	if !l.wants(v) {
		return nil, nil
	}
	l.stoppedAt[v.site] = l.now()
	h := &halt{reason: api.AtFinding, item: e.item, at: e.at, finding: &api.Finding{
		Kind: string(f.Kind), Severity: string(f.Severity), Message: f.Message, Detail: f.Detail, Hint: v.Hint,
	}}
	if e.item == interp.Everyone {
		var local api.ID
		copy(local[:], f.First.Local)
		h.item = int(linear(local, l.grid.Local))
	}
	if len(f.Stack) > 0 {
		h.finding.At = l.inUserFile(f.Stack[0])
	}
	h.notes = l.otherSide(f, h)
	return h, nil
}

func (l *launch) inUserFile(place finding.Frame) api.Frame {
	l.service.mutex.Lock()
	defer l.service.mutex.Unlock()
	return l.program.frame(&ir.Pos{Function: place.Function, File: place.File, Line: place.Line, Column: place.Column})
}

// otherSide says where the earlier access of a race was.
func (l *launch) otherSide(f *finding.Finding, h *halt) []string {
	if f.Kind != finding.DataRace || h.at == nil || len(f.Stack) == 0 || len(f.Related[0].Stack) == 0 {
		return nil
	}
	place, item := f.Related[0].Stack[0], f.Related[0].Item
	if own := l.idOf(h.item); !slices.Equal(f.First.Global, own[:l.grid.Dimensions]) {
		place, item = f.Stack[0], f.First
	}
	at := l.inUserFile(place)
	return []string{fmt.Sprintf("the earlier of the two accesses was made by work-item %s at %s:%d", finding.Tuple(item.Global), filepath.Base(at.File), at.Line)}
}

// noteFindings keeps what the launch has found, in case it never ends. The caller holds the mutex.
func (l *launch) noteFindings() {
	s := l.service
	if s.unreported == nil {
		s.unreported = map[check.Bug]finding.Finding{}
	}
	for _, v := range l.replay.Verdicts() {
		if known, judged := l.verdicts[v.Bug]; known != nil {
			s.unreported[v.Bug] = known.Finding
		} else if !judged {
			s.unreported[v.Bug] = v.Finding
		}
	}
}

func inSourceOrder(findings map[check.Bug]finding.Finding) []finding.Finding {
	return slices.SortedFunc(maps.Values(findings), func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Place().Line, b.Place().Line), cmp.Compare(a.Message, b.Message))
	})
}
