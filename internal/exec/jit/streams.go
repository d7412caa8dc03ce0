package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A stream is a run with which each lane walks through a range of its own, a step in each round of a loop.
// Its elements pass through a tile, which has a row for each lane. Whole rows move to or from memory, and
// the tile is kept transposed, so that a round takes a vector from it where it would gather or scatter.
//
// Reads thus come early and writes late. Only a race between wavefronts can tell, or a launch that is stopped.
type stream struct {
	loop *ir.Loop
	step int64
	// The members take up span bytes, which start at a distance of first from the first member.
	first, span int64
	// others are the buffers that must not overlap the stream's own, which is tested as the kernel runs.
	others []*ir.Value
}

const (
	rowSize = 32
	// worthATile is the number of gathers that cost as much as moving a tile.
	worthATile = 4
)

// findStream returns nil unless a run is a stream. Its buffer must be small.
func findStream(f *ir.Function, cfg *ir.CFG, r *run) *stream {
	v := r.members[0]
	loop, size := cfg.LoopOf(v.Block), int64(v.AccessType().Size())
	if o := f.StaticObject(v.Args[0]); loop == nil || o == nil || !o.IsBuffer() || slices.ContainsFunc(r.members, (*ir.Value).NeedsLockstep) {
		return nil
	}
	latch := loop.Blocks[len(loop.Blocks)-1]
	step, steady := loopView{cfg, loop}.step(v.Args[1], latch, 0)
	s := &stream{loop: loop, step: int64(step), first: slices.Min(r.distances)}
	s.span = slices.Max(r.distances) + size - s.first
	if !steady || s.step <= 0 || s.step%size != 0 || s.span > rowSize || v.Op == ir.Write && s.span > s.step || !cfg.Dominates(v.Block, latch) {
		return nil
	}
	enough := max((worthATile+len(r.members)-1)/len(r.members), 2)
	if (rowSize-s.span)/s.step+1 < int64(enough) || endsWithin(cfg, loop, enough) {
		return nil
	}
	for _, b := range loop.Blocks {
		if slices.ContainsFunc(b.Values, func(other *ir.Value) bool { return !s.passes(f, cfg, r, other) }) {
			return nil
		}
	}
	return s
}

// passes reports whether the run may change places with something else in its loop, given the tests that it adds.
func (s *stream) passes(f *ir.Function, cfg *ir.CFG, r *run, other *ir.Value) bool {
	if !other.Op.IsAccess() {
		return other.Op != ir.Fence
	}
	v, o := r.members[0], f.StaticObject(other.Args[0])
	switch {
	case o != nil && o.Shadow != nil:
	case other.Op == ir.Update || isVolatile(other):
		return false
	case slices.Contains(r.members, other) || !conflict(f, v, other):
	case o == nil:
		return false
	case other.Args[0] == v.Args[0]:
		return s.updatesInPlace(cfg, v, other)
	case !slices.Contains(s.others, other.Args[0]):
		s.others = append(s.others, other.Args[0])
	}
	return true
}

// updatesInPlace reports whether two accesses are a read and then a write of bytes that no other round comes to.
func (s *stream) updatesInPlace(cfg *ir.CFG, v, other *ir.Value) bool {
	own, from := v.SplitOffset()
	theirs, to := other.SplitOffset()
	start := int64(int32(to - from))
	span := max(s.first+s.span, start+int64(other.AccessType().Size())) - min(s.first, start)
	earlier := cfg.Rank(v.Block) < cfg.Rank(other.Block) ||
		v.Block == other.Block && slices.Index(v.Block.Values, v) < slices.Index(v.Block.Values, other)
	return own == theirs && span <= s.step && v.Op != other.Op && earlier == (v.Op == ir.Read)
}

// step returns how much a value grows from round to round, modulo 2³². That is exact enough for offsets
// in a small buffer: one that is off by a multiple of 2³² lies outside, and its access has no effect.
func (l loopView) step(v *ir.Value, latch *ir.Block, depth int) (step int32, known bool) {
	switch {
	case l.steady(v, depth):
		return 0, true
	case depth == maxLoopDepth || v.Type != ir.I32 && v.Type != ir.I64:
		return 0, false
	case v.Op == ir.Phi && v.Block == l.loop.Header:
		next := v.Args[v.Block.PredIndex(latch)]
		if next.Op == ir.Add && next.Args[0] == v && next.Args[1].Op == ir.Const {
			return int32(next.Args[1].Int), true
		}
	case v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc:
		return l.step(v.Args[0], latch, depth+1)
	case v.Op == ir.Add || v.Op == ir.Sub:
		x, hasX := l.step(v.Args[0], latch, depth+1)
		y, hasY := l.step(v.Args[1], latch, depth+1)
		if v.Op == ir.Sub {
			y = -y
		}
		return x + y, hasX && hasY
	case (v.Op == ir.Mul || v.Op == ir.Shl) && v.Args[1].Op == ir.Const:
		x, hasX := l.step(v.Args[0], latch, depth+1)
		return int32(ir.Evaluator(v.Op, v.Type, v.Type)(uint64(uint32(x)), v.Args[1].Int, 0)), hasX
	}
	return 0, false
}
