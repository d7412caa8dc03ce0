package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
)

var (
	linePattern     = regexp.MustCompile(`^(?:(.+):)?(\d+)$`)
	functionPattern = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

// location reads LINE, FILE:LINE or FUNCTION. The selected frame supplies what is left out.
func (d *debugger) location(text string) (target.Location, error) {
	if functionPattern.MatchString(text) {
		return target.Location{Function: text}, nil
	}
	here, err := d.selectedFrame()
	if here.Host && text != "" {
		here.File = "" // the line is a kernel's, which may be in any file
	}
	if text == "" {
		if err != nil {
			err = errors.New("there is no current line: give a line, FILE:LINE or a function")
		}
		return target.Location{File: here.File, Line: here.Line}, err
	}
	match := linePattern.FindStringSubmatch(text)
	if match == nil {
		return target.Location{}, fmt.Errorf("'%s' is no location: give a line, FILE:LINE or a function", text)
	}
	file := cmp.Or(strings.Trim(match[1], `"'`), here.File)
	if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		file = filepath.Join(d.printer.Base, file)
	}
	line, err := parseCount(match[2])
	return target.Location{File: file, Line: line}, err
}

// breakCommand returns the command that sets a breakpoint.
func breakCommand(temporary bool) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		point, err := d.parseBreakpoint(arguments)
		if err != nil {
			return err
		}
		point.Temporary = temporary
		return d.add(point)
	}
}

// parseBreakpoint reads a location and a filter. A launch without a location stands for the start of that launch.
func (d *debugger) parseBreakpoint(arguments string) (*target.Point, error) {
	subject, filter, err := target.ParseFilter(arguments)
	point := &target.Point{Filter: filter}
	if err == nil && (subject != "" || filter.Launches == "") {
		point.Location, err = d.location(subject)
	}
	return point, err
}

// watchCommand returns the command that sets a watchpoint for some kinds of access.
func watchCommand(reads, writes bool) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		subject, filter, err := target.ParseFilter(arguments)
		if err != nil {
			return err
		}
		if subject == "" {
			return errors.New("name the variable or the memory to watch, such as sum or out[17]")
		}
		watch := target.Watch{Expression: subject}
		if stop, err := d.target.Stopped(); err == nil {
			if watch, err = stop.Locate(api.Expression{Frame: d.frame(stop), Text: subject}); err != nil {
				return err
			}
		}
		watch.Reads, watch.Writes = reads, writes
		return d.add(&target.Point{Watch: &watch, Filter: filter})
	}
}

func (d *debugger) add(point *target.Point) error {
	if err := d.target.Add(point); err != nil {
		return err
	}
	pending := ""
	if d.target.Running() && !point.Status.Verified {
		pending = "; no kernel so far has that, but a later one may"
	}
	d.say("%s, %s%s", pointTitle(point), d.describePoint(point), pending)
	return nil
}

// pointTitle names a point: "Breakpoint 2".
func pointTitle(point *target.Point) string {
	kind := "Breakpoint"
	switch watch := point.Watch; {
	case point.Temporary:
		kind = "Temporary breakpoint"
	case point.Message != nil:
		kind = "Dprintf"
	case watch == nil:
	case watch.Reads && watch.Writes:
		kind = "Access watchpoint"
	case watch.Reads:
		kind = "Read watchpoint"
	default:
		kind = "Watchpoint"
	}
	return fmt.Sprintf("%s %d", kind, point.ID)
}

// describePoint says what a point is for, in the words that would set it.
func (d *debugger) describePoint(point *target.Point) string {
	var subject string
	switch {
	case point.Watch != nil:
		subject = point.Watch.Expression
	case point.Function != "":
		subject = point.Function
	case point.Line == 0:
		subject = "any kernel"
	case point.Status.Verified:
		subject = d.position(point.Status.File, point.Status.Line)
	case point.File != "":
		subject = d.position(point.File, point.Line)
	default:
		subject = fmt.Sprintf("line %d", point.Line)
	}
	if item := point.Item; item != nil {
		coordinates := fmt.Sprint(item[0], item[1], item[2])
		for range 2 { // Z and Y are left out if they are 0
			coordinates = strings.TrimSuffix(coordinates, " 0")
		}
		subject += " workitem " + coordinates
	}
	if point.Launches != "" {
		subject += " launch " + point.Launches
	}
	if point.Once {
		subject += " once"
	}
	if point.Hits != "" {
		subject += " hits " + point.Hits
	}
	if point.Condition != "" {
		subject += " if " + point.Condition
	}
	if point.Message != nil {
		subject += "," + describeMessage(point)
	}
	return subject
}

// warnOfUnboundPoints names the points that were never bound to code. A mistyped name would otherwise go unnoticed.
func (d *debugger) warnOfUnboundPoints() {
	for _, point := range d.target.Points() {
		unbound := !point.Status.Verified && point.Status.Problem == ""
		problem := "matched no kernel that was launched"
		switch {
		case point.Disabled || point.ID == target.InternalID:
			continue
		case !unbound && point.Launches != "" && point.Status.Hits == 0:
			problem = "was not hit in any such launch"
		case !unbound:
			continue
		}
		message := fmt.Sprintf("%s, %s, %s", pointTitle(point), d.describePoint(point), problem)
		d.headline(api.Frame{}, string(finding.Warning), message)
	}
}

func (d *debugger) infoPoints(string) error {
	for _, point := range d.target.Points() {
		state := fmt.Sprintf("hits: %d", point.Status.Hits)
		switch {
		case point.Disabled:
			state += ", disabled"
		case point.Status.Problem != "":
			state = "no effect: " + point.Status.Problem
		case !point.Status.Verified:
			state = "pending"
		}
		d.say("%s, %s (%s)", pointTitle(point), d.describePoint(point), state)
		for _, line := range d.lists[point] {
			d.say("        %s", line)
		}
	}
	if len(d.target.Points()) == 0 {
		d.say("There are no breakpoints or watchpoints.")
	}
	return nil
}

func (d *debugger) catch(what string) error {
	switch what {
	case "":
	case "errors", "warnings", "none":
		d.target.Errors = what != "none"
		d.target.Warnings = what == "warnings"
		d.target.Update()
	default:
		return errors.New("choose one of errors, warnings, none")
	}
	switch {
	case d.target.Warnings:
		d.say("Errors and warnings stop a kernel.")
	case d.target.Errors:
		d.say("Errors stop a kernel.")
	default:
		d.say("No finding stops a kernel.")
	}
	return nil
}

func (d *debugger) point(number string) (*target.Point, error) {
	if number == "" {
		return nil, errors.New("give the number of a breakpoint or watchpoint")
	}
	for _, point := range d.target.Points() {
		if strconv.Itoa(point.ID) == number {
			return point, nil
		}
	}
	return nil, fmt.Errorf("there is no breakpoint or watchpoint '%s'; 'info breakpoints' lists them", number)
}

// points returns those that the numbers name, or all if there are none.
func (d *debugger) points(numbers string) (points []*target.Point, err error) {
	if numbers == "" {
		return d.target.Points(), nil
	}
	for number := range strings.FieldsSeq(numbers) {
		point, err := d.point(number)
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return points, nil
}

// changeFilter changes the filter of the point whose number the arguments begin with.
// change gets a copy of that point, and the rest of the arguments.
func (d *debugger) changeFilter(
	arguments string, change func(point target.Point, rest string) (api.Filter, error),
) error {
	number, rest, _ := strings.Cut(arguments, " ")
	point, err := d.point(number)
	if err != nil {
		return err
	}
	filter, err := change(*point, strings.TrimSpace(rest))
	if err == nil {
		err = d.target.SetFilter(point, filter)
	}
	if err == nil {
		d.say("%s, %s", pointTitle(point), d.describePoint(point))
	}
	return err
}

func (d *debugger) condition(arguments string) error {
	return d.changeFilter(arguments, func(point target.Point, condition string) (api.Filter, error) {
		point.Condition = condition
		return point.Filter, nil
	})
}

func (d *debugger) ignore(arguments string) error {
	return d.changeFilter(arguments, func(point target.Point, count string) (api.Filter, error) {
		hits, err := strconv.ParseUint(count, 10, 63)
		if err != nil {
			return api.Filter{}, errors.New("say how many hits to pass over: ignore N COUNT")
		}
		if d.target.Running() {
			hits += point.Status.Hits
		}
		point.Hits = fmt.Sprint("> ", hits)
		return point.Filter, nil
	})
}

func (d *debugger) delete(numbers string) error {
	points, err := d.points(numbers)
	d.target.Delete(points...)
	return err
}

func (d *debugger) clear(arguments string) error {
	location, err := d.location(arguments)
	if err != nil {
		return err
	}
	matches := func(file string, line int) bool {
		return line == location.Line && (location.File == "" || strings.HasSuffix("/"+file, "/"+location.File))
	}
	points := slices.DeleteFunc(d.target.Points(), func(point *target.Point) bool {
		if location.Function != "" {
			return point.Function != location.Function
		}
		return !matches(point.File, point.Line) && !matches(point.Status.File, point.Status.Line)
	})
	if len(points) == 0 {
		return errors.New("there is no breakpoint there")
	}
	for _, point := range points {
		d.say("%s is deleted.", pointTitle(point))
	}
	d.target.Delete(points...)
	return nil
}

// disableCommand returns the command that switches points off, or on again.
func disableCommand(disabled bool) func(*debugger, string) error {
	return func(d *debugger, numbers string) error {
		points, err := d.points(numbers)
		for _, point := range points {
			point.Disabled = disabled
		}
		d.target.Update()
		return err
	}
}
