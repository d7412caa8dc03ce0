package target

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A Point is a breakpoint, or a watchpoint if it has a Watch.
type Point struct {
	ID int
	Location
	Watch *Watch
	api.Filter
	Disabled  bool
	Temporary bool // deleted by its first stop

	// Status is what the processes of the latest run have made of it, their hits added up.
	Status api.Status
}

// Unnumbered is the ID for a breakpoint that a front end sets for its own ends, one at a time.
const Unnumbered = math.MaxInt32

// A Location is a line, a function, or with neither the start of any launch.
type Location struct {
	File     string
	Line     int
	Function string
}

// A Watch says which accesses a watchpoint is for.
type Watch struct {
	Expression    string
	Reads, Writes bool

	// region is the memory that the expression named in owner. Without one, each launch locates the expression.
	region *api.Region
	owner  *process
}

// Locate returns a Watch, so far for no accesses, of the memory that an expression names at this stop.
func (s *Stop) Locate(expression api.Expression) (Watch, error) {
	region, err := s.Service.Locate(expression)
	return Watch{Expression: expression.Text, region: &region, owner: s.process}, err
}

func (p *Point) restart() {
	p.Status = api.Status{}
	if p.Watch != nil {
		p.Watch.region, p.Watch.owner = nil, nil
	}
}

// Points returns the breakpoints and watchpoints, oldest first.
func (t *Target) Points() []*Point { return slices.Clone(t.points) }

// Replace deletes some points and adds others, in one step. It numbers the new ones, and returns what Update does.
func (t *Target) Replace(old, added []*Point) []Event {
	t.points = slices.DeleteFunc(t.points, func(point *Point) bool { return slices.Contains(old, point) })
	for _, point := range added {
		if point.ID == 0 {
			t.lastID++
			point.ID = t.lastID
		}
	}
	t.points = append(t.points, added...)
	return t.Update()
}

// checkSyntax finds the mistakes that need no process, so that no run is wasted on them.
func checkSyntax(filter api.Filter, watch *Watch) (err error) {
	if filter.Hits != "" {
		_, err = api.ParseHits(filter.Hits)
	}
	if err == nil && filter.Condition != "" {
		_, err = expr.ParseQuery(filter.Condition)
	}
	if err == nil && watch != nil {
		_, err = expr.ParseQuery(watch.Expression)
	}
	return err
}

// Add adds a point, unless it is wrong.
func (t *Target) Add(point *Point) error {
	if err := checkSyntax(point.Filter, point.Watch); err != nil {
		return err
	}
	t.Replace(nil, []*Point{point})
	if problem := point.Status.Problem; problem != "" {
		t.Delete(point)
		return errors.New(problem)
	}
	return nil
}

// Delete removes points.
func (t *Target) Delete(points ...*Point) { t.Replace(points, nil) }

// Narrow gives a point another filter, unless that is wrong.
func (t *Target) Narrow(point *Point, filter api.Filter) error {
	if err := checkSyntax(filter, nil); err != nil {
		return err
	}
	set := func(filter api.Filter) string {
		point.Filter, point.Status.Problem = filter, ""
		t.Update()
		return point.Status.Problem
	}
	old := point.Filter
	if problem := set(filter); problem != "" {
		set(old)
		return errors.New(problem)
	}
	return nil
}

// Update tells the processes of a change to a point, or to Errors or Warnings. It returns what has Changed since they last said.
func (t *Target) Update() []Event { return t.askAll(t.configure) }

// Poll asks the processes what has become of the points. Every stop does that too.
func (t *Target) Poll() []Event { return t.askAll(t.poll) }

func (t *Target) askAll(ask func(*process) []Event) (events []Event) {
	if t.run == nil {
		return nil
	}
	for _, p := range t.run.processes {
		events = append(events, ask(p)...)
	}
	return events
}

func (t *Target) poll(p *process) []Event {
	statuses, _ := p.Breakpoints() // if it has gone, Gone tells
	return t.learn(p, statuses)
}

func (t *Target) configure(p *process) []Event {
	var config api.Config
	if !t.run.detached {
		config = t.config(p)
	}
	statuses, _ := p.Configure(config) // if it has gone, Gone tells
	return t.learn(p, statuses)
}

func (t *Target) config(p *process) api.Config {
	config := api.Config{Errors: t.Errors, Warnings: t.Warnings}
	for _, point := range t.points {
		switch watch := point.Watch; {
		case point.Disabled:
		case watch == nil:
			config.Breakpoints = append(config.Breakpoints, api.Breakpoint{
				ID: point.ID, File: point.File, Line: point.Line, Function: point.Function, Filter: point.Filter,
			})
		case watch.owner == nil || watch.owner == p:
			config.Watchpoints = append(config.Watchpoints, api.Watchpoint{
				ID: point.ID, Region: watch.region, Expression: watch.Expression, Reads: watch.Reads, Writes: watch.Writes, Filter: point.Filter,
			})
		}
	}
	return config
}

// learn merges what one process says of the points into their Status.
func (t *Target) learn(p *process, statuses []api.Status) (events []Event) {
	for _, status := range statuses {
		i := slices.IndexFunc(t.points, func(point *Point) bool { return point.ID == status.ID })
		if i < 0 {
			continue
		}
		known := &t.points[i].Status
		known.Hits += status.Hits - min(status.Hits, p.hits[status.ID])
		p.hits[status.ID] = status.Hits
		before := *known
		if status.Verified && !known.Verified {
			known.Verified, known.File, known.Line = true, status.File, status.Line
		}
		if status.Verified || status.Problem != "" {
			known.Problem = status.Problem
		}
		if *known != before {
			events = append(events, Changed{t.points[i]})
		}
	}
	return events
}

// Equal reports whether two points stop a kernel at the same moments.
func (p *Point) Equal(other *Point) bool {
	return p.Location == other.Location && reflect.DeepEqual(p.Filter, other.Filter) &&
		(p.Watch == other.Watch || p.Watch != nil && other.Watch != nil && *p.Watch == *other.Watch) && p.Disabled == other.Disabled
}
