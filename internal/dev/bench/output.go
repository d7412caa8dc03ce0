package bench

import (
	"encoding/binary"
	"fmt"
	"math"
)

// An output is the contents of the buffer that holds a result.
type output struct {
	Bytes []byte
	Float int // see workload.Arg
}

// Platforms may round differently, so floating-point results need only be close.
const (
	relativeTolerance = 1e-3
	absoluteTolerance = 1e-4 // of the largest element
)

// compare names the first element that is not as wanted. Both outputs are of the same launch.
func (o output) compare(want output) error {
	if want.Float == 0 {
		for i, b := range want.Bytes {
			if o.Bytes[i] != b {
				return fmt.Errorf("byte %d is %d, not %d", i, o.Bytes[i], b)
			}
		}
		return nil
	}
	count := len(want.Bytes) / want.Float
	largest := 0.0
	for i := range count {
		largest = max(largest, math.Abs(want.element(i)))
	}
	for i := range count {
		got, wanted := o.element(i), want.element(i)
		tolerance := relativeTolerance*math.Abs(wanted) + absoluteTolerance*largest
		if excess := math.Abs(got-wanted) - tolerance; excess > 0 || math.IsNaN(excess) {
			return fmt.Errorf("element %d is %g, not %g", i, got, wanted)
		}
	}
	return nil
}

func (o output) element(i int) float64 {
	if o.Float == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(o.Bytes[4*i:])))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(o.Bytes[8*i:]))
}
