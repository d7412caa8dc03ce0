package compare

import (
	"math"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
)

func TestScalarsAreFoundAndNamedByType(t *testing.T) {
	const source = `typedef struct { char tag; float3 at; short list[2]; union { int i; float f; } either; } Item;
		kernel void k(global Item *items, global int8 *wide) {}`
	params := compareLaunch(t, source, "<size=48 uchar fill=0> <size=32 fill=0>").job.Kernel.Params
	item, wide := params[0].Type, params[1].Type
	for _, c := range []struct {
		typ           *ir.DataType
		offset, start uint64
		path          string // empty if there is no scalar
	}{
		{item, 0, 0, "[0].tag"},
		{item, 1, 0, ""},
		{item, 22, 20, "[0].at.y"},
		{item, 28, 0, ""}, // the fourth lane
		{item, 48 + 35, 48 + 34, "[1].list[1]"},
		{item, 38, 38, "[0].either, byte 2"},
		{wide, 32 + 29, 32 + 28, "[1].s7"},
		{nil, 5, 5, ", byte 5"},
	} {
		s, exists := scalarIn(c.typ, c.offset)
		if exists != (c.path != "") {
			t.Errorf("byte %d has a scalar: %v", c.offset, exists)
		}
		if !exists {
			continue
		}
		if path := pathIn(c.typ, s.offset); s.offset != c.start || path != c.path {
			t.Errorf("byte %d is in %s at %d, and should be in %s at %d", c.offset, path, s.offset, c.path, c.start)
		}
	}
}

func TestTolerances(t *testing.T) {
	bits := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	const infinity, nan = 0x7f800000, 0x7fc00000
	for _, c := range []struct {
		name                   string
		tolerance              options.Tolerance
		size, expected, actual uint64
		near                   bool
	}{
		{"at the ULP bound", options.Tolerance{ULPs: 2}, 4, bits(3), bits(3) + 2, true},
		{"past the ULP bound", options.Tolerance{ULPs: 2}, 4, bits(3), bits(3) + 3, false},
		{"denormals", options.Tolerance{ULPs: 1}, 4, 0, 1, true},
		{"denormals apart", options.Tolerance{ULPs: 1}, 4, 0, 2, false},
		{"halves", options.Tolerance{ULPs: 1}, 2, 0x3c00, 0x3c01, true},
		{"doubles", options.Tolerance{ULPs: 1}, 8, math.Float64bits(1), math.Float64bits(1) + 2, false},
		{"relative", options.Tolerance{Relative: 0.1}, 4, bits(-100), bits(-109), true},
		{"relative to the expected value", options.Tolerance{Relative: 0.1}, 4, bits(100), bits(111), false},
		{"any one bound", options.Tolerance{Relative: 0.1, Absolute: 1}, 4, bits(0), bits(1), true},
		{"two NaNs", options.Tolerance{}, 4, nan, nan + 1, true},
		{"one NaN", options.Tolerance{Absolute: 1e30}, 4, bits(1), nan, false},
		{"infinity", options.Tolerance{Relative: 1}, 4, infinity, bits(1), false},
	} {
		if got := Nearness(c.tolerance)(c.size, c.expected, c.actual); got != c.near {
			t.Errorf("%s: near is %v", c.name, got)
		}
	}
	if Nearness(options.Tolerance{Auto: true}) != nil {
		t.Error("'auto' alone allows a difference")
	}
}
