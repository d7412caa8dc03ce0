// Package offload is --on: it runs kernels, with their bounds check, on a vendor's device.
//
// Package clsource prints them, and package foreign holds the driver. A process runs one command at a time,
// so only what a release or the collector can reach needs a lock.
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
	"clinic/internal/exec/kernel"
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
	patience foreign.Patience // of the last launch
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	if env.Options.On == "" {
		return nil, nil
	}
	driver, err := foreign.Open(foreign.Config{Name: env.Options.On})
	if err != nil {
		return nil, fmt.Errorf("--on: %w", err)
	}
	return newTool(env, driver), nil
}

// newTool returns the tool for a driver, which it closes in the end. Unless the user chose a device, the
// host is shown the real one's limits.
func newTool(env *job.Environment, driver *foreign.Driver) *tool {
	facts := &driver.Facts
	if env.Device.Chosen == "" {
		adoptLimits(&env.Device, facts)
	}
	has := func(extension string) bool { return slices.Contains(strings.Fields(facts.Extensions), extension) }
	return &tool{Environment: env, driver: driver, dialect: clsource.Dialect{
		Doubles:     has("cl_khr_fp64"),
		LongAtomics: has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
		CPU:         !facts.GPU,
		PTX:         has("cl_nv_compiler_options"),
	}}
}

func adoptLimits(d *device.Device, facts *device.Facts) {
	d.ComputeUnits, d.GlobalMemory = uint32(facts.ComputeUnits), facts.GlobalSize
	d.MaxAllocation = facts.MaxAllocation / clsource.Padding * clsource.Padding
	d.LocalMemory, d.MaxGroupSize = min(d.LocalMemory, facts.LocalSize), min(d.MaxGroupSize, facts.MaxGroupSize)
	for i, size := range d.MaxGroupShape {
		d.MaxGroupShape[i] = min(size, cmp.Or(facts.MaxGroupShape[i], size))
	}
}

// announce says where kernels run, and which checks they lack there.
func (t *tool) announce() {
	message := "kernels run on " + t.driver.Facts.Name
	if off := t.Options.Checks &^ (kernel.ForeignChecks | options.API); off != 0 {
		message += ", where these checks are off inside them: " + strings.ReplaceAll(off.String(), ",", ", ")
	}
	t.Reporter.Note(message)
}

// Close implements job.Tool.
func (t *tool) Close() { t.driver.Close() }
