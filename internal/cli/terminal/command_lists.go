package terminal

import (
	"errors"
	"io"
	"slices"

	"clinic/internal/cli/target"
)

// This file has "commands", which gives a breakpoint a list of commands to run at each of its stops.

const (
	listPrompt = ">"
	// silent, as the first line of a list, keeps the stop from being shown.
	silent = "silent"
)

func (d *debugger) setCommands(numbers string) error {
	// The list is read even if the numbers are wrong, as its lines must not run now.
	list, err := d.readList()
	if err != nil {
		return err
	}
	points, err := d.points(numbers)
	switch {
	case err != nil:
		return err
	case len(points) == 0:
		return errors.New("there is no breakpoint or watchpoint")
	case numbers == "":
		points = points[len(points)-1:]
	}
	if slices.ContainsFunc(points, func(point *target.Point) bool { return point.Message != nil }) {
		return errors.New("a dprintf does not stop, so it cannot have commands")
	}
	for _, point := range points {
		d.lists[point] = list
	}
	return nil
}

// readList reads commands up to the matching "end", from where the present command came from.
func (d *debugger) readList() (list []string, _ error) {
	for open := 1; ; {
		line, err := d.readCommand(listPrompt)
		if err != nil {
			return nil, errors.New("the list of commands has no 'end'")
		}
		name, _ := splitCommand(line)
		if found, _ := lookUp(commands(), name, "command"); found.name == "commands" {
			open++
		} else if line == "end" {
			open--
		}
		if open == 0 {
			return list, nil
		}
		if line != "" {
			list = append(list, line)
		}
	}
}

// queueLists makes the commands of the points that a stop has hit the next to run.
// It reports whether the stop is to be shown.
func (d *debugger) queueLists(stop *target.Stop) (show bool) {
	show = len(stop.Points) == 0 || len(stop.Notes) > 0
	for _, point := range stop.Points {
		list := d.lists[point]
		if len(list) > 0 && list[0] == silent {
			list = list[1:]
		} else {
			show = true
		}
		d.queued.lines = append(d.queued.lines, list...)
	}
	return show
}

// A queue is a reader of the commands that breakpoints have asked for.
type queue struct{ lines []string }

func (q *queue) readLine(string) (string, error) {
	if len(q.lines) == 0 {
		return "", io.EOF
	}
	line := q.lines[0]
	q.lines = q.lines[1:]
	return line, nil
}

// runQueued runs the commands of breakpoints. As in GDB, an error drops the rest of them, and so does a command that
// lets the program go on. The next stop may then queue more.
func (d *debugger) runQueued() {
	defer func(outer *commandSource, repeat string) {
		d.commands = outer
		d.repeat = repeat
	}(d.commands, d.repeat)
	d.commands = &commandSource{reader: &d.queued}
	for len(d.queued.lines) > 0 && !d.quitting {
		line, _ := d.queued.readLine("") // there is one
		if err := d.execute(line); err != nil {
			d.queued.lines = nil
			d.printError(err)
		}
	}
}
