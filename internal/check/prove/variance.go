package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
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
	case v.Op == ir.Read && r.launch.Objects[v.Args[0].Int].Memory == nil: // an argument that the key leaves out
		return true
	}
	return slices.ContainsFunc(v.Args, r.of)
}

// fork marks what a branch that varies decides.
func (r *variance) fork(branch *ir.Block) {
	if r.blocks[branch.ID] { // an outer one has marked all that
		return
	}
	controlled := r.cfg.Controlled(branch)
	for _, b := range controlled {
		r.blocks[b.ID] = true
	}
	for _, b := range append(controlled, branch) {
		for _, succ := range b.Succs {
			r.joins[succ.ID] = true
		}
	}
}
