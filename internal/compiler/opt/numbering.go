package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// expressions is a hash table of repeatable values, which are equal if their operations and arguments are.
// Go's own maps would spend more time on their keys than the rest of the pass takes.
type expressions struct {
	slots []*ir.Value // a power of two of them, at least half of which are nil
	count int
}

func newExpressions(expected int) expressions {
	return expressions{slots: make([]*ir.Value, 2<<bits.Len(uint(expected)))}
}

// slotFor returns the slot that holds a value equal to v, or else the empty one in which v belongs.
func (e *expressions) slotFor(v *ir.Value) **ir.Value {
	const multiplier = 0x9e3779b97f4a7c15 // from the golden ratio
	hash := (v.Int<<16 ^ uint64(v.Op)<<8 ^ uint64(v.Type)) * multiplier
	for _, arg := range v.Args {
		hash = (bits.RotateLeft64(hash, 32) ^ uint64(arg.ID)) * multiplier
	}
	for i := hash >> 32; ; i++ {
		slot := &e.slots[i&uint64(len(e.slots)-1)]
		known := *slot
		if known == nil || known.Op == v.Op && known.Type == v.Type && known.Int == v.Int && slices.Equal(known.Args, v.Args) {
			return slot
		}
	}
}

// put stores a value in the slot that slotFor has returned for it.
func (e *expressions) put(slot **ir.Value, v *ir.Value) {
	*slot = v
	e.count++
	if 2*e.count <= len(e.slots) {
		return
	}
	old := e.slots
	e.slots = make([]*ir.Value, 2*len(old))
	for _, known := range old {
		if known != nil {
			*e.slotFor(known) = known
		}
	}
}

// numberValues is value numbering. It folds each value, and replaces it by an equal one that every way to it has
// computed already.
func numberValues(f *ir.Function) {
	cfg := f.Sort()
	f.RemoveTrivialPhis()
	folder := &folder{cfg: cfg, known: newExpressions(f.Size())}
	edges := liveEdges{cfg, make([]bool, f.BlockCount())}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Phi:
			return edges.foldPhi(v, b.Block)
		case v.Op.IsTerminator():
			edges.finishBlock(b.Block)
		}
		folder.Builder = b
		return folder.place(v)
	})
}

// liveEdges knows which edges can still be taken, while the blocks are folded in order and their branches become
// constant. Without it, a chain of branches that each decide the next would take a pass over the function for each.
type liveEdges struct {
	cfg     *ir.CFG
	reached []bool // by block ID
}

// finishBlock notes whether a live edge leads to a block that has been folded.
func (e liveEdges) finishBlock(b *ir.Block) {
	leadsHere := func(pred *ir.Block) bool { return e.isLive(pred, b) }
	e.reached[b.ID] = len(b.Preds) == 0 || slices.ContainsFunc(b.Preds, leadsHere)
}

func (e liveEdges) isLive(from, to *ir.Block) bool {
	if e.cfg.Rank(from) >= e.cfg.Rank(to) {
		return true // it is not folded yet
	}
	end := from.Terminator()
	decided := end.Op == ir.Branch && !end.IsPinned() && end.Args[0].Op == ir.Const
	return e.reached[from.ID] && (!decided || from.Succs[1-end.Args[0].Int] == to)
}

// foldPhi returns the one value that a phi of block b can still have, or else the phi.
func (e liveEdges) foldPhi(phi *ir.Value, b *ir.Block) *ir.Value {
	var only *ir.Value
	for i, pred := range b.Preds {
		switch {
		case !e.isLive(pred, b):
		case e.cfg.Rank(pred) >= e.cfg.Rank(b) || only != nil && only != phi.Args[i]:
			return phi
		default:
			only = phi.Args[i]
		}
	}
	return cmp.Or(only, phi)
}

// place takes a value that is in no block, and returns what stands for it. That is a simpler or an earlier value,
// nil if v does nothing, or else v itself, which it appends to the builder's block.
func (s *folder) place(v *ir.Value) *ir.Value {
	if simpler := s.fold(v); simpler != v {
		return simpler
	}
	if !s.Func.Repeatable(v) {
		return s.Append(v)
	}
	slot := s.known.slotFor(v)
	if earlier := *slot; earlier != nil && s.cfg.Dominates(earlier.Block, s.Block) {
		return earlier
	}
	s.known.put(slot, v)
	return s.Append(v)
}
