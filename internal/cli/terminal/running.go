package terminal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/mattn/go-shellwords"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

func (d *debugger) run(arguments string) error {
	if err := d.setArguments(arguments); err != nil {
		return err
	}
	debuggee := d.debuggee
	if d.input != "" {
		input, err := os.Open(d.input)
		if err != nil {
			d.input = ""
			return err
		}
		defer input.Close()
		debuggee.Stdin = input
	}
	if _, err := d.target.Start(debuggee); err != nil {
		return err
	}
	return d.waitAndShow()
}

// setArguments reads "ARGUMENT... < FILE". What is left out stays as it was.
func (d *debugger) setArguments(line string) error {
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	var input []string
	// The parser stops at any of a shell's operators, and gives its position, which is -1 if there is none.
	if at := parser.Position; err == nil && at >= 0 && []rune(line)[at] == '<' {
		input, err = parser.Parse(string([]rune(line)[at+1:]))
		if err == nil && len(input) != 1 {
			return errors.New("name one file after <, at the end of the line")
		}
	}
	switch {
	case err != nil || parser.Position >= 0:
		return errors.New("no shell runs the program: close every quote, and put quotes around ( ) | & ; >")
	case len(words) > 0 && d.debuggee.IsLaunchFile():
		return errors.New("a launch file takes no arguments")
	case len(words) > 0:
		d.debuggee.Command = slices.Concat(d.debuggee.Command[:1], words)
	}
	if input != nil {
		d.input = input[0]
	}
	return nil
}

func (d *debugger) start(arguments string) error {
	return d.withInternalPoint(&target.Point{}, func() error { return d.run(arguments) })
}

func (d *debugger) advance(arguments string) error {
	stop, err := d.target.Stopped()
	if err != nil {
		return err
	}
	if arguments == "" {
		return errors.New("say where to: a line, FILE:LINE or a function")
	}
	location, err := d.location(arguments)
	if err != nil {
		return err
	}
	point := &target.Point{Location: location, Filter: api.Filter{Item: &stop.Item.Global}}
	return d.withInternalPoint(point, func() error {
		if !point.Status.Verified {
			return fmt.Errorf("there is no code at %s", arguments)
		}
		return d.move(api.Continue, 1)
	})
}

// withInternalPoint sets a breakpoint that the user does not see, calls motion, and deletes the breakpoint again.
func (d *debugger) withInternalPoint(point *target.Point, motion func() error) error {
	point.ID = target.InternalID
	if err := d.target.Add(point); err != nil {
		return err
	}
	defer d.target.Delete(point)
	return motion()
}

// motionCommand returns the command that repeats a motion as often as its argument says.
func motionCommand(motion api.Motion) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		times, err := parseCount(arguments)
		if err != nil {
			return err
		}
		return d.move(motion, times)
	}
}

// finishCommand returns the command that steps out of the selected frame, and so out of all those within it.
// It then shows what the function returned, if there is such a value.
func finishCommand(motion api.Motion) func(*debugger, string) error {
	return func(d *debugger, _ string) error {
		if selected, _ := d.selectedFrame(); selected.Host {
			return errors.New("the selected frame is the host's, and only a kernel can be stepped")
		}
		if err := d.move(motion, d.depth+1); err != nil {
			return err
		}
		if stop, result, err := d.expression(api.Result); err == nil {
			if line, err := formatResult(stop, result); err == nil {
				d.say("%s", line)
			}
		}
		return nil
	}
}

// parseCount reads a number above 0, which is 1 if it is left out.
func parseCount(text string) (int, error) {
	if text == "" {
		return 1, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("'%s' is not a number above 0", text)
	}
	return n, nil
}

// move makes a motion some number of times, and shows the last stop.
// It gives up early at a stop of another kind than the motion aims for, such as a finding.
func (d *debugger) move(motion api.Motion, times int) error {
	expected := []api.Reason{api.Stepped}
	if motion.Continues() {
		expected = []api.Reason{api.AtBreakpoint, api.AtWatchpoint}
	}
	from, err := d.target.Stopped()
	if err != nil {
		return err
	}
	for ; ; times-- {
		if err := d.target.Resume(motion); err != nil {
			return err
		}
		stop, err := d.wait()
		if stop == nil {
			return err
		}
		if times == 1 || !slices.Contains(expected, stop.Reason) {
			d.showStop(stop, from)
			return nil
		}
	}
}

func (d *debugger) workItem(arguments string) error {
	from, err := d.target.Stopped()
	if err != nil {
		return err
	}
	if arguments == "" && from.InHost() {
		d.say("[%s]", from.Focus())
		return nil
	} else if arguments == "" {
		d.say("[%s: %s]", from.Focus(), target.DescribeState(from.Item))
		return nil
	}
	item, err := target.ParseItem(arguments)
	if err != nil {
		return err
	}
	if err := d.target.GoTo(item); err != nil {
		return err
	}
	return d.waitAndShow()
}

func (d *debugger) detach(string) error {
	if err := d.target.Detach(); err != nil {
		return err
	}
	return d.waitAndShow()
}

func (d *debugger) kill(string) error {
	if !d.target.Running() {
		return target.ErrNotRunning
	}
	d.target.Kill()
	d.say("The program was killed.")
	return nil
}
