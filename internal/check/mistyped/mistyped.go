// Package mistyped finds arguments whose bits are plainly of another type than their parameter's, such as the int 2 for
// a float, or an array of doubles for a pointer to floats. It adds nothing to a kernel.
//
// Any bits are a valid number, so this is a judgement, and it errs towards silence. The bits must be very unlikely as
// the declared type and ordinary as another (suspicions.go). The kernel must also use them as the declared type, and
// not merely move them or reinterpret them (uses.go).
package mistyped

import (
	"encoding/binary"
	"fmt"
	"math"

	"clinic/internal/compiler/ir"
)

// A Number is a scalar type of 4 or 8 bytes. The zero value stands for any other type.
type Number struct {
	kind ir.DataKind
	size uint8
}

var (
	int32s   = Number{ir.SignedData, 4}
	int64s   = Number{ir.SignedData, 8}
	uint32s  = Number{ir.UnsignedData, 4}
	uint64s  = Number{ir.UnsignedData, 8}
	float32s = Number{ir.FloatData, 4}
	float64s = Number{ir.FloatData, 8}
)

// NumberOf returns the type of a parameter, or of what it points to. For a vector that is the type of its components.
func NumberOf(param *ir.Param) Number {
	t := param.Type
	if t != nil && t.Kind == ir.VectorData {
		t = t.Element
	}
	if t == nil || t.Size != 4 && t.Size != 8 {
		return Number{}
	}
	if t.Kind != ir.SignedData && t.Kind != ir.UnsignedData && t.Kind != ir.FloatData {
		return Number{}
	}
	return Number{t.Kind, uint8(t.Size)}
}

// at returns the bits of an element of an array.
func (n Number) at(bytes []byte, index int) uint64 {
	if n.size == 4 {
		return uint64(binary.LittleEndian.Uint32(bytes[4*index:]))
	}
	return binary.LittleEndian.Uint64(bytes[8*index:])
}

func (n Number) signed(bits uint64) int64 {
	if n.size == 4 {
		return int64(int32(bits))
	}
	return int64(bits)
}

func (n Number) float(bits uint64) float64 {
	if n.size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (n Number) format(bits uint64) string {
	switch n.kind {
	case ir.FloatData:
		return fmt.Sprintf("%.6g", n.float(bits))
	case ir.SignedData:
		return fmt.Sprint(n.signed(bits))
	}
	return fmt.Sprint(bits)
}

func (n Number) String() string {
	if n.kind == ir.FloatData {
		return fmt.Sprintf("%d-bit floating-point data", 8*n.size)
	}
	return fmt.Sprintf("%d-bit integer data", 8*n.size)
}

// A Mistake describes bits of the wrong type.
type Mistake struct {
	Type        Number // that they seem to have
	Meant, Read string // one of the values, as that type and as the declared one
}

// A Kernel gives its code, in object form.
type Kernel interface{ Function() *ir.Function }

// A Judge judges the arguments of one program's kernels. It finds at most one mistake for each parameter.
// The zero value is ready for use.
type Judge struct {
	settled map[*ir.Param]bool // the parameters that need no further look
}

func (j *Judge) settle(param *ir.Param) {
	if j.settled == nil {
		j.settled = map[*ir.Param]bool{}
	}
	j.settled[param] = true
}

// Value judges an argument that is passed by value. It returns nil unless it finds a mistake.
func (j *Judge) Value(k Kernel, param *ir.Param, bytes []byte) *Mistake {
	declared := NumberOf(param)
	if declared == (Number{}) || uint64(len(bytes)) != param.Type.Size {
		return nil
	}
	if param.Type.Kind == ir.VectorData {
		bytes = bytes[:param.Type.Count*uint64(declared.size)] // without the padding of a 3-vector
	}
	s := &integerForFloat
	if declared.kind != ir.FloatData {
		s = &roundFloatForInteger
	}
	first := declared.at(bytes, 0)
	isLarge := declared.kind != ir.FloatData && !isSmall(declared.signed(first), 1<<24)
	if first != 0 && !isLarge && s.weigh(declared, first) == against || j.settled[param] {
		return nil
	}
	mistake := s.examine(declared, bytes, 1)
	if mistake != nil || isLarge {
		// A parameter that takes large integers, such as seeds, will sooner or later get one that looks like a float.
		j.settle(param)
	}
	if mistake == nil {
		return nil
	}
	// An unsigned parameter that is only stored may be the pattern with which the kernel fills memory of any type.
	if use := useOf(k.Function(), param); use == computed || use == stored && declared.kind != ir.UnsignedData {
		return mistake
	}
	return nil
}

// leastEvidence is how many of a buffer's elements must speak for a suspicion.
const leastEvidence = 3

// Buffer judges the contents of a buffer, which may be empty, for a launch of so many work-items. It returns nil unless
// it finds a mistake. For ordinary data it reads only the first few elements.
func (j *Judge) Buffer(k Kernel, param *ir.Param, bytes []byte, items uint64) *Mistake {
	if len(bytes) == 0 || j.settled[param] {
		return nil
	}
	declared := NumberOf(param)
	// Elements that are twice as wide as declared might be pairs instead. That is unlikely for a pointer to scalars, in
	// a launch that has fewer work-items than the buffer has elements.
	mayBeWider := param.Type.Kind != ir.VectorData && uint64(len(bytes)) > items*uint64(declared.size)
	for _, s := range suspicionsOfBuffers[declared] {
		if s.size > declared.size && !mayBeWider {
			continue
		}
		if mistake := s.examine(declared, bytes, leastEvidence); mistake != nil {
			j.settle(param)
			if useOf(k.Function(), param) != computed {
				return nil
			}
			return mistake
		}
	}
	return nil
}
