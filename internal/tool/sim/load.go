package sim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/core/saturate"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
)

const (
	// maxFileSize bounds a launch file, which may spell out large buffers.
	maxFileSize = 1 << 30
	// maxItems is more than any machine would run to the end.
	maxItems = 1 << 48
)

// ErrReported says that a file was not loaded, and that a finding has already told the user why.
var ErrReported = errors.New("the launch was refused")

// Load reads a launch from a file, and builds its program.
func Load(path string, env *job.Environment) (*job.File, error) {
	data, err := source.ReadRegular(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	if !source.IsText(data) {
		return nil, fmt.Errorf("%s is not a text file, as a .sim file is, and its name does not end in %s",
			path, options.CaptureExtension)
	}
	file, err := load(path, data, env)
	if refused, is := errors.AsType[*limitError](err); is {
		env.Reporter.Report(refused.at(path), "")
		return nil, ErrReported
	}
	if _, inFile := errors.AsType[*lineError](err); inFile {
		err = fmt.Errorf("%s:%w", path, err)
	}
	return file, err
}

// A limitError says that a line of the file breaks a limit of the device. It is reported as a finding, as it would be
// for a host program.
type limitError struct {
	*limit.Breach
	kernel string
	line   int
}

func (r *limitError) Error() string { return r.Message }

func (r *limitError) at(path string) finding.Finding {
	f := r.Finding
	f.Kernel = r.kernel
	if len(f.Stack) == 0 {
		f.Stack = finding.Stack{{Function: r.kernel, File: path, Line: r.line}}
	}
	return f
}

func load(path string, data []byte, env *job.Environment) (*job.File, error) {
	d, err := parse(data)
	if err != nil {
		return nil, err
	}
	file := &job.File{}
	if file.Program, file.Kernel, err = d.build(path, env); err != nil {
		return nil, err
	}
	if file.Launch, err = d.bind(file.Program, file.Kernel, &env.Device); err != nil {
		return nil, err
	}
	params, args := file.Kernel.Params, file.Args
	file.Dump = func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		for i, a := range d.arguments {
			if a.dump || env.Options.DumpAll && args[i].Buffer != nil {
				a.print(buffered, params[i].Name, args[i].Buffer.Allocation.Bytes())
			}
		}
		return buffered.Flush()
	}
	return file, nil
}

// bind makes the launch that the file describes. It checks all sizes before it allocates anything.
func (d *description) bind(program *job.Program, k *kernel.Kernel, on *device.Device) (*kernel.Launch, error) {
	if err := d.checkGrid(program, k, on); err != nil {
		return nil, err
	}
	if err := d.checkArguments(k, on); err != nil {
		return nil, err
	}
	launch := &kernel.Launch{Grid: d.grid}
	for i, a := range d.arguments {
		arg, err := a.bind(k.Params[i])
		if err != nil {
			return nil, err
		}
		// Oclgrind does not read the rest of the last line, so files exist that have more on it.
		ignored := i == len(d.arguments)-1 && a.values.line == d.lastLine
		if surplus := a.nextValue(); surplus.text != "" && !ignored {
			return nil, errorAt(surplus.line, "%v is more than argument '%s' takes", surplus, k.Params[i].Name)
		}
		launch.Args = append(launch.Args, arg)
	}
	return launch, nil
}

func (d *description) checkGrid(program *job.Program, k *kernel.Kernel, on *device.Device) error {
	g := &d.grid
	if saturate.Product(g.Global[:]...) > maxItems {
		return errorAt(d.globalLine, "the global size has more work-items than can ever run")
	}
	if breach := limit.Group(on, k, g); breach.Refuses() {
		return &limitError{breach, k.Name, d.localLine}
	}
	if want := k.RequiredGroupSize; want[0] != 0 && want != g.Local {
		return errorAt(d.localLine, "kernel '%s' requires the work-group size %d %d %d",
			k.Name, want[0], want[1], want[2])
	}
	switch partial := program.ForbiddenPartialGroup(k, g); {
	case partial == nil:
		return nil
	case partial.BreaksSubGroups:
		return errorAt(d.localLine, "clinic does not offer %s", job.BrokenSubGroups)
	default:
		return errorAt(d.localLine, "the work-group size %d does not divide the global size %d; "+
			"a partial group needs OpenCL C 2.0 or later, without -cl-uniform-work-group-size",
			g.Local[partial.Dimension], g.Global[partial.Dimension])
	}
}

func (d *description) checkArguments(k *kernel.Kernel, on *device.Device) error {
	if n := len(d.arguments); n < len(k.Params) {
		return errorAt(d.lastLine, "the file ends before the header of argument '%s'", k.Params[n].Name)
	} else if n > len(k.Params) {
		var names []string
		for _, param := range k.Params {
			names = append(names, param.Name)
		}
		return errorAt(d.arguments[len(names)].line, "this header is one too many for %s(%s)",
			k.Name, strings.Join(names, ", "))
	}
	sizes := make([]limit.Arg, len(d.arguments))
	for i, a := range d.arguments {
		if err := a.check(k.Params[i], on); err != nil {
			return err
		}
		sizes[i].Size = a.size
		if k.Params[i].Kind == ir.BufferParam {
			sizes[i].Allocation = new(memory.Allocation) // no two arguments share memory
			if breach := limit.Buffer(on, a.size); breach.Refuses() {
				return &limitError{breach, k.Name, a.line}
			}
		}
	}
	if breach := limit.Arguments(on, k, &d.grid, func(i int) limit.Arg { return sizes[i] }); breach.Refuses() {
		return &limitError{breach, k.Name, d.kernel.line}
	}
	return nil
}
