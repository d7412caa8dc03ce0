package race

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// A granule is the unit of memory for which accesses are remembered. It is as large as an object's accesses allow, so
// that a buffer of float4 needs one stamp for each vector, although the IR accesses each component by itself.
const (
	largestGranule = 64
	noGranule      = 2 * largestGranule // larger than that of any object
)

// A run is accesses that the check treats as one. They follow each other in the code and in memory, and together they
// make up an access of the source, or one granule of it. An access that is part of no such whole is a run by itself.
type run []*check.Access

func (r run) size() (size uint64) {
	for _, a := range r {
		size += a.Size()
	}
	return size
}

// findRuns divides a kernel's accesses into the longest runs. Those that count as atomic stay apart.
func findRuns(f *ir.Function, accesses []*check.Access, asAtomic map[*ir.Value]bool) (runs []run) {
	places := make([]int, f.ValueCount()) // in their blocks
	for _, b := range f.Blocks {
		for place, v := range b.Values {
			places[v.ID] = place
		}
	}
	for len(accesses) > 0 {
		r := run(accesses[:1])
		for len(r) < len(accesses) && r.isContinuedBy(accesses[len(r)]) {
			r = accesses[:len(r)+1]
		}
		isAtomic := func(a *check.Access) bool { return a.Op == ir.Update || asAtomic[a.Value] }
		// A placeholder stands before a whole run, and needs all the values that it writes.
		hasLateValue := func(a *check.Access) bool {
			return a.Op == ir.Write && a.Args[3].Block == a.Block && places[a.Args[3].ID] > places[r[0].ID]
		}
		if r.size() != r[0].Extent.Size || slices.ContainsFunc(r, isAtomic) || slices.ContainsFunc(r, hasLateValue) {
			r = r[:1]
		}
		runs = append(runs, r)
		accesses = accesses[len(r):]
	}
	return runs
}

// isContinuedBy reports whether an access is the next part of the same access in the source.
func (r run) isContinuedBy(next *check.Access) bool {
	first, size := r[0], r.size()
	base, start := splitOffset(first.Offset())
	nextBase, nextStart := splitOffset(next.Offset())
	isAlike := next.Op == first.Op && next.Block == first.Block && next.Pos == first.Pos && next.Extent == first.Extent
	isSameMemory := next.Object() == first.Object() && next.Inside() == first.Inside() && nextBase == base
	return isAlike && isSameMemory && nextStart == start+size && size%next.Size() == 0 && size < first.Extent.Size
}

// splitOffset takes all the constants that have been added to an offset off again. Nothing is folded before the checks.
func splitOffset(offset *ir.Value) (base *ir.Value, constant uint64) {
	for offset.Op == ir.Add && offset.Args[1].Op == ir.Const {
		constant += offset.Args[1].Int
		offset = offset.Args[0]
	}
	if offset.Op == ir.Const {
		return nil, constant + offset.Int
	}
	return offset, constant
}

// split divides a run into those of one granule each. An access that is larger than a granule stays whole.
func (r run) split(granule uint64) (pieces []run) {
	for len(r) > 0 {
		length := 1
		for r[:length].size()%granule != 0 {
			length++
		}
		pieces = append(pieces, r[:length])
		r = r[length:]
	}
	return pieces
}

// chooseGranules returns the objects that may have races, and for each the size of its granules,
// which divides the sizes and alignments of all its runs.
// Objects that one access may reach have the same size, and so have buffers that may overlap.
func chooseGranules(f *ir.Function, runs []run, aliased bool) map[*ir.Object]uint64 {
	isBuffer := func(o *ir.Object) bool { return check.IsBuffer(f, o) }
	granules := map[*ir.Object]uint64{}
	for _, r := range runs {
		for _, o := range r[0].Targets {
			mayChange := r[0].Mode()&ir.Writes != 0 || aliased && isBuffer(o)
			if mayChange && o.Space != ir.Private && !o.Immutable() && !o.Internal {
				granules[o] = largestGranule
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, r := range runs {
			a, size := r[0], r.size()
			powerOfTwo := size & -size // the largest that divides the size
			granule := min(powerOfTwo, a.Extent.Align, granuleOf(granules, a))
			mayAlias := aliased && slices.ContainsFunc(a.Targets, isBuffer)
			for o, old := range granules {
				related := slices.Contains(a.Targets, o) || mayAlias && isBuffer(o)
				if related && granule < old {
					granules[o] = granule
					changed = true
				}
			}
		}
	}
	return granules
}

// granuleOf returns the least granule of an access's objects, or noGranule if none of them may have races.
func granuleOf(granules map[*ir.Object]uint64, a *check.Access) uint64 {
	granule := uint64(noGranule)
	for _, o := range a.Targets {
		if own := granules[o]; own != 0 {
			granule = min(granule, own)
		}
	}
	return granule
}
