package ir

import (
	"iter"
	"slices"
)

// Size returns the number of values in f's blocks.
func (f *Function) Size() (size int) {
	for _, b := range f.Blocks {
		size += len(b.Values)
	}
	return size
}

// Has reports whether f contains the operation.
func (f *Function) Has(op Op) bool {
	for v := range f.Values {
		if v.Op == op {
			return true
		}
	}
	return false
}

// Onwards visits v and the values that can run after it. Each path ends with the first value for which stop is
// true. A value may be visited twice.
func (v *Value) Onwards(stop func(*Value) bool) iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		if !yield(v) {
			return
		}
		seen := map[*Block]bool{}
		type stretch struct {
			block *Block
			from  int
		}
		for work := []stretch{{v.Block, slices.Index(v.Block.Values, v) + 1}}; len(work) > 0; work = work[1:] {
			values := work[0].block.Values[work[0].from:]
			end := slices.IndexFunc(values, stop)
			if end >= 0 {
				values = values[:end+1]
			}
			for _, next := range values {
				if !yield(next) {
					return
				}
			}
			for _, succ := range work[0].block.Succs {
				if end < 0 && !seen[succ] {
					seen[succ] = true
					work = append(work, stretch{succ, 0})
				}
			}
		}
	}
}

// DependsOnWavefronts reports whether what f does may depend on which work-items form a wavefront.
func (f *Function) DependsOnWavefronts() bool {
	for v := range f.Values {
		if v.Op == Shuffle || v.Op == Ballot || v.IsWavefrontBarrier() {
			return true
		}
	}
	return false
}

// NeedsLockstep reports whether f must run in the device's exact wavefronts. That is so if
// [Function.DependsOnWavefronts], or if one of its values needs lockstep.
func (f *Function) NeedsLockstep() bool {
	for v := range f.Values {
		if v.NeedsLockstep() {
			return true
		}
	}
	return f.DependsOnWavefronts()
}

// NeedsLockstep reports whether v is a Yield, or an access that is marked [InLockstep].
func (v *Value) NeedsLockstep() bool {
	return v.Op == Yield || v.Op.IsAccess() && v.Int&InLockstep != 0
}

// IsPinned reports whether v is a Branch that is [Pinned].
func (v *Value) IsPinned() bool { return v.Op == Branch && v.Int&Pinned != 0 }

// IsWavefrontBarrier reports whether v is the barrier of a sub-group.
func (v *Value) IsWavefrontBarrier() bool { return v.Op == Fence && v.Int == WavefrontBarrier }

// AccessType returns the type that a Read, Write or Update moves.
func (v *Value) AccessType() Type {
	if v.Op == Write {
		return v.Args[3].Type
	}
	return v.Type
}

// AccessMode returns what a Read, Write or Update does to memory.
func (v *Value) AccessMode() Mode {
	switch v.Op {
	case Read:
		return Reads
	case Write:
		return Writes
	}
	switch v.Aux.(Atomicity).Kind {
	case AtomicLoad:
		return Reads | Atomically
	case AtomicStore:
		return Writes | Atomically
	}
	return Reads | Writes | Atomically
}

// SplitOffset splits the offset of a Read, Write or Update into the sum of a value and a constant. rest is nil if
// the whole offset is constant.
func (v *Value) SplitOffset() (rest *Value, constant uint64) {
	switch offset := v.Args[1]; {
	case offset.Op == Const:
		return nil, offset.Int
	case offset.Op == Add && offset.Args[1].Op == Const:
		return offset.Args[0], offset.Args[1].Int
	default:
		return offset, 0
	}
}

// DividesRange reports whether v is the quotient or the remainder of the global size and the local size of one
// dimension.
func (v *Value) DividesRange() bool {
	return (v.Op == UDiv || v.Op == URem) &&
		v.Args[0].Op == GlobalSize && v.Args[1].Op == LocalSize &&
		v.Args[0].Int == v.Args[1].Int
}
