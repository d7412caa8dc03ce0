package debug

import (
	"errors"
	"slices"
	"sync/atomic"

	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A configuration is a parsed api.Config. Configure replaces it as a whole, and only the atomic fields of its points
// ever change, so any goroutine may read it without a lock.
type configuration struct {
	points []*point
	stops  map[finding.Severity]bool // whether findings of each severity stop a launch
}

// A point is a breakpoint or a watchpoint as the user set it, independent of any launch. See also boundPoint.
type point struct {
	id         int
	breakpoint *api.Breakpoint
	watchpoint *api.Watchpoint

	item                *api.ID // the only work-item that counts, or nil
	text                string  // of the condition, or empty
	hitTest, launchTest api.CountTest
	filterOnce          bool           // see api.Filter.Once
	hits                *atomic.Uint64 // shared with the points of the same id in earlier configurations
	located             atomic.Bool    // whether some launch has had the watchpoint's memory
	expired             *atomic.Bool   // see api.Status.Expired; shared like hits
	problem             error          // why the point is left out, or nil
}

func (c *configuration) point(id int) *point {
	if i := slices.IndexFunc(c.points, func(p *point) bool { return p.id == id }); i >= 0 {
		return c.points[i]
	}
	return nil
}

func newPoint(id int, filter api.Filter, old *configuration) *point {
	p := &point{id: id, item: filter.Item, text: filter.Condition, filterOnce: filter.Once}
	p.hits = new(atomic.Uint64)
	p.expired = new(atomic.Bool)
	if before := old.point(id); before != nil {
		p.hits = before.hits
		p.expired = before.expired
		p.located.Store(before.located.Load())
	}
	p.hitTest, p.problem = api.ParseHits(filter.Hits)
	if p.problem == nil {
		p.launchTest, p.problem = api.ParseLaunches(filter.Launches)
	}
	if p.problem == nil && filter.Condition != "" {
		_, p.problem = expr.ParseQuery(filter.Condition)
	}
	return p
}

// Configure implements api.Service.
func (s *Service) Configure(config api.Config) ([]api.Status, error) {
	old := s.configured.Load()
	stops := map[finding.Severity]bool{finding.Error: config.Errors, finding.Warning: config.Warnings}
	c := &configuration{stops: stops}
	for _, b := range config.Breakpoints {
		p := newPoint(b.ID, b.Filter, old)
		p.breakpoint = &b
		if b.Line < 0 {
			p.problem = errors.New("lines count from 1")
		}
		// A condition that has been accepted is not checked again, although its kernel may have been unknown then.
		// If a name in it is wrong, the user is told when the breakpoint is hit.
		before := old.point(b.ID)
		accepted := before != nil && before.text == p.text && before.problem == nil
		if p.problem == nil && p.text != "" && !accepted {
			p.problem = s.checkNames(p)
		}
		c.points = append(c.points, p)
	}
	for _, w := range config.Watchpoints {
		p := newPoint(w.ID, w.Filter, old)
		p.watchpoint = &w
		if w.Region != nil {
			p.located.Store(true)
		} else if p.problem == nil {
			_, p.problem = expr.ParseQuery(w.Expression)
		}
		c.points = append(c.points, p)
	}
	s.configured.Store(c)
	return s.Breakpoints()
}

// checkNames returns an error if a breakpoint's condition has an unknown name at each of the breakpoint's places in
// the kernels launched so far. If it has no place yet, any name is accepted.
func (s *Service) checkNames(p *point) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, program := range s.programs {
		for _, at := range program.statementsOf(p.breakpoint) {
			if err = program.checkNames(p.text, at.pos); err == nil {
				return nil
			}
		}
	}
	return err
}

// isOfEndedLaunch reports whether a region, which may be nil, is private memory that is gone for good.
func (s *Service) isOfEndedLaunch(region *api.Region) bool {
	return region != nil && region.Private && (s.current == nil || s.current.number != region.Launch)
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
			status.Expired = p.expired.Load() || s.isOfEndedLaunch(p.watchpoint.Region)
		default:
			for _, program := range slices.Backward(s.programs) {
				if found := program.statementsOf(p.breakpoint); len(found) > 0 {
					at := program.frame(found[0].pos)
					status.Verified = true
					status.File = at.File
					status.Line = at.Line
					break
				}
			}
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}
