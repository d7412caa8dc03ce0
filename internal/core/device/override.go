package device

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Override changes limits of the device. Each setting is KEY=NUMBER, with the key of a preset's file.
func (d *Device) Override(settings []string) error {
	for _, setting := range settings {
		key, text, _ := strings.Cut(setting, "=")
		n, err := strconv.ParseUint(text, 10, 64)
		switch key {
		case "compute_units":
			d.ComputeUnits = uint32(min(n, math.MaxUint32))
		case "global_memory":
			d.GlobalMemory = n
			d.MaxAllocation = min(d.MaxAllocation, n)
		case "local_memory":
			d.LocalMemory = n
		case "max_constant_buffer":
			d.MaxConstantBuffer = n
		case "max_group_size":
			d.MaxGroupSize = n
			d.MaxGroupShape = [3]uint64{n, n, n}
		default:
			return fmt.Errorf("--limit %s: choose one of compute_units, global_memory, local_memory, "+
				"max_constant_buffer and max_group_size", setting)
		}
		if err != nil {
			return fmt.Errorf("--limit %s: give a whole number after the =", setting)
		}
		if err := d.validate(); err != nil {
			return fmt.Errorf("--limit %s: %w", setting, err)
		}
	}
	return nil
}
