package mistyped

import (
	"encoding/binary"
	"math"
	"testing"
)

func TestInfinitiesAreNoIntegers(t *testing.T) {
	var infinities, integers []byte
	for i := range uint32(8) {
		infinities = binary.LittleEndian.AppendUint64(infinities, math.Float64bits(math.Inf(-1)))
		integers = binary.LittleEndian.AppendUint32(integers, 1000+i)
	}
	if mistake := intsForDoubles.examine(float64s, infinities, leastEvidence); mistake != nil {
		t.Errorf("infinities are taken for %v", mistake)
	}
	if intsForDoubles.examine(float64s, integers, leastEvidence) == nil {
		t.Error("integers pass for doubles")
	}
}
