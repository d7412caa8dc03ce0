// Package host runs a workload's launch on the platform that the ICD loader offers.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"clinic/internal/dev/bench/workload"
	"clinic/internal/opencl/binding"
)

// A Host has the first device of the first platform.
type Host struct {
	Device string // its name

	device  *binding.Device
	kernel  binding.Kernel
	buffers []binding.Memory
	launch  workload.Launch
	objects []binding.Object // in order of creation
}

// keep notes a new object, which Close will release.
func (h *Host) keep(object binding.Object, err error) error {
	if err == nil {
		h.objects = append(h.objects, object)
	}
	return err
}

// Open finds the device. The caller must call Close, even after an error.
func (h *Host) Open() (err error) {
	if h.device, err = binding.Open(false); err == nil {
		h.Device = h.device.Facts().Name
	}
	return h.keep(h.device, err)
}

// Close releases all that the host has created.
func (h *Host) Close() (err error) {
	for _, object := range slices.Backward(h.objects) {
		err = errors.Join(err, object.Release())
	}
	return err
}

// Prepare builds a kernel and gives it its arguments. It may be called once.
func (h *Host) Prepare(source, kernel string, launch workload.Launch) error {
	h.launch = launch
	program, log, err := h.device.Build(source, "")
	if err := h.keep(program, err); err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	h.kernel, err = program.Kernel(kernel)
	if err := h.keep(h.kernel, err); err != nil {
		return err
	}
	for i, arg := range launch.Args {
		if err := h.setArg(i, arg); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

func (h *Host) setArg(index int, arg workload.Arg) error {
	switch arg.Kind {
	case workload.Local:
		return h.kernel.SetLocal(index, uint64(arg.Size))
	case workload.Value:
		return h.kernel.SetValue(index, arg.Data)
	}
	buffer, err := h.device.NewBuffer(0, uint64(arg.Size), arg.Data)
	if err := h.keep(buffer, err); err != nil {
		return err
	}
	h.buffers = append(h.buffers, buffer)
	return h.kernel.SetMemory(index, buffer)
}

// Run enqueues the launch as often as it says, and waits for the end.
func (h *Host) Run() (err error) {
	grid := h.launch.Grid()
	for i := 0; i < h.launch.Times && err == nil; i++ {
		err = h.device.Enqueue(h.kernel, &grid)
	}
	return cmp.Or(err, h.device.Finish())
}

// Output reads the buffer that holds the result.
func (h *Host) Output() ([]byte, error) {
	data := make([]byte, h.launch.Args[0].Size)
	return data, h.device.Read(h.buffers[0], 0, data)
}
