package terminal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/mattn/go-shellwords"

	"clinic/internal/cli/target"
	"clinic/internal/core/finding"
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
	return d.follow()
}

// setArguments reads "ARGUMENT... < FILE". What is left out stays as it was.
func (d *debugger) setArguments(line string) error {
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	var input []string
	if at := parser.Position; err == nil && at >= 0 && []rune(line)[at] == '<' {
		if input, err = parser.Parse(string([]rune(line)[at+1:])); err == nil && len(input) != 1 {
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
	return d.withPoint(&target.Point{}, func() error { return d.run(arguments) })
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
	return d.withPoint(point, func() error {
		if !point.Status.Verified {
			return fmt.Errorf("there is no code at %s", arguments)
		}
		return d.move(api.Continue, 1)
	})
}

// withPoint has a breakpoint of the debugger's own in place for one motion.
func (d *debugger) withPoint(point *target.Point, motion func() error) error {
	point.ID = target.Unnumbered
	if err := d.target.Add(point); err != nil {
		return err
	}
	defer d.target.Delete(point)
	return motion()
}

func moves(motion api.Motion) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		times, err := count(arguments)
		if err != nil {
			return err
		}
		return d.move(motion, times)
	}
}

// leaves steps out of the selected frame, and so out of all those within it.
func leaves(motion api.Motion) func(*debugger, string) error {
	return func(d *debugger, _ string) error {
		if err := d.move(motion, d.depth+1); err != nil {
			return err
		}
		if stop, result, err := d.expression(api.Result); err == nil {
			if line, err := equation(stop, result); err == nil {
				d.say("%s", line)
			}
		}
		return nil
	}
}

func count(text string) (int, error) {
	if text == "" {
		return 1, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("'%s' is not a number above 0", text)
	}
	return n, nil
}

// move repeats a motion for as long as it ends as expected, and shows where the last one ends.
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
			d.announce(stop, from)
			return nil
		}
	}
}

func (d *debugger) workItem(arguments string) error {
	from, err := d.target.Stopped()
	if err != nil {
		return err
	}
	if arguments == "" {
		d.say("[%s: %s]", from.Focus(), target.Standing(from.Item))
		return nil
	}
	item, err := target.ParseItem(arguments)
	if err != nil {
		return err
	}
	if err := d.target.GoTo(item); err != nil {
		return err
	}
	return d.follow()
}

func (d *debugger) detach(string) error {
	if err := d.target.Detach(); err != nil {
		return err
	}
	return d.follow()
}

func (d *debugger) kill(string) error {
	if !d.target.Running() {
		return target.ErrNotRunning
	}
	d.target.Kill()
	d.say("The program was killed.")
	return nil
}

// follow waits for the program, and shows where it stops.
func (d *debugger) follow() error {
	stop, err := d.wait()
	if stop != nil {
		d.announce(stop, nil)
	}
	return err
}

// wait returns the next stop, or nil if the program or the debugger ends first.
func (d *debugger) wait() (stop *target.Stop, err error) {
	const promptly = 500 * time.Millisecond
	var overdue <-chan time.Time // nil until Ctrl-C
	for stop == nil && err == nil && d.target.Running() {
		select {
		case s := <-d.endings:
			d.end(s)
			return nil, nil
		case <-d.interrupts:
			if overdue != nil || d.target.Interrupt() != nil {
				d.target.Signal(os.Interrupt)
				continue
			}
			overdue = time.After(promptly)
		case <-overdue:
			d.say("No kernel has stopped yet; the next one will. Ctrl-C again goes to the program, and Ctrl-\\ quits.")
		case news := <-d.target.News():
			stop, err = d.digest(news())
		}
	}
	return stop, err
}

func (d *debugger) digest(events []target.Event) (stop *target.Stop, err error) {
	for _, event := range events {
		switch event := event.(type) {
		case *target.Stop:
			stop = event
		case target.Refusal:
			err = event.Err
		case target.Lost:
			d.say("Process %d has ended.", event.PID)
		case target.Changed:
			if problem := event.Point.Status.Problem; problem != "" {
				d.headline(api.Frame{}, string(finding.Warning), title(event.Point)+" has no effect: "+problem)
			}
		case target.Exit:
			d.warnOfIdlePoints()
			d.say("The program has ended; the run's status is %d.", event.Status)
		}
	}
	return stop, err
}

// announce shows a stop. It leaves out what is the same as at the stop that a step came from.
func (d *debugger) announce(stop, from *target.Stop) {
	d.depth = 0
	for _, point := range stop.Points {
		if point.ID != target.Unnumbered {
			d.say("%s, %s", title(point), d.subject(point))
		}
	}
	if f := stop.Finding; f != nil {
		d.headline(f.At, f.Severity, f.Message)
		if f.Detail != "" {
			d.say("  %s", f.Detail)
		}
		if f.Hint != "" {
			d.say("  hint: %s", f.Hint)
		}
	}
	if stop.Reason == api.Interrupted {
		d.say("Interrupted.")
	}
	d.sayAll(stop.Remarks())
	stepped := from != nil && stop.Reason == api.Stepped && stop.Focus() == from.Focus()
	if !stepped && stop.Reason != api.ItemEnded {
		d.say("[%s]", stop.Focus())
	}
	if stop.Item.State == api.Ended {
		if stop.Reason != api.ItemEnded {
			d.say("It has ended.")
		}
		return
	}
	if !stepped || stop.Item.At.Function != from.Item.At.Function {
		d.say("%s", d.call(stop, stop.Item.At, 0))
	}
	d.showLine(stop, stop.Item.At)
	d.showDisplays(stop)
}
