package prove

import (
	"slices"

	"clinic/internal/ir"
)

// A variance says what may differ between work-items that have the same local id, in any
// groups of launches with the same key.
type variance struct {
	*analysis
	values []bool // by ID
	blocks []bool // by ID: whether, and how often, they run
	joins  []bool // by ID: by which edge they are entered
}

func (a *analysis) findVariance() *variance {
	n := a.f.BlockCount()
	r := &variance{a, make([]bool, a.f.ValueCount()), make([]bool, n), make([]bool, n)}
	forked := make([]bool, n)
	for changed := true; changed; {
		changed = false
		for _, b := range a.cfg.Order {
			if !a.reached[b.ID] {
				continue
			}
			for _, v := range a.relevant[b.ID] {
				if !r.values[v.ID] && r.varies(v) {
					r.values[v.ID], changed = true, true
				}
			}
			if len(b.Succs) == 2 && !forked[b.ID] && r.of(b.Terminator().Args[0]) {
				forked[b.ID], changed = true, true
				r.fork(b)
			}
		}
	}
	return r
}

func (r *variance) of(v *ir.Value) bool {
	return v.Op != ir.Const && (!isInteger(v.Type) || r.values[v.ID])
}

func (r *variance) varies(v *ir.Value) bool {
	switch known := r.intervals[v.ID]; {
	case known.lo >= known.hi:
		return false
	case v.Op == ir.Phi:
		return r.blocks[v.Block.ID] || r.joins[v.Block.ID] || slices.ContainsFunc(v.Args, r.of)
	case v.Op == ir.GlobalID || v.Op == ir.GroupID || v.Op == ir.Info && ir.Field(v.Int) == ir.FieldAddress || !r.f.Repeatable(v):
		return true
	}
	return slices.ContainsFunc(v.Args, r.of)
}

// fork marks the blocks from a branch that varies up to where its paths have all joined.
func (r *variance) fork(branch *ir.Block) {
	var ahead []*ir.Block
	inside := map[*ir.Block]bool{}
	var leave func(b *ir.Block)
	enter := func(b *ir.Block) {
		if !inside[b] {
			inside[b], r.blocks[b.ID] = true, true
			leave(b)
		}
	}
	leave = func(b *ir.Block) {
		for _, succ := range b.Succs {
			switch r.joins[succ.ID] = true; {
			case r.cfg.IsBackEdge(b, succ):
				for _, member := range r.cfg.LoopOf(succ).Blocks {
					enter(member)
				}
			case !slices.Contains(ahead, succ):
				ahead = append(ahead, succ)
			}
		}
	}
	for leave(branch); ; {
		if ahead = slices.DeleteFunc(ahead, func(b *ir.Block) bool { return inside[b] }); len(ahead) <= 1 {
			return
		}
		first := slices.MinFunc(ahead, func(a, b *ir.Block) int { return r.cfg.Rank(a) - r.cfg.Rank(b) })
		if enter(first); len(first.Succs) == 0 { // a path has ended, so the others never join it
			for _, b := range r.cfg.Order[r.cfg.Rank(first):] {
				enter(b)
			}
		}
	}
}
