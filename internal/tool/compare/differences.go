package compare

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A region is memory whose values have one name and one type. It is either the memory of a parameter, or the parent of
// a sub-buffer, for the bytes that no parameter covers.
type region struct {
	*binding
	typ              *ir.DataType // of its elements; may be nil
	parent           bool
	expected, actual []byte // its contents after the launch on clinic, and on the driver
}

// in returns the region's bytes within its block.
func (r *region) in(block []byte) []byte { return r.object.of(block)[r.Start:r.End] }

// scalarAt is scalarIn for the region's type. A scalar that the end of the region cuts short is taken as single bytes.
func (r *region) scalarAt(offset uint64) (scalar, bool) {
	s, exists := scalarIn(r.typ, offset)
	if s.offset+s.Size > uint64(len(r.actual)) {
		s = scalar{plainByte, offset}
	}
	return s, exists
}

func (r *region) String() string {
	switch {
	case r.parent:
		return fmt.Sprintf("the parent of sub-buffer '%s'", r.Name)
	case r.Kind == ir.ImageParam:
		return fmt.Sprintf("image '%s'", r.Name)
	}
	return fmt.Sprintf("'%s'", r.Name)
}

func (r *region) describe(s scalar) finding.Difference {
	d := finding.Difference{Type: s.Name, Expected: s.text(r.expected), Actual: s.text(r.actual)}
	switch {
	case r.object.kind != 0:
		d.Element = r.Name + r.object.pixelPath(s)
	case r.parent:
		d.Element = "its parent" + pathIn(nil, s.offset)
	default:
		d.Element = r.Name + pathIn(r.typ, s.offset)
	}
	return d
}

// pixelPath gives the place of a scalar in an image, such as "(3, 1), channel 2".
func (o *object) pixelPath(s scalar) string {
	steps := []uint64{o.layout.Format.Size(), o.layout.Pitch[0], o.layout.Pitch[1]}[:o.kind.Dimensions()]
	if o.kind.IsArray() {
		steps = append(steps, o.layout.Pitch[len(steps)-1])
	}
	coordinates := make([]string, len(steps))
	rest := s.offset
	for i, step := range slices.Backward(steps) {
		coordinates[i] = fmt.Sprint(rest / max(step, 1))
		rest %= max(step, 1)
	}
	return fmt.Sprintf("(%s), channel %d", strings.Join(coordinates, ", "), rest/s.Size)
}

// A difference is a set of scalars in one region that have other values on the driver than on clinic.
type difference struct {
	*region
	offsets []uint64 // of the scalars within the region, in increasing order
}

type differences []difference

// findDifferences compares the objects after both launches. It ignores the bits that clinic knows to be uninitialised,
// padding and pointers.
func (c *comparison) findDifferences() (found differences) {
	allocations := c.inputs.Allocations()
	for _, o := range c.objects {
		contents := allocations[o.block].Contents()
		expected := o.of(contents.Bytes)
		if bytes.Equal(expected, o.actual) {
			continue
		}
		candidates := c.regionsOf(o, expected)
		for at := uint64(0); at < uint64(len(expected)); at++ {
			if (expected[at]^o.actual[at])&contents.Written(o.Start+at) == 0 {
				continue
			}
			d := &candidates[slices.IndexFunc(candidates, func(d difference) bool { return d.Start <= at && at < d.End })]
			if s, exists := d.scalarAt(at - d.Start); exists {
				d.offsets = append(d.offsets, s.offset)
				at = d.Start + s.offset + s.Size - 1 // the rest of this scalar needs no look
			}
		}
		found = append(found, candidates...)
	}
	return slices.DeleteFunc(found, func(d difference) bool { return len(d.offsets) == 0 })
}

// regionsOf returns an empty difference for each region of an object. A byte belongs to the first region that holds it,
// so the parameters that the kernel writes come first, and the whole object comes last.
func (c *comparison) regionsOf(o *object, expected []byte) (regions differences) {
	add := func(r *region) {
		r.expected = expected[r.Start:r.End]
		r.actual = o.actual[r.Start:r.End]
		regions = append(regions, difference{region: r})
	}
	for _, written := range []bool{true, false} {
		for _, b := range c.bindings {
			if b.object == o && b.written == written {
				add(&region{binding: b, typ: b.elementType()})
			}
		}
	}
	whole := &binding{Param: regions[0].Param, object: o, Range: memory.Range{End: uint64(len(expected))}}
	add(&region{binding: whole, parent: true})
	return regions
}

func (b *binding) elementType() *ir.DataType {
	if b.Kind == ir.ImageParam {
		return channelType(b.object.layout.Channel())
	}
	return b.Type
}

// take removes the scalars that pass a test, and returns them.
func (all *differences) take(test func(*region, scalar) bool) (taken differences) {
	var left differences
	for _, d := range *all {
		var passed []uint64
		d.offsets = slices.DeleteFunc(d.offsets, func(offset uint64) bool {
			s, _ := d.scalarAt(offset)
			if !test(d.region, s) {
				return false
			}
			passed = append(passed, offset)
			return true
		})
		if len(passed) > 0 {
			taken = append(taken, difference{d.region, passed})
		}
		if len(d.offsets) > 0 {
			left = append(left, d)
		}
	}
	*all = left
	return taken
}

// takeRegions is take for a test that holds for all of a region or for none.
func (all *differences) takeRegions(test func(*region) bool) differences {
	return all.take(func(r *region, _ scalar) bool { return test(r) })
}

// merge adds more differences, which must have no scalar in common with these.
func (all *differences) merge(more differences) {
	for _, d := range more {
		if i := slices.IndexFunc(*all, func(known difference) bool { return known.region == d.region }); i >= 0 {
			(*all)[i].offsets = append((*all)[i].offsets, d.offsets...)
			slices.Sort((*all)[i].offsets)
		} else {
			*all = append(*all, d)
		}
	}
}

// alwaysAllowed reports whether OpenCL leaves a difference open, whatever the kernel does:
// the bits of a NaN, and the rounding of what is written to an image.
func alwaysAllowed(r *region, s scalar) bool {
	expected, actual := s.number(r.expected), s.number(r.actual)
	if math.IsNaN(expected) && math.IsNaN(actual) {
		return true
	}
	if r.Kind != ir.ImageParam || !r.written {
		return false
	}
	switch channel := r.object.layout.Channel(); channel.Class {
	case image.SignedNormalised, image.UnsignedNormalised:
		return math.Abs(actual-expected) <= 1
	case image.Real:
		denormal := math.Ilogb(expected) < precisions[s.Size].leastExponent
		return denormal && actual == 0 || channel.Size == 2 && math.Abs(actual-expected) <= s.ulp(expected)
	}
	return false
}
