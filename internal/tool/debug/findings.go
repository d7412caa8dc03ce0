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

// This file stops a launch at its findings.
//
// The checks tell of a bug as soon as it happens, but not every bug becomes a finding: it may be a secondary effect of
// another, which perhaps shows only later. The debugger should stop exactly at what would be reported. So when it meets
// a bug for the first time, it runs ahead, asks the checks for their verdicts, and comes back.

// An identity says under which site the reporter will file a bug, and whether it will suppress it.
type identity struct {
	site       finding.Site
	suppressed bool
}

// A verdict is the finding that a bug will get.
type verdict struct {
	check.Verdict
	identity
}

// lookAhead is the most instructions for which a group is run past the present, to see what will happen in it.
const lookAhead = 1 << 25

func (l *launch) stopsAtFindings() bool {
	return l.points.stops[finding.Error] || l.points.stops[finding.Warning]
}

// stopsFor reports whether the launch is to stop for a verdict, which may be nil. Each site stops the process once.
func (l *launch) stopsFor(v *verdict) bool {
	if v == nil || v.suppressed || !l.points.stops[v.Severity] || l.service.seen[v.site] {
		return false
	}
	_, stopped := l.stoppedAt[v.site]
	return !stopped
}

// updateVerdicts records the findings that the launch would have if it ended now.
func (l *launch) updateVerdicts() {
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

// Bug implements replay.Watcher. It pauses at a bug that is to stop the launch, or whose verdict is still unknown.
func (g *group) Bug(bug check.Bug, item int, at *ir.Pos, explain func() finding.Finding) {
	if !g.filter.bugs {
		return
	}
	if v, judged := g.launch.verdicts[bug]; !judged || g.launch.stopsFor(v) {
		g.pauseAt(event{item: item, at: at, bug: bug, finding: new(explain())})
	}
}

// runAheadForVerdicts runs the rest of the group and then the later groups, each for a limited time. It records the
// verdicts, and comes back to the present.
func (l *launch) runAheadForVerdicts() error {
	now := l.now()
	own := l.group.history
	l.group.play(now.clock+lookAhead, eventFilter{}, nil)
	groupEnded := l.now().clock < now.clock+lookAhead
	if groupEnded && now.group+1 < l.total {
		l.histories[now.group] = own
		l.leave()
		if _, err := l.runBatch(l.total, nil, giveUpOnTime); err != nil && !errors.Is(err, errStuck) {
			return err
		}
	}
	l.updateVerdicts()
	own.cut(now.clock)
	return l.seek(now, eventFilter{}, nil)
}

// stopForBug returns the stop that the event of a bug causes, or nil.
func (l *launch) stopForBug(e *event) (*stopCause, error) {
	if _, judged := l.verdicts[e.bug]; !judged {
		l.verdicts[e.bug] = nil
		if err := l.runAheadForVerdicts(); err != nil {
			return nil, err
		}
	}
	v := l.verdicts[e.bug]
	f := e.finding
	if !l.stopsFor(v) {
		return nil, nil
	}
	l.stoppedAt[v.site] = l.now()
	cause := &stopCause{reason: api.AtFinding, item: e.item, at: e.at, finding: describeFinding(f)}
	cause.finding.Hint = v.Hint
	if e.item == interp.Everyone {
		var local api.ID
		copy(local[:], f.First.Local)
		cause.item = int(linear(local, l.grid.Local))
	}
	if len(f.Stack) > 0 {
		cause.finding.At = l.inUserFile(f.Stack[0])
	}
	cause.notes = l.earlierAccessNote(f, cause)
	return cause, nil
}

func describeFinding(f *finding.Finding) *api.Finding {
	return &api.Finding{
		Kind: string(f.Kind), Severity: string(f.Severity), Message: f.Message, Detail: f.Detail, Hint: f.Hint,
	}
}

func (l *launch) inUserFile(place finding.Frame) api.Frame {
	l.service.mutex.Lock()
	defer l.service.mutex.Unlock()
	return l.program.frame(&ir.Pos{Function: place.Function, File: place.File, Line: place.Line, Column: place.Column})
}

// earlierAccessNote returns a note that says where the earlier access of a data race was, or nil for other findings.
func (l *launch) earlierAccessNote(f *finding.Finding, cause *stopCause) []string {
	if f.Kind != finding.DataRace || cause.at == nil || len(f.Stack) == 0 || len(f.Related[0].Stack) == 0 {
		return nil
	}
	place := f.Related[0].Stack[0]
	item := f.Related[0].Item
	if own := l.idOf(cause.item); !slices.Equal(f.First.Global, own[:l.grid.Dimensions]) {
		place = f.Stack[0]
		item = f.First
	}
	at := l.inUserFile(place)
	return []string{fmt.Sprintf("the earlier of the two accesses was made by work-item %s at %s:%d",
		finding.Tuple(item.Global), filepath.Base(at.File), at.Line)}
}

// saveUnreported keeps what the launch has found so far, so that Abandon can report it if the process is killed before
// the launch ends. The caller holds the mutex.
func (l *launch) saveUnreported() {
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
