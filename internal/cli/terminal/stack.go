package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// frame names the selected frame.
func (d *debugger) frame(stop *target.Stop) api.FrameID {
	return api.FrameID{Item: stop.Item.Global, Depth: d.depth}
}

// stack returns the calls of the work-item in focus, and then those of the host. It fails if there are none.
func (d *debugger) stack() (*target.Stop, []api.Frame, error) {
	stop, err := d.target.Stopped()
	if err != nil {
		return nil, nil, err
	}
	stack, err := stop.Service.Stack(stop.Item.Global)
	if err == nil && len(stack) == 0 && stop.InHost() {
		err = errors.New("the host's calls are not known")
	} else if err == nil && len(stack) == 0 {
		err = fmt.Errorf("work-item %s has ended, and has no frames", stop.Name(stop.Item.Global))
	}
	return stop, stack, err
}

// kernelDepth returns the depth of the kernel's own frame, or -1 if the host is stopped.
func kernelDepth(stack []api.Frame) int {
	if firstOfHost := slices.IndexFunc(stack, func(frame api.Frame) bool { return frame.Host }); firstOfHost >= 0 {
		return firstOfHost - 1
	}
	return len(stack) - 1
}

func (d *debugger) selectedFrame() (api.Frame, error) {
	_, stack, err := d.stack()
	if err != nil {
		return api.Frame{}, err
	}
	return stack[d.depth], nil
}

// variables returns the variables in some scopes of a frame of the work-item in focus.
func variables(stop *target.Stop, depth int, scopes ...string) ([]api.Variable, error) {
	return stop.Variables(api.FrameID{Item: stop.Item.Global, Depth: depth}, scopes...)
}

// describeCall describes a frame: "scan (value=1, sums=&sums[0]) at sort.cl:4".
func (d *debugger) describeCall(stop *target.Stop, frame api.Frame, depth int) string {
	if frame.Host && frame.File == "" {
		return fmt.Sprintf("%s in %s", cmp.Or(frame.Function, "??"), filepath.Base(frame.Module))
	} else if frame.Host {
		return fmt.Sprintf("%s at %s", cmp.Or(frame.Function, "??"), d.position(frame.File, frame.Line))
	}
	arguments, _ := variables(stop, depth, api.Arguments) // the place is worth showing without them
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = argument.Name + "=" + argument.Value
	}
	return fmt.Sprintf("%s (%s) at %s", frame.Function, strings.Join(words, ", "), d.position(frame.File, frame.Line))
}

func (d *debugger) backtrace(arguments string) error {
	if arguments != "" && arguments != "full" {
		return errors.New("only 'full' may follow 'backtrace'")
	}
	stop, stack, err := d.stack()
	for depth, frame := range stack {
		if depth > 0 && depth == kernelDepth(stack)+1 {
			d.say("    launched by the host:")
		}
		d.say("#%-2d %s", depth, d.describeCall(stop, frame, depth))
		if arguments == "" || frame.Host {
			continue
		}
		scopes := []string{api.Locals}
		if depth == kernelDepth(stack) { // only a kernel can declare local memory
			scopes = append(scopes, api.LocalMemory)
		}
		locals, err := variables(stop, depth, scopes...)
		if err != nil {
			return err
		}
		for _, local := range locals {
			d.say("        %s = %s", local.Name, local.Value)
		}
	}
	return err
}

func (d *debugger) selectFrame(number string) error {
	if number == "" {
		return d.selectDepth(d.depth)
	}
	depth, err := strconv.Atoi(number)
	if err != nil {
		return fmt.Errorf("'%s' is not the number of a frame", number)
	}
	return d.selectDepth(depth)
}

// frameCommand returns the command that selects a frame further out, for direction 1, or further in, for -1.
func frameCommand(direction int) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		frames, err := parseCount(arguments)
		if err != nil {
			return err
		}
		return d.selectDepth(d.depth + direction*frames)
	}
}

func (d *debugger) selectDepth(depth int) error {
	stop, stack, err := d.stack()
	if err != nil {
		return err
	}
	if depth < 0 || depth >= len(stack) {
		return fmt.Errorf("there is no such frame: they go from 0 to %d", len(stack)-1)
	}
	d.depth = depth
	d.say("#%-2d %s", depth, d.describeCall(stop, stack[depth], depth))
	d.showLine(stop, stack[depth])
	return nil
}

func (d *debugger) infoLaunch(string) error {
	stop, err := d.target.Stopped()
	if err != nil {
		return err
	}
	if stop.InHost() {
		return d.workItem("")
	}
	launch := stop.Launch
	d.say("Launch %d of %s: global size %s, offset %s, local size %s",
		launch.Number, launch.Kernel, stop.Name(launch.Global), stop.Name(launch.Offset), stop.Name(launch.Local))
	return d.workItem("")
}

func (d *debugger) infoWorkItems(string) error {
	stop, err := d.target.Stopped()
	if err != nil {
		return err
	}
	table, err := stop.StateTable()
	d.sayAll(table)
	return err
}
