package forms

import (
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// Near reports whether two floating-point numbers of a size in bytes, given as bits, count as the same result.
// The first is that of the first form. Where there is no such function, numbers are compared by their bits.
type Near func(size, first, second uint64) bool

// channelSize returns the size of each channel of an image of floating-point numbers, and 0 for any other argument.
func channelSize(param *ir.Param, value []byte, bytes uint64) uint64 {
	if param.Kind != ir.ImageParam {
		return 0
	}
	kind, _ := image.ParseKind(param.ImageType)
	layout, err := image.DecodeDescription(value, kind, bytes)
	if err != nil || layout.Channel().Class != image.Real { // the launch itself refuses a bad description
		return 0
	}
	return layout.Channel().Size
}

// floatAt returns the floating-point number that holds a byte. Its size is 0 if the byte belongs to something else.
func (r *region) floatAt(offset uint64) (start, size uint64) {
	if r.channelSize > 0 {
		return offset - offset%r.channelSize, r.channelSize
	}
	typed := r.object
	if typed == nil { // this form has stored nothing here
		typed = r.peer.object
	}
	if typed == nil {
		return 0, 0
	}
	for part, within := range typed.Type.Enclosing(offset) {
		switch part.Kind {
		case ir.UnionData: // nothing says which member it holds
			return 0, 0
		case ir.FloatData:
			return offset - within, part.Size
		}
	}
	return 0, 0
}

// finalBits returns the number that a form has left in some bytes, if they are all inside the region and written.
func (r *region) finalBits(start, size uint64) (bits uint64, ok bool) {
	bits, ok = ir.IntType(8*uint(size)).Decode(r.final, start)
	for offset := start; ok && offset < start+size; offset++ {
		ok = r.state(offset) != unwritten
	}
	return bits, ok
}

// endsNear reports whether a byte belongs to a floating-point number whose final values in the two forms are near each
// other. The region is that of the first form.
func (near Near) endsNear(r *region, offset uint64) bool {
	if near == nil {
		return false
	}
	start, size := r.floatAt(offset)
	if size == 0 {
		return false
	}
	first, firstOK := r.finalBits(start, size)
	second, secondOK := r.peer.finalBits(start, size)
	return firstOK && secondOK && near(size, first, second)
}

// storesNear reports whether a store of one form leaves a number near that of any of the other form's stores.
func (near Near) storesNear(form int, s *store, others []*store) bool {
	if near == nil || s.OutOfBounds {
		return false
	}
	if start, size := s.region.floatAt(s.Offset); start != s.Offset || size != s.Size {
		return false
	}
	return slices.ContainsFunc(others, func(t *store) bool {
		var left [2]uint64
		left[form] = s.Left
		left[1-form] = t.Left
		return t.Offset == s.Offset && t.Size == s.Size && near(s.Size, left[0], left[1])
	})
}
