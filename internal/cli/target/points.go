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
	// Message, unless it is nil, is printed in place of a stop.
	Message   *api.Message
	Disabled  bool
	Temporary bool // deleted by its first stop

	// Status merges what the processes of the latest run have reported. Its hits are the sum of theirs.
	Status api.Status

	onceIfKernel bool // see api.Breakpoint
}

// InternalID is the ID of a breakpoint that a front end sets for itself, as for "start", and that the user never sees.
// There is at most one at a time.
const InternalID = math.MaxInt32

// A Location is a line or a function. One that has neither stands for the start of every launch.
type Location struct {
	File     string
	Line     int
	Function string
}

// A Watch says which accesses a watchpoint is for.
type Watch struct {
	Expression    string
	Reads, Writes bool

	// region is the memory that the expression named when the user set the watchpoint, and owner is the process
	// that has it. If they are nil, each launch locates the expression anew.
	region *api.Region
	owner  *process
}

// Locate returns a Watch of the memory that an expression names at this stop. The caller sets Reads and Writes.
func (s *Stop) Locate(expression api.Expression) (Watch, error) {
	region, err := s.Service.Locate(expression)
	return Watch{Expression: expression.Text, region: &region, owner: s.process}, err
}

// watchesPrivateMemory reports whether the point cannot outlast a launch.
func (p *Point) watchesPrivateMemory() bool {
	return p.Watch != nil && p.Watch.region != nil && p.Watch.region.Private
}

// reset clears what belonged to the last run.
func (p *Point) reset() {
	p.Status = api.Status{}
	if p.Watch != nil {
		p.Watch.region, p.Watch.owner = nil, nil
	}
}

// Points returns the breakpoints and watchpoints, oldest first.
func (t *Target) Points() []*Point { return slices.Clone(t.points) }

// Replace deletes some points and adds others, in one step. It numbers the new ones, and returns the events of Update.
func (t *Target) Replace(old, added []*Point) []Event {
	t.points = slices.DeleteFunc(t.points, func(point *Point) bool { return slices.Contains(old, point) })
	for _, point := range added {
		if point.ID == 0 {
			t.lastID++
			point.ID = t.lastID
			// A filter that speaks of work-items or their hits shows that the user wants more than the kernel's start.
			point.onceIfKernel = point.Item == nil && point.Hits == "" && point.Condition == "" && point.Message == nil
		}
	}
	t.points = append(t.points, added...)
	return t.Update()
}

// checkSyntax finds the mistakes that need no process, so that no run is wasted on them.
func checkSyntax(filter api.Filter, watch *Watch) (err error) {
	_, err = api.ParseHits(filter.Hits)
	if err == nil {
		_, err = api.ParseLaunches(filter.Launches)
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

// SetFilter gives a point another filter, unless that is wrong.
func (t *Target) SetFilter(point *Point, filter api.Filter) error {
	if err := checkSyntax(filter, nil); err != nil {
		return err
	}
	apply := func(filter api.Filter) (problem string) {
		point.Filter = filter
		point.Status.Problem = ""
		t.Update()
		return point.Status.Problem
	}
	old := point.Filter
	problem := apply(filter)
	if problem != "" {
		apply(old)
		return errors.New(problem)
	}
	return nil
}

// Update tells the processes of a change to a point, or to Errors or Warnings.
// It returns a PointChanged for each point whose status their answers have changed.
func (t *Target) Update() []Event { return t.askAll(t.configure) }

// Poll asks the processes for the status of the points, and returns events as Update does. Every stop polls too.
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
	statuses, _ := p.Breakpoints() // if the process has ended, a notification follows
	return t.mergeStatuses(p, statuses)
}

func (t *Target) configure(p *process) []Event {
	var config api.Config
	if !t.run.detached {
		config = t.config(p)
	}
	statuses, _ := p.Configure(config) // if the process has ended, a notification follows
	return t.mergeStatuses(p, statuses)
}

func (t *Target) config(p *process) api.Config {
	config := api.Config{Errors: t.Errors, Warnings: t.Warnings}
	for _, point := range t.points {
		switch watch := point.Watch; {
		case point.Disabled:
		case watch == nil:
			config.Breakpoints = append(config.Breakpoints, api.Breakpoint{
				ID: point.ID, File: point.File, Line: point.Line, Function: point.Function, Filter: point.Filter,
				OnceIfKernel: point.onceIfKernel, Message: point.Message,
			})
		case watch.owner == nil || watch.owner == p:
			config.Watchpoints = append(config.Watchpoints, api.Watchpoint{
				ID: point.ID, Region: watch.region, Expression: watch.Expression,
				Reads: watch.Reads, Writes: watch.Writes, Filter: point.Filter,
			})
		}
	}
	return config
}

// mergeStatuses merges what one process says of the points into their Status, and deletes those that have expired.
func (t *Target) mergeStatuses(p *process, statuses []api.Status) (events []Event) {
	for _, status := range statuses {
		i := slices.IndexFunc(t.points, func(point *Point) bool { return point.ID == status.ID })
		if i < 0 {
			continue
		}
		if status.Expired {
			events = append(events, PointExpired{t.points[i]})
			t.points = slices.Delete(t.points, i, i+1)
			continue
		}
		known := &t.points[i].Status
		newHits := status.Hits - min(status.Hits, p.hits[status.ID])
		known.Hits += newHits
		p.hits[status.ID] = status.Hits
		before := *known // further hits alone are no event
		if status.Verified && !known.Verified {
			known.Verified = true
			known.File, known.Line = status.File, status.Line
		}
		if status.Verified || status.Problem != "" {
			known.Problem = status.Problem
		}
		if *known != before {
			events = append(events, PointChanged{t.points[i]})
		}
	}
	return events
}

// Equal reports whether two points stop a kernel at the same moments.
func (p *Point) Equal(other *Point) bool {
	sameWatch := p.Watch == other.Watch || p.Watch != nil && other.Watch != nil && *p.Watch == *other.Watch
	sameFilter := reflect.DeepEqual(p.Filter, other.Filter) && reflect.DeepEqual(p.Message, other.Message)
	return p.Location == other.Location && sameWatch && sameFilter && p.Disabled == other.Disabled
}
