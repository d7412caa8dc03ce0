package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// normalizeLoops gives each loop one way in and one back edge, both from blocks that only jump, and
// sends each value that leaves a loop through a phi, where the lanes that leave early keep theirs.
func normalizeLoops(f *ir.Function) *ir.CFG {
	opt.SimplifyLoops(f)
	closeLoops(f)
	return f.Sort()
}

// closeLoops puts f in loop-closed SSA form.
func closeLoops(f *ir.Function) {
	f.RemoveTrivialPhis()
	cfg := f.Sort()
	leaves := func(from, to *ir.Block) bool { return !cfg.Contains(cfg.LoopOf(from), to) }
	var exits []*ir.Block
	for _, b := range cfg.Order {
		for _, succ := range b.Succs {
			if leaves(b, succ) && len(succ.Preds) > 1 {
				exits = append(exits, f.SplitEdge(b, succ))
			} else if leaves(b, succ) {
				exits = append(exits, succ)
			}
		}
	}
	cfg = f.Sort()

	ssa, variables := &ir.SSA{Func: f}, map[*ir.Value]*ir.Variable{}
	var stand []*ir.Value // for the phis, which Finish would take for trivial
	variableOf := func(v *ir.Value) *ir.Variable {
		if variables[v] == nil {
			variable := &ir.Variable{Type: v.Type}
			variables[v] = variable
			ssa.Set(variable, v.Block, v)
			for _, exit := range exits {
				if from := exit.Preds[0]; cfg.Dominates(v.Block, from) && leavesLoopAround(cfg, from, exit, v.Block) {
					passed := f.NewValue(ir.Bitcast, v.Type, nil)
					passed.Block, passed.Pos, passed.Aux = exit, v.Pos, variable
					stand = append(stand, passed)
					ssa.Set(variable, exit, passed)
				}
			}
		}
		return variables[v]
	}
	forEachUse(f, func(v *ir.Value, at *ir.Block) *ir.Value {
		if leaves(v.Block, at) {
			return ssa.Get(variableOf(v), at)
		}
		return v
	})
	for _, passed := range stand {
		passed.Args[0], passed.Aux = ssa.Get(passed.Aux.(*ir.Variable), passed.Block.Preds[0]), nil
		passed.Block.Values = slices.Insert(passed.Block.Values, 0, passed)
	}
	ssa.Finish()
	for _, passed := range stand {
		passed.Op = ir.Phi
	}
	opt.RemoveDeadCode(f)
}

// leavesLoopAround reports whether an edge leaves some loop that holds the block inside.
func leavesLoopAround(cfg *ir.CFG, from, to, inside *ir.Block) bool {
	for loop := cfg.LoopOf(from); !cfg.Contains(loop, to); loop = loop.Parent {
		if cfg.Contains(loop, inside) {
			return true
		}
	}
	return false
}

// forEachUse replaces each argument that is defined in another block than the one that needs it.
// A phi needs its arguments in its predecessors.
func forEachUse(f *ir.Function, replace func(v *ir.Value, at *ir.Block) *ir.Value) {
	for user := range f.Values {
		for i, arg := range user.Args {
			if at := placeOfUse(user, i); arg.Op != ir.Const && arg.Block != at {
				user.Args[i] = replace(arg, at)
			}
		}
	}
}

// placeOfUse returns the block that needs an argument: for a phi, the one that it comes from.
func placeOfUse(user *ir.Value, argument int) *ir.Block {
	if user.Op == ir.Phi {
		return user.Block.Preds[argument]
	}
	return user.Block
}
