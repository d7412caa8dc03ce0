package jit

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A stream is a run with which each lane walks through a range of its own, a step in each round of a loop:
//
//	for (int i = 0; i < n; i++) sum += in[id * n + i];
//
// The lanes' addresses are far apart, so each round would need a gather or a scatter. Instead the elements pass
// through a staging area, which has a row for each lane. Whole rows move to or from memory, and the area is
// kept transposed, so that a round takes one vector from it.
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
	// rowSize is the number of bytes that a staging area holds for each lane.
	rowSize = 32
	// worthStaging is the number of gathers that cost as much as moving a staging area.
	worthStaging = 4
)

// findStream returns nil unless a run is a stream. Its buffer must be small, as the step is known only modulo 2³².
// An offset that is off by a multiple of 2³² lies outside such a buffer, and its access has no effect.
func findStream(f *ir.Function, cfg *ir.CFG, r *run) *stream {
	v := r.members[0]
	o := f.StaticObject(v.Args[0])
	inLockstep := slices.ContainsFunc(r.members, (*ir.Value).NeedsLockstep)
	if cfg.LoopOf(v.Block) == nil || o == nil || !o.IsBuffer() || inLockstep {
		return nil
	}
	loop := analysis.NewLoop(cfg, cfg.LoopOf(v.Block))
	step, known := loop.ConstantStep(v.Args[1])
	size := int64(v.AccessType().Size())
	s := &stream{loop: loop.Loop, step: int64(step), first: slices.Min(r.distances)}
	s.span = slices.Max(r.distances) + size - s.first
	if !known || s.step <= 0 || s.step%size != 0 || !loop.InEveryRound(v.Block) {
		return nil
	}
	overwritesItself := v.Op == ir.Write && s.span > s.step
	if s.span > rowSize || overwritesItself || !s.paysOff(loop, len(r.members)) {
		return nil
	}
	for other := range loop.Values {
		if !s.mayPass(f, cfg, r, other) {
			return nil
		}
	}
	return s
}

// paysOff reports whether a staging area serves so many rounds that it costs less than gathering some members in each.
func (s *stream) paysOff(loop analysis.Loop, members int) bool {
	enough := max((worthStaging+members-1)/members, 2)
	roundsPerFill := (rowSize-s.span)/s.step + 1
	return roundsPerFill >= int64(enough) && !loop.EndsWithin(enough)
}

// mayPass reports whether the run may change places with another value of its loop. If that holds only for buffers
// that do not overlap, it adds the other's buffer to those that are tested.
func (s *stream) mayPass(f *ir.Function, cfg *ir.CFG, r *run, other *ir.Value) bool {
	if !other.Op.IsAccess() {
		return other.Op != ir.Fence && other.Op != ir.Yield
	}
	v := r.members[0]
	switch o := f.StaticObject(other.Args[0]); {
	case o != nil && o.Shadow != nil:
	case other.Op == ir.Update || analysis.IsVolatile(other):
		return false
	case slices.Contains(r.members, other) || !analysis.Conflict(f, v, other):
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
