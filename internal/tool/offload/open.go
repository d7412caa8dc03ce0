// Package offload implements --on: it runs kernels, with their bounds check, on a vendor's device.
//
// A launch is checked and bound as it would be for the CPU. Package clsource then prints the kernel as OpenCL C, and
// the vendor's driver, which package foreign holds, builds and runs that (variant.go, launch.go). The kernel cannot
// call the host from there, so it sums up its findings in a buffer, the log, which is read when it ends.
//
// Buffers stay on the device until the host needs their bytes (replica.go), and launches are queued without waiting
// where that is safe (queue.go). A failure of the driver becomes a finding (explain.go).
//
// A process runs one command at a time, so only what a release or the garbage collector can reach needs a lock.
package offload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"clinic/internal/core/device"
	"clinic/internal/core/options"
	"clinic/internal/exec/clsource"
	"clinic/internal/exec/job"
	"clinic/internal/exec/pipeline"
	"clinic/internal/opencl/foreign"
)

// A tool runs each job on the device, and none on the CPU.
type tool struct {
	*job.Environment
	driver  *foreign.Driver
	dialect clsource.Dialect

	announced sync.Once
	templates sync.Map // from a weak pointer to a checked kernel, to its *template

	// queued has the kernels of the launches that the device may still be running.
	queued   []string
	patience foreign.Patience // what ends a wait for them; it is that of the last launch
}

// OpenDriver starts the driver that --on names.
func OpenDriver(name string) (*foreign.Driver, error) {
	driver, err := foreign.Open(foreign.Config{Name: name})
	if err != nil {
		return nil, fmt.Errorf("--on: %w", err)
	}
	return driver, nil
}

// New returns the tool that runs jobs on a driver. Closing the tool closes the driver.
func New(env *job.Environment, driver *foreign.Driver) job.Tool { return newTool(env, driver) }

func newTool(env *job.Environment, driver *foreign.Driver) *tool {
	facts := &driver.Facts
	has := func(extension string) bool { return slices.Contains(strings.Fields(facts.Extensions), extension) }
	return &tool{Environment: env, driver: driver, dialect: clsource.Dialect{
		Doubles:     has("cl_khr_fp64"),
		LongAtomics: has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
		CPU:         !facts.GPU,
		PTX:         has("cl_nv_compiler_options"),
	}}
}

// DeviceLike returns the device that a host is shown if the user has not chosen one: the default device, with the
// limits of the real one. The overrides are those of --limit, and have the last word.
func DeviceLike(facts *device.DriverInfo, overrides []string) (device.Device, error) {
	d := device.Default()
	d.ComputeUnits = uint32(facts.ComputeUnits)
	d.GlobalMemory = facts.GlobalSize
	d.MaxAllocation = facts.MaxAllocation / clsource.Padding * clsource.Padding
	d.LocalMemory = min(d.LocalMemory, facts.LocalSize)
	d.MaxGroupSize = min(d.MaxGroupSize, facts.MaxGroupSize)
	for i, size := range d.MaxGroupShape {
		d.MaxGroupShape[i] = min(size, cmp.Or(facts.MaxGroupShape[i], size))
	}
	err := d.Override(overrides)
	return d, err
}

// announce says where kernels run, and which checks they lack there.
func (t *tool) announce() {
	message := "kernels run on " + t.driver.Facts.Name
	if off := t.Options.Checks &^ (pipeline.ForeignChecks | options.API); off != 0 {
		message += ", where these checks are off inside them: " + strings.ReplaceAll(off.String(), ",", ", ")
	}
	t.Reporter.Note(message)
}

// Close implements job.Tool.
func (t *tool) Close() { t.driver.Close() }
