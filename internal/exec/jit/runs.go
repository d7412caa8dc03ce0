package jit

import (
	"iter"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A run is some reads, or some writes, of one block that the JIT makes as one access. They have one size, one object
// and one condition, and lie at constant distances from each other. The IR has only scalars, so reading a float4
// gives a run of four members. A read or write without such neighbours is a run by itself.
type run struct {
	members   []*ir.Value
	distances []int64 // from the first member, in bytes
}

const (
	// maxRun bounds the members of a run, and their distances in elements.
	maxRun = 16
	// longRun is the number of members from which a run counts as a vector type, and its code as long.
	longRun = 4
)

func (r *run) object() *ir.Value    { return r.members[0].Args[0] }
func (r *run) offset() *ir.Value    { return r.members[0].Args[1] }
func (r *run) condition() *ir.Value { return r.members[0].Args[2] }
func (r *run) writes() bool         { return r.members[0].Op == ir.Write }
func (r *run) size() int64          { return int64(r.members[0].AccessType().Size()) }

// runsOf visits the runs of a block in order, each with the member at which it is made.
// That is the first member if they are reads, and the last if they are writes.
func runsOf(f *ir.Function, b *ir.Block) iter.Seq2[*ir.Value, *run] {
	runs := findRuns(f, b.Values)
	return func(yield func(*ir.Value, *run) bool) {
		for _, v := range b.Values {
			if r := runs[v]; r != nil && !yield(v, r) {
				return
			}
		}
	}
}

// findRuns groups the reads and writes of a block, and returns each run under the member at which it is made.
func findRuns(f *ir.Function, values []*ir.Value) map[*ir.Value]*run {
	runs := map[*ir.Value]*run{}
	// A run stays open to further members until something comes that its members must not be moved past.
	var open []*run
	for _, v := range values {
		if !v.Op.IsAccess() {
			if v.Op == ir.Clear || v.Op == ir.Fence || v.Op == ir.Yield {
				open = nil
			}
			continue
		}
		var own *run
		if i := slices.IndexFunc(open, func(r *run) bool { return r.admits(v) }); i >= 0 {
			own = open[i]
		}
		open = slices.DeleteFunc(open, func(r *run) bool { return r != own && analysis.Conflict(f, r.members[0], v) })
		switch {
		case v.Op == ir.Update:
			continue
		case own == nil:
			own = &run{}
			runs[v] = own
			open = append(open[max(len(open)-maxRun, 0):], own) // dropping the oldest keeps the search short
		case v.Op == ir.Write:
			delete(runs, own.members[len(own.members)-1])
			runs[v] = own
		}
		own.members = append(own.members, v)
		own.distances = append(own.distances, own.distanceTo(v))
	}
	return runs
}

func (r *run) distanceTo(v *ir.Value) int64 {
	_, from := r.members[0].SplitOffset()
	_, to := v.SplitOffset()
	return int64(to - from)
}

// admits reports whether v can become a member.
func (r *run) admits(v *ir.Value) bool {
	first := r.members[0]
	ownBase, _ := first.SplitOffset()
	base, _ := v.SplitOffset()
	size := int64(v.AccessType().Size())
	alike := v.Op == first.Op && v.Args[0] == r.object() && v.Args[2] == r.condition() && size == r.size()
	volatile := analysis.IsVolatile(v) || analysis.IsVolatile(first)
	if !alike || base != ownBase || len(r.members) == maxRun || volatile {
		return false
	}
	distance := r.distanceTo(v)
	near := distance%size == 0 && max(distance, -distance) < maxRun*size
	return near && !slices.Contains(r.distances, distance) && !r.mayOverwriteMember(v)
}

// mayOverwriteMember reports whether v is a write in lockstep that may overwrite what another lane writes for an
// earlier member, as in "t[id] = a; t[id + 1] = b". The order of the two then matters, and a run has no order among
// its members. This cannot happen between the components of aligned vectors.
func (r *run) mayOverwriteMember(v *ir.Value) bool {
	base, _ := v.SplitOffset()
	if v.Op != ir.Write || !v.NeedsLockstep() || base == nil {
		return false
	}
	// The offsets of any two lanes differ by a multiple of this.
	const maxZeros = 16
	stride := int64(1) << min(analysis.TrailingZeros(base), maxZeros)
	return stride < int64(v.AccessType().Size()) ||
		slices.ContainsFunc(r.distances, func(earlier int64) bool { return (r.distanceTo(v)-earlier)%stride == 0 })
}
