package compare

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/compare/trace"
)

// trace runs the launch again, and tells of each store to a scalar that differs, by its indices.
func (t *trial) trace(all differences, hear func(store trace.Store, d, i int)) error {
	bindings := make([]*binding, len(t.job.Kernel.Params))
	for _, b := range t.bindings {
		bindings[b.Index] = b
	}
	return t.replay(func(r *capture.Replay) error {
		return trace.Run(t.job.Kernel, &r.Launch, func(store trace.Store) {
			if store.OutOfBounds || !store.Object.IsBuffer() || bindings[store.Object.Param.Index] == nil {
				return
			}
			b := bindings[store.Object.Param.Index]
			for d, differing := range all {
				if differing.object == b.object && store.Offset >= b.omitted {
					differing.overlapping(b.Start+store.Offset-b.omitted, store.Size, func(i int) { hear(store, d, i) })
				}
			}
		})
	})
}

// overlapping visits the indices of the scalars that have any of some bytes of the object.
func (d difference) overlapping(start, size uint64, visit func(i int)) {
	const widest = 8
	i, _ := slices.BinarySearch(d.offsets, max(start, d.Start+widest)-d.Start-widest)
	for ; i < len(d.offsets) && d.Start+d.offsets[i] < start+size; i++ {
		if s, _ := d.scalarAt(d.offsets[i]); start < d.Start+s.offset+s.Size {
			visit(i)
		}
	}
}

// byPadding drops what the kernel last wrote as padding, through a pointer of another type than its parameter's.
func (t *trial) byPadding(left *differences) error {
	padding := map[*region]map[uint64]bool{}
	err := t.trace(*left, func(store trace.Store, d, i int) {
		r := (*left)[d]
		// For a struct's members the type is the better guide: a trace takes all of a large one for possible padding.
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
func (t *trial) lastWriter(d difference) (writer *trace.Store, err error) {
	err = t.trace(differences{{d.region, d.offsets[:1]}}, func(store trace.Store, _, _ int) { writer = &store })
	return writer, err
}
