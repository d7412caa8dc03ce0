package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A tile that may stick out of its matrix is often loaded like this:
//
//	if (row < height && column < width) tile[y][x] = in[row * width + column];
//	else                                tile[y][x] = 0;
//
// Groups differ in the way that they take, but each work-item writes the same element on either. Such accesses are
// called twins here. To a rehearsal they are one access, which every group makes.

// hasTwinOnEveryWay reports whether each work-item makes an access, or a twin of it, once it has reached the last block
// before it that all groups run alike.
func (r *variance) hasTwinOnEveryWay(access *ir.Value) bool {
	const maxBlocks = 32
	seen := map[*ir.Block]bool{}
	var meetsTwin func(b *ir.Block) bool
	meetsTwin = func(b *ir.Block) bool {
		if seen[b] {
			return true
		}
		seen[b] = true
		if !r.varying.Controls(b) || len(b.Succs) == 0 || len(seen) > maxBlocks {
			return false
		}
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return r.areTwins(access, v) }) ||
			all(b.Succs, meetsTwin)
	}
	return all(r.lastCommonBlock(access.Block).Succs, meetsTwin)
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !holds(element) })
}

// lastCommonBlock returns the nearest dominator of a block, or the block itself, that all groups run alike.
func (r *variance) lastCommonBlock(b *ir.Block) *ir.Block {
	for r.varying.Controls(b) {
		b = r.cfg.Dominator(b)
	}
	return b
}

// areTwins reports whether two values write the same bytes, or both ask whether such a write may race.
func (r *variance) areTwins(x, y *ir.Value) bool {
	extent, _ := x.Aux.(ir.Extent)
	switch {
	case x.Op != y.Op:
		return false
	case x.Op == ir.Write && x.AccessType() == y.AccessType():
	case x.Op == ir.MayRace && extent.Mode == ir.Writes && x.Aux == y.Aux:
	default:
		return false
	}
	const maxDepth = 8
	return r.areComputedAlike(x.Args[:3], y.Args[:3], maxDepth)
}

// areComputedAlike reports whether two lists of values come from the same values by the same operations.
func (r *variance) areComputedAlike(xs, ys []*ir.Value, depth int) bool {
	return slices.EqualFunc(xs, ys, func(x, y *ir.Value) bool {
		if x == y {
			return true
		}
		isSameOperation := x.Op == y.Op && x.Type == y.Type && x.Int == y.Int
		return depth > 0 && isSameOperation && x.Op != ir.Phi && r.f.Repeatable(x) &&
			r.areComputedAlike(x.Args, y.Args, depth-1)
	})
}
