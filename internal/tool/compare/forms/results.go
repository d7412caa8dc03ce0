package forms

import (
	"maps"
	"slices"
)

// A difference is the bytes of a region that the forms leave unequal.
type difference struct {
	*region
	first, count uint64
}

// firstDifference returns the first region whose final contents differ, or nil. It looks at the buffers in order, and
// then at per-launch memory.
func firstDifference(f *Form, near Near) *difference {
	var results []*region
	for i := range f.Args {
		results = append(results, f.buffers[i])
	}
	for _, r := range f.others {
		results = append(results, r)
	}
	for _, r := range results {
		if r == nil || r.peer == nil {
			continue
		}
		d := difference{region: r}
		for offset := range r.offsets {
			if !r.differs(offset, near) {
				continue
			}
			d.count++
			if d.count == 1 {
				d.first = offset
			}
		}
		if d.count > 0 {
			return &d
		}
	}
	return nil
}

// offsets visits the bytes that either form has, and then those beyond them that either tried to write.
func (r *region) offsets(yield func(uint64) bool) {
	size := uint64(max(len(r.final), len(r.peer.final)))
	for offset := range size {
		if !yield(offset) {
			return
		}
	}
	outside := slices.AppendSeq(slices.Collect(maps.Keys(r.outside)), maps.Keys(r.peer.outside))
	slices.Sort(outside)
	for _, offset := range slices.Compact(outside) {
		if offset >= size && !yield(offset) {
			return
		}
	}
}

// unwritten is the state of a byte that nobody has written. The other states are its values.
const unwritten = -1

// state returns the final value of a byte, or unwritten.
func (r *region) state(offset uint64) int {
	if offset >= uint64(len(r.final)) {
		if value, stored := r.outside[offset]; stored {
			return int(value)
		}
		return unwritten
	}
	if r.written != nil && !r.written[offset] && r.final[offset] == 0 {
		return unwritten
	}
	return int(r.final[offset])
}

// differs reports whether the forms leave a byte unequal, in a way that matters. The region is of the first form.
func (r *region) differs(offset uint64, near Near) bool {
	return r.state(offset) != r.peer.state(offset) && !r.isPadding(offset) && !r.peer.isPadding(offset) &&
		!near.endsNear(r, offset)
}

func (r *region) isPadding(offset uint64) bool {
	return r.object != nil && r.object.Type.IsPadding(offset)
}
