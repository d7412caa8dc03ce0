package debug

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
)

// This file has the commands that go backwards. Each replays the launch up to the present to find the moment to stop
// at, and then seeks that moment.

// stepBack goes back to the last statement of the work-item in focus that the rule allows. If the work-item is at the
// start of a line, that line does not count. If there is no such statement, it goes to the work-item's first one.
func (l *launch) stepBack(from *ir.Pos, atLineStart bool, allowed stepRule) (*stopCause, error) {
	now := l.now()
	cause := &stopCause{reason: api.HistoryStart, item: l.focus}
	target := now
	first := true
	err := l.seek(now, eventFilter{marks: true, item: l.focus}, func(e *event) {
		if !e.returned && allowed(from, e.at) && (!atLineStart || !sameLine(from, e.at)) {
			target = l.now()
			cause.reason = api.Stepped
		} else if first {
			target = l.now()
		}
		first = false
	})
	if err != nil {
		return nil, err
	}
	return cause, l.seek(target, eventFilter{}, nil)
}

// A search looks for the last hit of a breakpoint or a watchpoint before a moment.
type search struct {
	launch *launch
	before moment
	found  *stopCause // the latest hit so far, or nil
	at     moment     // when that hit was
}

var pointEvents = eventFilter{breakpoints: true, watchpoints: true}

func (s *search) visit(e *event) {
	at := s.launch.now()
	if e.access != nil {
		at.clock-- // going backwards, a watchpoint stops before the access
	}
	if at == s.before {
		return
	}
	if cause := s.launch.testPoints(e, false); cause != nil {
		s.found = cause
		s.at = at
	}
}

// resumeBackwards goes back to the last hit of a breakpoint or a watchpoint, or else to the start of the launch.
func (l *launch) resumeBackwards() (*stopCause, error) {
	if err := l.bindPoints(); err != nil {
		return nil, err
	}
	s := &search{launch: l, before: l.now()}
	if err := l.seek(s.before, pointEvents, s.visit); err != nil {
		return nil, err
	}
	if s.found == nil {
		if err := s.inEarlierGroups(); err != nil {
			return nil, err
		}
	}
	if s.found == nil {
		s.found = &stopCause{reason: api.HistoryStart}
	}
	return s.found, l.seek(s.at, eventFilter{}, nil)
}

// inEarlierGroups searches the groups before the current one. It interprets the last candidate, then the two before
// that, then the four before those, and so on. Each round restarts the launch, so doubling keeps the restarts few.
func (s *search) inEarlierGroups() error {
	l := s.launch
	candidates, err := s.candidates()
	for count := 1; err == nil && s.found == nil && len(candidates) > 0; count *= 2 {
		first := max(len(candidates)-count, 0)
		for _, group := range candidates[first:] {
			if l.service.interrupted.Load() || l.isCancelled() {
				s.found = &stopCause{reason: api.Interrupted, item: l.focus}
				s.at = s.before
				return nil
			}
			if _, err = l.seekGroup(group, nil); err == nil {
				err = l.replayGroup(pointEvents, s.visit)
			}
			if err != nil {
				return err
			}
		}
		candidates = candidates[:first]
	}
	return err
}

// candidates returns the earlier groups in which a point may have been hit, in order. It runs them with a probe.
func (s *search) candidates() (groups []uint64, err error) {
	l := s.launch
	if probe := l.probe(); probe != nil && s.before.group > 0 {
		groups, err = l.seekGroup(s.before.group, probe)
	}
	for _, bp := range l.points.all {
		if bp.inOneGroup && bp.group < s.before.group {
			groups = append(groups, bp.group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups), err
}
