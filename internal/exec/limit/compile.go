package limit

import (
	"errors"
	"slices"
	"sort"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
)

// Compile compiles a unit for a device. If that fails only because the device lacks something, the breach names it.
func Compile(d *device.Device, input openclc.Input) (openclc.Output, *Breach, error) {
	output, err := openclc.Compile(input.For(d))
	if d.Chosen == "" || !errors.Is(err, openclc.ErrSource) && !errors.Is(err, openclc.ErrOptions) {
		return output, nil, err
	}
	// Clang's message often names no feature, as with an undeclared function. So give the device more and more
	// features, and find by bisection the first one with which the build succeeds.
	steps := improvements(*d)
	builds := func(i int) bool {
		_, err := openclc.Compile(input.For(&steps[i].device))
		return err == nil
	}
	if len(steps) == 0 || !builds(len(steps)-1) {
		return output, nil, err
	}
	needed := steps[sort.Search(len(steps)-1, builds)].gain
	return output, breach(d, Language, "the program needs %s, which the %s lacks", needed, d.Name), err
}

// A step is a device that has one version, feature or extension more than the step before it. gain names that.
type step struct {
	device device.Device
	gain   string
}

// improvements leads from a device to one that has all that clinic implements.
func improvements(d device.Device) (steps []step) {
	utmost := device.MostCapable()
	for _, version := range []string{"1.1", "1.2", "2.0", "3.0"} {
		if d.OpenCL < version {
			d.OpenCL = version
			steps = append(steps, step{d, "OpenCL C " + version})
		}
	}
	// An extension may depend on a feature, and a feature only on one before it.
	for _, name := range slices.Concat(utmost.Features, utmost.Extensions) {
		better := d.With(name)
		if !d.Has(name) && better.Has(name) {
			d = better
			steps = append(steps, step{d, name})
		}
	}
	return steps
}
