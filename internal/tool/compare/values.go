package compare

import (
	"fmt"
	"math"
	"strconv"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
)

// A scalar is a number in memory, of a type that is a boolean, an integer or floating-point.
type scalar struct {
	*ir.DataType
	offset uint64
}

var plainByte = &ir.DataType{Kind: ir.UnsignedData, Name: "uchar", Size: 1}

// scalarIn returns the scalar that holds a byte in an array of t. Where the type does not say, the byte counts as a
// scalar of its own. There is no scalar in padding. There is none in a pointer either, because addresses always differ.
func scalarIn(t *ir.DataType, offset uint64) (s scalar, exists bool) {
	s = scalar{plainByte, offset}
	if t.IsPadding(offset) {
		return s, false
	}
	for part, within := range t.Enclosing(offset) {
		switch part.Kind {
		case ir.BoolData, ir.SignedData, ir.UnsignedData, ir.FloatData:
			return scalar{part, offset - within}, true
		case ir.UnionData: // nothing says which member it holds
			return s, true
		case ir.PointerData:
			return s, false
		}
	}
	return s, true
}

// pathIn returns the subscripts and members that lead to a byte in an array of t, such as "[3].position.x".
func pathIn(t *ir.DataType, offset uint64) string {
	if t == nil || t.Size == 0 {
		return fmt.Sprintf(", byte %d", offset)
	}
	path := fmt.Sprintf("[%d]", offset/t.Size)
	for part, within := range t.Enclosing(offset) {
		switch {
		case part.Kind == ir.UnionData:
			return fmt.Sprintf("%s, byte %d", path, within)
		case part.Kind == ir.StructData && part.MemberAt(within).Name != "":
			path += "." + part.MemberAt(within).Name
		case part.Kind == ir.ArrayData:
			path += fmt.Sprintf("[%d]", within/part.Element.Size)
		case part.Kind == ir.VectorData && part.Count <= 4:
			path += "." + string("xyzw"[within/part.Element.Size])
		case part.Kind == ir.VectorData:
			path += fmt.Sprintf(".s%x", within/part.Element.Size)
		}
	}
	return path
}

// channelType returns the type in which an image stores each channel.
func channelType(channel image.Channel) *ir.DataType {
	name := map[uint64]string{1: "char", 2: "short", 4: "int"}[channel.Size]
	t := &ir.DataType{Kind: ir.UnsignedData, Size: channel.Size, Name: name}
	switch channel.Class {
	case image.Real:
		t.Kind = ir.FloatData
		t.Name = map[uint64]string{2: "half", 4: "float"}[channel.Size]
	case image.SignedInteger, image.SignedNormalised:
		t.Kind = ir.SignedData
	default:
		t.Name = "u" + t.Name
	}
	return t
}

func (s scalar) integer() ir.Type { return ir.IntType(8 * uint(s.Size)) }

func (s scalar) bits(memory []byte) uint64 {
	bits, _ := s.integer().Decode(memory, s.offset)
	return bits
}

// number returns the value, which is exact unless it is an integer of more than 53 bits.
func (s scalar) number(memory []byte) float64 {
	switch bits := s.bits(memory); {
	case s.Kind == ir.SignedData:
		return float64(s.integer().Signed(bits))
	case s.Kind != ir.FloatData:
		return float64(bits)
	default:
		return s.integer().Float(bits)
	}
}

func (s scalar) text(memory []byte) string {
	switch s.Kind {
	case ir.FloatData:
		return s.integer().FormatFloat(s.bits(memory))
	case ir.SignedData:
		return strconv.FormatInt(s.integer().Signed(s.bits(memory)), 10)
	default:
		return strconv.FormatUint(s.bits(memory), 10)
	}
}

// precisions gives, by size, the bits after the point and the least exponent of the floating-point types.
var precisions = [...]struct{ bits, leastExponent int }{2: {10, -14}, 4: {23, -126}, 8: {52, -1022}}

// ulp returns the unit in the last place of a floating-point number of the scalar's type.
func (s scalar) ulp(x float64) float64 {
	p := precisions[s.Size]
	return math.Ldexp(1, max(math.Ilogb(x), p.leastExponent)-p.bits)
}

func isFinite(x float64) bool { return math.Abs(x) < math.Inf(1) }

// within reports whether two floating-point numbers meet one of a tolerance's bounds.
func (s scalar) within(expected, actual float64, t options.Tolerance) bool {
	if !isFinite(expected) {
		return false
	}
	return math.Abs(actual-expected) <= max(t.ULPs*s.ulp(expected), t.Relative*math.Abs(expected), t.Absolute)
}

// Nearness returns a test of whether two floating-point numbers, given by their size and bits, meet a tolerance.
// As with a driver, the bits of a NaN do not count. It returns nil for a tolerance that states no bounds.
func Nearness(t options.Tolerance) func(size, expected, actual uint64) bool {
	if t == (options.Tolerance{Auto: true}) {
		return nil
	}
	return func(size, expected, actual uint64) bool {
		s := scalar{DataType: &ir.DataType{Kind: ir.FloatData, Size: size}}
		x, y := s.integer().Float(expected), s.integer().Float(actual)
		return math.IsNaN(x) && math.IsNaN(y) || s.within(x, y, t)
	}
}
