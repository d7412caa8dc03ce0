package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

const (
	errorsFilter   = "errors"
	warningsFilter = "warnings"
)

// A wish is a point as the editor asks for it.
type wish struct {
	point                            target.Point
	condition, hitCondition, message string
	problem                          error
}

// itemFilter tells a condition that names a work-item, as in "workitem 5 if at > 3", from a plain expression.
var itemFilter = regexp.MustCompile(`^\s*workitem\s+[\d(]`)

// replace makes one of the editor's lists of points hold what it wishes. Those that stay keep their number and their hits.
func (s *server) replace(list string, wishes []wish) dap.SetBreakpointsResponseBody {
	old, points := s.points[list], make([]*target.Point, len(wishes))
	unclaimed := slices.Clone(old)
	for _, point := range old {
		delete(s.messages, point)
	}
	for i := range wishes {
		w := &wishes[i]
		w.point.Condition = w.condition
		if itemFilter.MatchString(w.condition) && w.problem == nil {
			_, w.point.Filter, w.problem = target.ParseFilter(w.condition)
		}
		w.point.Hits = cmp.Or(w.hitCondition, w.point.Hits)
		if w.problem != nil {
			w.point.Disabled, w.point.Status.Problem = true, w.problem.Error()
		}
		points[i] = &w.point
		if at := slices.IndexFunc(unclaimed, points[i].Equal); at >= 0 && w.problem == nil {
			points[i], unclaimed = unclaimed[at], slices.Delete(unclaimed, at, at+1)
		}
		if w.message != "" {
			s.messages[points[i]] = w.message
		}
	}
	s.points[list] = points
	s.digest(s.target.Replace(old, points))
	body := dap.SetBreakpointsResponseBody{Breakpoints: make([]dap.Breakpoint, len(points))}
	for i, point := range points {
		body.Breakpoints[i] = s.breakpoint(point)
	}
	return body
}

func (s *server) breakpoint(point *target.Point) dap.Breakpoint {
	status := point.Status
	breakpoint := dap.Breakpoint{Id: point.ID, Verified: status.Verified && status.Problem == ""}
	if !breakpoint.Verified {
		breakpoint.Message = cmp.Or(status.Problem, "No kernel launched so far has this.")
	}
	if line := cmp.Or(status.Line, point.Line); line > 0 && point.Watch == nil {
		// The editor's own spelling of the path keeps the breakpoint in its place.
		breakpoint.Source, breakpoint.Line = s.source(cmp.Or(point.File, status.File)), s.lineOut(line)
	}
	return breakpoint
}

func (s *server) setBreakpoints(arguments dap.SetBreakpointsArguments) (any, error) {
	file := cmp.Or(arguments.Source.Path, arguments.Source.Name)
	var wishes []wish
	for _, b := range arguments.Breakpoints {
		w := wish{condition: b.Condition, hitCondition: b.HitCondition, message: b.LogMessage}
		if w.point.File, w.point.Line = s.paths.fromEditor(file), s.lineIn(b.Line); w.point.Line < 1 {
			w.problem = fmt.Errorf("there is no line %d", b.Line)
		}
		wishes = append(wishes, w)
	}
	return s.replace("file "+file, wishes), nil
}

func (s *server) setFunctionBreakpoints(arguments dap.SetFunctionBreakpointsArguments) (any, error) {
	var wishes []wish
	for _, b := range arguments.Breakpoints {
		w := wish{condition: b.Condition, hitCondition: b.HitCondition}
		if w.point.Function = b.Name; b.Name == "" {
			w.problem = errors.New("name a function or a kernel")
		}
		wishes = append(wishes, w)
	}
	return s.replace("functions", wishes), nil
}

func (s *server) setExceptionBreakpoints(arguments dap.SetExceptionBreakpointsArguments) (any, error) {
	s.target.Errors = slices.Contains(arguments.Filters, errorsFilter)
	s.target.Warnings = slices.Contains(arguments.Filters, warningsFilter)
	s.digest(s.target.Update())
	return nil, nil
}

func (s *server) dataBreakpointInfo(arguments dap.DataBreakpointInfoArguments) (any, error) {
	watch, err := s.locate(arguments)
	if err != nil {
		return dap.DataBreakpointInfoResponseBody{Description: err.Error()}, nil //nolint:nilerr // the protocol's way to say why not
	}
	s.watches = append(s.watches, watch)
	return dap.DataBreakpointInfoResponseBody{
		DataId:      strconv.Itoa(len(s.watches) - 1),
		Description: watch.Expression,
		AccessTypes: []dap.DataBreakpointAccessType{"write", "read", "readWrite"},
	}, nil
}

func (s *server) locate(arguments dap.DataBreakpointInfoArguments) (target.Watch, error) {
	stop, frame, err := s.frame(arguments.FrameId)
	if err != nil {
		return target.Watch{}, err
	}
	expression := api.Expression{Frame: frame, Text: arguments.Name}
	if arguments.VariablesReference != 0 {
		parent, child, err := s.child(arguments.VariablesReference, arguments.Name)
		if err != nil {
			return target.Watch{}, err
		}
		if expression = (api.Expression{Frame: parent.frame, Text: child.Expression}); child.Expression == "" {
			return target.Watch{}, fmt.Errorf("%s is not in global or local memory", arguments.Name)
		}
	}
	return stop.Locate(expression)
}

func (s *server) setDataBreakpoints(arguments dap.SetDataBreakpointsArguments) (any, error) {
	var wishes []wish
	for _, b := range arguments.Breakpoints {
		var watch target.Watch
		w := wish{point: target.Point{Watch: &watch}, condition: b.Condition, hitCondition: b.HitCondition}
		if i, err := strconv.Atoi(b.DataId); err == nil && i >= 0 && i < len(s.watches) {
			watch = s.watches[i]
		} else {
			w.problem = errors.New("this data breakpoint is not of this run")
		}
		watch.Reads, watch.Writes = b.AccessType == "read" || b.AccessType == "readWrite", b.AccessType != "read"
		wishes = append(wishes, w)
	}
	return s.replace("data", wishes), nil
}

var interpolation = regexp.MustCompile(`\{[^{}]+\}`)

// log writes the messages of the logpoints that a stop has hit, and returns the other points.
func (s *server) log(stop *target.Stop) (others []*target.Point) {
	for _, point := range stop.Points {
		message, ok := s.messages[point]
		if !ok {
			others = append(others, point)
			continue
		}
		s.tell("console", interpolation.ReplaceAllStringFunc(message, func(braced string) string {
			value, err := stop.Service.Evaluate(api.Expression{Frame: api.FrameID{Item: stop.Item.Global}, Text: braced[1 : len(braced)-1]})
			if err != nil {
				return "<" + err.Error() + ">"
			}
			return value.Value
		}))
	}
	return others
}
