package host

import (
	"errors"
	"slices"
	"time"

	"clinic/internal/dev/bench/workload"
	"clinic/internal/opencl/binding"
)

// Time returns the median time of one launch of a case, by the clock of a device whose queue is timed.
func Time(device *binding.Device, c workload.Case) (_ time.Duration, err error) {
	const warmUps, runs = 3, 9
	h := &Host{device: device}
	defer func() { err = errors.Join(err, h.Close()) }()
	if err := h.Prepare(c.Source, c.Kernel, c.Launch()); err != nil {
		return 0, err
	}
	grid := h.launch.Grid()
	times := make([]time.Duration, warmUps+runs)
	for i := range times {
		if times[i], err = device.Run(h.kernel, &grid); err != nil {
			return 0, err
		}
	}
	slices.Sort(times[warmUps:])
	return times[warmUps+runs/2], nil
}
