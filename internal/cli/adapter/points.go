package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

const (
	errorsFilter   = "errors"
	warningsFilter = "warnings"
)

// A requestedPoint is a breakpoint or watchpoint as the editor asks for it.
type requestedPoint struct {
	point                   target.Point
	condition, hitCondition string
	problem                 error // why it cannot be set
}

// filterStart tells a filter, such as "workitem 5 if at > 3" or "launch 2 once", from a plain expression. A comparison
// of a variable that is called launch needs parentheses.
var filterStart = regexp.MustCompile(`^\s*(workitem\s+[\d(]|launch\s+[\d=<>%]|once(\s+\w|\s*$))`)

// complete fills in the point's filter, and disables the point if it has a problem.
func (r *requestedPoint) complete() {
	r.point.Condition = r.condition
	if filterStart.MatchString(r.condition) && r.problem == nil {
		_, r.point.Filter, r.problem = target.ParseFilter(r.condition)
	}
	r.point.Hits = cmp.Or(r.hitCondition, r.point.Hits)
	if r.problem != nil {
		r.point.Disabled = true
		r.point.Status.Problem = r.problem.Error()
	}
}

// replace gives one of the editor's lists of points a new content. The editor always sends a whole list,
// so a point that equals one of the old list takes that one's place, and keeps its number and its hits.
func (s *server) replace(list string, requested []requestedPoint) dap.SetBreakpointsResponseBody {
	old := s.points[list]
	unmatched := slices.Clone(old)
	points := make([]*target.Point, len(requested))
	for i := range requested {
		r := &requested[i]
		r.complete()
		points[i] = &r.point
		if at := slices.IndexFunc(unmatched, r.point.Equal); at >= 0 && r.problem == nil {
			points[i] = unmatched[at]
			unmatched = slices.Delete(unmatched, at, at+1)
		}
	}
	s.points[list] = points
	s.handleEvents(s.target.Replace(old, points))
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
		breakpoint.Source = s.source(cmp.Or(point.File, status.File))
		breakpoint.Line = s.lineToEditor(line)
	}
	return breakpoint
}

func (s *server) setBreakpoints(arguments dap.SetBreakpointsArguments) (any, error) {
	file := cmp.Or(arguments.Source.Path, arguments.Source.Name)
	var requested []requestedPoint
	for _, b := range arguments.Breakpoints {
		r := requestedPoint{condition: b.Condition, hitCondition: b.HitCondition}
		r.point.Message = logMessage(b.LogMessage)
		r.point.File = s.paths.fromEditor(file)
		r.point.Line = s.lineFromEditor(b.Line)
		if r.point.Line < 1 {
			r.problem = fmt.Errorf("there is no line %d", b.Line)
		}
		requested = append(requested, r)
	}
	return s.replace("file "+file, requested), nil
}

func (s *server) setFunctionBreakpoints(arguments dap.SetFunctionBreakpointsArguments) (any, error) {
	var requested []requestedPoint
	for _, b := range arguments.Breakpoints {
		r := requestedPoint{condition: b.Condition, hitCondition: b.HitCondition}
		r.point.Function = b.Name
		if b.Name == "" {
			r.problem = errors.New("name a function or a kernel")
		}
		requested = append(requested, r)
	}
	return s.replace("functions", requested), nil
}

func (s *server) setExceptionBreakpoints(arguments dap.SetExceptionBreakpointsArguments) (any, error) {
	s.target.Errors = slices.Contains(arguments.Filters, errorsFilter)
	s.target.Warnings = slices.Contains(arguments.Filters, warningsFilter)
	s.handleEvents(s.target.Update())
	return nil, nil
}

func (s *server) dataBreakpointInfo(arguments dap.DataBreakpointInfoArguments) (any, error) {
	watch, err := s.locate(arguments)
	if err != nil {
		body := dap.DataBreakpointInfoResponseBody{Description: err.Error()}
		return body, nil //nolint:nilerr // the protocol wants the reason in a response that succeeds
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
		if child.Expression == "" {
			return target.Watch{}, fmt.Errorf("%s cannot be named here, and so cannot be watched", arguments.Name)
		}
		expression = api.Expression{Frame: parent.frame, Text: child.Expression}
	}
	return stop.Locate(expression)
}

func (s *server) setDataBreakpoints(arguments dap.SetDataBreakpointsArguments) (any, error) {
	var requested []requestedPoint
	for _, b := range arguments.Breakpoints {
		var watch target.Watch
		r := requestedPoint{point: target.Point{Watch: &watch}, condition: b.Condition, hitCondition: b.HitCondition}
		if i, err := strconv.Atoi(b.DataId); err == nil && i >= 0 && i < len(s.watches) {
			watch = s.watches[i]
		} else {
			r.problem = errors.New("this data breakpoint is not of this run")
		}
		watch.Reads = b.AccessType == "read" || b.AccessType == "readWrite"
		watch.Writes = b.AccessType != "read"
		requested = append(requested, r)
	}
	return s.replace("data", requested), nil
}

// interpolation matches an expression in the message of a logpoint.
var interpolation = regexp.MustCompile(`\{[^{}]+\}`)

// logMessage translates the message of a logpoint, and returns nil if that is empty.
func logMessage(text string) *api.Message {
	if text == "" {
		return nil
	}
	message := &api.Message{}
	for _, braced := range interpolation.FindAllString(text, -1) {
		message.Arguments = append(message.Arguments, braced[1:len(braced)-1])
	}
	message.Format = interpolation.ReplaceAllString(strings.ReplaceAll(text, "%", "%%"), "%V") + "\n"
	return message
}
