package debug

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A configuration is an api.Config, parsed. Only the hits in it ever change.
type configuration struct {
	points []*point
	stops  map[finding.Severity]bool
}

// A point is a breakpoint or a watchpoint.
type point struct {
	id         int
	breakpoint *api.Breakpoint
	watchpoint *api.Watchpoint

	item      *api.ID
	condition *expr.Expression // may be nil
	text      string           // of the condition
	passes    func(hits uint64) bool
	hits      *atomic.Uint64
	located   atomic.Bool // a watchpoint, in some launch
	problem   error
}

func (c *configuration) point(id int) *point {
	if i := slices.IndexFunc(c.points, func(p *point) bool { return p.id == id }); i >= 0 {
		return c.points[i]
	}
	return nil
}

func newPoint(id int, filter api.Filter, old *configuration) *point {
	p := &point{id: id, item: filter.Item, text: filter.Condition, hits: new(atomic.Uint64)}
	if before := old.point(id); before != nil {
		p.hits = before.hits
		p.located.Store(before.located.Load())
	}
	if p.passes, p.problem = api.ParseHits(filter.Hits); p.problem == nil && filter.Condition != "" {
		p.condition, p.problem = expr.ParseQuery(filter.Condition)
	}
	return p
}

// Configure implements api.Service.
func (s *Service) Configure(config api.Config) ([]api.Status, error) {
	old := s.configured.Load()
	c := &configuration{stops: map[finding.Severity]bool{finding.Error: config.Errors, finding.Warning: config.Warnings}}
	for _, b := range config.Breakpoints {
		p := newPoint(b.ID, b.Filter, old)
		if p.breakpoint = &b; b.Line < 0 {
			p.problem = errors.New("lines count from 1")
		}
		// A condition that was accepted before its kernel was known stays, and says what is wrong when it is hit.
		if before := old.point(b.ID); p.problem == nil && p.condition != nil && (before == nil || before.text != p.text || before.problem != nil) {
			p.problem = s.checkNames(p)
		}
		c.points = append(c.points, p)
	}
	for _, w := range config.Watchpoints {
		p := newPoint(w.ID, w.Filter, old)
		if p.watchpoint = &w; w.Region != nil {
			p.located.Store(true)
		} else if p.problem == nil {
			_, p.problem = expr.ParseQuery(w.Expression)
		}
		c.points = append(c.points, p)
	}
	s.configured.Store(c)
	return s.Breakpoints()
}

// checkNames objects to a name in a condition that means nothing at any of the breakpoint's places so far.
func (s *Service) checkNames(p *point) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range p.condition.Names() {
		bound, known := false, false
		for _, program := range s.programs {
			for _, at := range program.statementsOf(p.breakpoint) {
				bound, known = true, known || program.knows(name, at.pos)
			}
		}
		if bound && !known {
			return fmt.Errorf("%w '%s' at that place", expr.ErrUnknown, name)
		}
	}
	return nil
}

// Breakpoints implements api.Service.
func (s *Service) Breakpoints() (statuses []api.Status, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.configured.Load().points {
		status := api.Status{ID: p.id, Hits: p.hits.Load()}
		switch {
		case p.problem != nil:
			status.Problem = p.problem.Error()
		case p.watchpoint != nil:
			status.Verified = p.located.Load()
		default:
			for _, program := range slices.Backward(s.programs) {
				if found := program.statementsOf(p.breakpoint); len(found) > 0 {
					at := program.frame(found[0].pos)
					status.Verified, status.File, status.Line = true, at.File, at.Line
					break
				}
			}
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}
