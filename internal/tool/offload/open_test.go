package offload

import (
	"testing"

	"clinic/internal/core/device"
)

func TestLimitsOverrideThoseOfTheDriver(t *testing.T) {
	facts := &device.DriverInfo{
		ComputeUnits: 7, GlobalSize: 2 << 30, MaxAllocation: 1 << 30, LocalSize: 32 << 10, MaxGroupSize: 128,
	}
	d, err := DeviceLike(facts, []string{"max_group_size=256"})
	if err != nil {
		t.Fatal(err)
	}
	if d.ComputeUnits != 7 || d.LocalMemory != 32<<10 || d.MaxGroupSize != 256 {
		t.Errorf("the device has %d units, %d bytes of local memory and groups of %d",
			d.ComputeUnits, d.LocalMemory, d.MaxGroupSize)
	}
}
