package sim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"strings"

	"clinic/internal/device"
	"clinic/internal/engine"
	"clinic/internal/ir"
	"clinic/internal/job"
	"clinic/internal/kernel"
)

const (
	// maxFileSize bounds a launch file, which may spell out large buffers.
	maxFileSize = 1 << 30
	// maxItems is more than any machine would run to the end.
	maxItems = 1 << 48
)

// Load reads a launch from a file, and builds its program.
func Load(path string, env *job.Environment) (*job.File, error) {
	data, err := readFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	file, err := load(path, data, env)
	if _, inFile := errors.AsType[*mistake](err); inFile {
		err = fmt.Errorf("%s:%w", path, err)
	}
	return file, err
}

func readFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, info.Size(), limit)
	}
	return os.ReadFile(path)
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
	if file.Launch, err = d.bind(file.Kernel, &env.Device); err != nil {
		return nil, err
	}
	params, args := file.Kernel.Params, file.Args
	file.Dump = func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		for i, a := range d.arguments {
			if a.dump {
				a.print(buffered, params[i].Name, args[i].Buffer.Allocation.Bytes())
			}
		}
		return buffered.Flush()
	}
	return file, nil
}

// bind checks all sizes before it allocates anything.
func (d *description) bind(k *kernel.Kernel, on *device.Device) (*kernel.Launch, error) {
	if err := d.checkGrid(k, on); err != nil {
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
			return nil, mistakeAt(surplus.line, "%v is more than argument '%s' takes", surplus, k.Params[i].Name)
		}
		launch.Args = append(launch.Args, arg)
	}
	return launch, nil
}

func (d *description) checkGrid(k *kernel.Kernel, on *device.Device) error {
	g, items := &d.grid, uint64(1)
	for i, size := range g.Global {
		var overflow uint64
		switch overflow, items = bits.Mul64(items, size); {
		case overflow != 0 || items > maxItems:
			return mistakeAt(d.globalLine, "the global size has more work-items than can ever run")
		case g.Local[i] > on.MaxGroupShape[i]:
			return mistakeAt(d.localLine, "the work-group size is %d in dimension %d, and the device's limit is %d", g.Local[i], i, on.MaxGroupShape[i])
		case size%g.Local[i] != 0:
			return mistakeAt(d.localLine, "the work-group size %d does not divide the global size %d", g.Local[i], size)
		}
	}
	if size := engine.Volume(g.Local); size > on.MaxGroupSize {
		return mistakeAt(d.localLine, "a work-group has %d work-items, and the device's limit is %d", size, on.MaxGroupSize)
	}
	if want := k.RequiredGroupSize; want[0] != 0 && want != g.Local {
		return mistakeAt(d.localLine, "kernel '%s' requires the work-group size %d %d %d", k.Name, want[0], want[1], want[2])
	}
	return nil
}

func (d *description) checkArguments(k *kernel.Kernel, on *device.Device) error {
	if n := len(d.arguments); n < len(k.Params) {
		return mistakeAt(d.lastLine, "the file ends before the header of argument '%s'", k.Params[n].Name)
	} else if n > len(k.Params) {
		var names []string
		for _, param := range k.Params {
			names = append(names, param.Name)
		}
		return mistakeAt(d.arguments[len(names)].line, "this header is one too many for %s(%s)", k.Name, strings.Join(names, ", "))
	}
	global, local := uint64(0), k.LocalSize
	if local > on.LocalMemory {
		return mistakeAt(d.kernel.line, "kernel '%s' needs %d bytes of local memory, and the device has %d", k.Name, local, on.LocalMemory)
	}
	for i, a := range d.arguments {
		if err := a.check(k.Params[i], on); err != nil {
			return err
		}
		if k.Params[i].Kind == ir.LocalParam {
			local += a.size
		} else {
			global += a.size
		}
		switch {
		case local > on.LocalMemory:
			return mistakeAt(a.line, "this brings local memory to %d bytes, and the device has %d", local, on.LocalMemory)
		case global > on.GlobalMemory:
			return mistakeAt(a.line, "this brings the buffers to %d bytes, and the device has %d", global, on.GlobalMemory)
		}
	}
	return nil
}
