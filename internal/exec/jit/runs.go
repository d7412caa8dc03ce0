package jit

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A run is some reads, or some writes, of one size under one condition at constant distances
// from each other: the components of a vector or struct, mostly. They become one access.
type run struct {
	members   []*ir.Value
	distances []int64 // from the first member, in bytes
}

const maxRun = 16

// findRuns groups the reads and writes of a block. It maps to each run the member at which to
// emit it: the first of reads, and the last of writes.
func findRuns(f *ir.Function, values []*ir.Value) map[*ir.Value]*run {
	runs := map[*ir.Value]*run{}
	var open []*run
	for _, v := range values {
		if !v.Op.IsAccess() {
			if v.Op == ir.Clear || v.Op == ir.Fence {
				open = nil
			}
			continue
		}
		var own *run
		if i := slices.IndexFunc(open, func(r *run) bool { return r.admits(v) }); i >= 0 {
			own = open[i]
		}
		open = slices.DeleteFunc(open, func(r *run) bool { return r != own && conflict(f, r.members[0], v) })
		switch {
		case v.Op == ir.Update:
			continue
		case own == nil:
			own = &run{}
			open, runs[v] = append(open[max(len(open)-maxRun, 0):], own), own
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

func (r *run) admits(v *ir.Value) bool {
	first := r.members[0]
	own, _ := first.SplitOffset()
	theirs, _ := v.SplitOffset()
	distance, size := r.distanceTo(v), int64(v.AccessType().Size())
	return v.Op == first.Op && v.Args[0] == first.Args[0] && v.Args[2] == first.Args[2] && own == theirs &&
		v.AccessType().Size() == first.AccessType().Size() && distance%size == 0 && max(distance, -distance) < maxRun*size &&
		!slices.Contains(r.distances, distance) && len(r.members) < maxRun && !isVolatile(v) && !isVolatile(first) &&
		!r.needsOwnTurn(v)
}

// needsOwnTurn reports whether a write in lockstep may overwrite what another lane writes for an earlier member,
// as with "t[id] = a; t[id + 1] = b". A run gives no order to its members. The components of aligned vectors never meet.
func (r *run) needsOwnTurn(v *ir.Value) bool {
	base, _ := v.SplitOffset()
	if v.Op != ir.Write || !v.NeedsLockstep() || base == nil {
		return false
	}
	const widest = 16
	stride := int64(1) << min(analysis.TrailingZeros(base), widest)
	return stride < int64(v.AccessType().Size()) ||
		slices.ContainsFunc(r.distances, func(earlier int64) bool { return (r.distanceTo(v)-earlier)%stride == 0 })
}

func isVolatile(v *ir.Value) bool { return v.Op == ir.Read && v.Int&ir.Volatile != 0 }

// conflict reports whether two accesses must stay in order.
func conflict(f *ir.Function, a, b *ir.Value) bool {
	if b.Op == ir.Update || isVolatile(b) {
		return true
	}
	x, y := f.StaticObject(a.Args[0]), f.StaticObject(b.Args[0])
	return (a.Op == ir.Write || b.Op == ir.Write) && (x == nil || y == nil || x.MayAlias(y))
}
