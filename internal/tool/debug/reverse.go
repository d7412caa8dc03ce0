package debug

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
)

// stepBack replays the group once to find the work-item's last statement that will do, and once more to get there.
func (l *launch) stepBack(from *ir.Pos, fresh bool, allowed stride) (*halt, error) {
	now, h := l.now(), &halt{reason: api.HistoryStart, item: l.focus}
	target, first := now, true
	err := l.travel(now, listening{marks: true, item: l.focus}, func(e *event) {
		if !e.back && allowed(from, e.at) && (!fresh || !sameLine(from, e.at)) {
			target, h.reason = l.now(), api.Stepped
		} else if first {
			target = l.now()
		}
		first = false
	})
	if err != nil {
		return nil, err
	}
	return h, l.travel(target, listening{}, nil)
}

// A search looks for the last time before a moment at which a trap tripped.
type search struct {
	launch *launch
	before moment
	found  *halt
	at     moment
}

var toTraps = listening{breakpoints: true, watchpoints: true}

func (s *search) visit(e *event) {
	at := s.launch.now()
	if e.access != nil {
		at.clock-- // to just before it
	}
	if at == s.before {
		return
	}
	if h := s.launch.tripped(e, false); h != nil {
		s.found, s.at = h, at
	}
}

func (l *launch) resumeBackwards() (*halt, error) {
	if err := l.refresh(); err != nil {
		return nil, err
	}
	s := &search{launch: l, before: l.now()}
	if err := l.travel(s.before, toTraps, s.visit); err != nil {
		return nil, err
	}
	if s.found == nil {
		if err := s.inEarlierGroups(); err != nil {
			return nil, err
		}
	}
	if s.found == nil {
		s.found = &halt{reason: api.HistoryStart}
	}
	return s.found, l.travel(s.at, listening{}, nil)
}

// inEarlierGroups tries the last groups that may have tripped a trap, then twice as many before those, and so on.
func (s *search) inEarlierGroups() error {
	l := s.launch
	candidates, err := s.candidates()
	for count := 1; err == nil && s.found == nil && len(candidates) > 0; count *= 2 {
		first := max(len(candidates)-count, 0)
		for _, group := range candidates[first:] {
			if l.service.interrupted.Load() || l.isCutShort() {
				s.found, s.at = &halt{reason: api.Interrupted, item: l.focus}, s.before
				return nil
			}
			if _, err = l.reach(group, nil); err == nil {
				err = l.repeat(toTraps, s.visit)
			}
			if err != nil {
				return err
			}
		}
		candidates = candidates[:first]
	}
	return err
}

func (s *search) candidates() (groups []uint64, err error) {
	l := s.launch
	if probe := l.probe(); probe != nil && s.before.group > 0 {
		groups, err = l.reach(s.before.group, probe)
	}
	for _, t := range l.traps.all {
		if t.confined && t.group < s.before.group {
			groups = append(groups, t.group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups), err
}
