package compare

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/compare/trace"
)

// trace runs the launch again, and calls visit for each store to a scalar that differs. That scalar is at
// all[d].offsets[i].
func (c *comparison) trace(all differences, visit func(store trace.Store, d, i int)) error {
	bindings := make([]*binding, len(c.job.Kernel.Params))
	for _, b := range c.bindings {
		bindings[b.Index] = b
	}
	return c.replay(func(r *capture.Replay) error {
		return trace.Run(c.job.Kernel, &r.Launch, func(store trace.Store) {
			if store.OutOfBounds || !store.Object.IsBuffer() || bindings[store.Object.Param.Index] == nil {
				return
			}
			b := bindings[store.Object.Param.Index]
			for d, differing := range all {
				if differing.object == b.object && store.Offset >= b.omitted {
					start := b.Start + store.Offset - b.omitted
					differing.overlapping(start, store.Size, func(i int) { visit(store, d, i) })
				}
			}
		})
	})
}

// overlapping visits the index in d.offsets of each scalar that overlaps some bytes of the object.
func (d difference) overlapping(start, size uint64, visit func(i int)) {
	const widest = 8 // the size of the largest scalar
	i, _ := slices.BinarySearch(d.offsets, max(start, d.Start+widest)-d.Start-widest)
	for ; i < len(d.offsets) && d.Start+d.offsets[i] < start+size; i++ {
		if s, _ := d.scalarAt(d.offsets[i]); start < d.Start+s.offset+s.Size {
			visit(i)
		}
	}
}

// byPadding drops the differences in bytes that the kernel last wrote as padding. The type of a parameter does not show
// those if the kernel wrote them through a pointer of another type.
func (c *comparison) byPadding(left *differences) error {
	padding := map[*region]map[uint64]bool{}
	err := c.trace(*left, func(store trace.Store, d, i int) {
		r := (*left)[d]
		// A trace marks all of a copy of unknown type as padding. So a byte that the parameter's type shows to be a
		// member of a struct is never taken for padding.
		switch s, _ := r.scalarAt(r.offsets[i]); {
		case !store.Padding || s.DataType != plainByte && r.typ.Kind == ir.StructData:
			delete(padding[r.region], r.offsets[i])
		case padding[r.region] == nil:
			padding[r.region] = map[uint64]bool{r.offsets[i]: true}
		default:
			padding[r.region][r.offsets[i]] = true
		}
	})
	left.take(func(r *region, s scalar) bool { return padding[r][s.offset] })
	return err
}

// lastWriter returns the store that gave the first scalar of a difference its value, or nil.
func (c *comparison) lastWriter(d difference) (writer *trace.Store, err error) {
	err = c.trace(differences{{d.region, d.offsets[:1]}}, func(store trace.Store, _, _ int) { writer = &store })
	return writer, err
}
