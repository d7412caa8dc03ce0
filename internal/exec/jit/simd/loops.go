package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// normalizeLoops gives each loop one way in and one back edge, both from blocks that only jump.
// It also puts the function in loop-closed SSA form.
func normalizeLoops(f *ir.Function) *ir.CFG {
	opt.SimplifyLoops(f)
	closeLoops(f)
	return f.Sort()
}

// closeLoops puts f in loop-closed SSA form: a value that is used outside its loop gets there through a phi at the
// loop's exit. Lanes may leave in different iterations, and the phi keeps for each lane the value with which it left.
// A counter can thus be uniform inside the loop, although it varies after it.
func closeLoops(f *ir.Function) {
	f.RemoveTrivialPhis()
	exits := splitExits(f)
	cfg := f.Sort()

	// Each such value becomes a variable, which is set where the value is defined and again at each exit.
	ssa := &ir.SSA{Func: f}
	variables := map[*ir.Value]*ir.Variable{}
	// The phis at the exits are made as Bitcasts, as ssa.Finish would remove a phi that has only one argument.
	// Until their arguments are known, their Aux is their variable.
	var exitPhis []*ir.Value
	variableOf := func(v *ir.Value) *ir.Variable {
		if variables[v] != nil {
			return variables[v]
		}
		variable := &ir.Variable{Type: v.Type}
		variables[v] = variable
		ssa.Set(variable, v.Block, v)
		for _, exit := range exits {
			if from := exit.Preds[0]; cfg.Dominates(v.Block, from) && leavesLoopAround(cfg, from, exit, v.Block) {
				phi := f.NewValue(ir.Bitcast, v.Type, nil)
				phi.Block = exit
				phi.Pos = v.Pos
				phi.Aux = variable
				exitPhis = append(exitPhis, phi)
				ssa.Set(variable, exit, phi)
			}
		}
		return variable
	}
	forEachUse(f, func(v *ir.Value, at *ir.Block) *ir.Value {
		if cfg.Contains(cfg.LoopOf(v.Block), at) {
			return v
		}
		return ssa.Get(variableOf(v), at)
	})
	for _, phi := range exitPhis {
		phi.Args[0] = ssa.Get(phi.Aux.(*ir.Variable), phi.Block.Preds[0])
		phi.Aux = nil
		phi.Block.Values = slices.Insert(phi.Block.Values, 0, phi)
	}
	ssa.Finish()
	for _, phi := range exitPhis {
		phi.Op = ir.Phi
	}
	opt.RemoveDeadCode(f)
}

// splitExits makes each edge that leaves a loop the only one into its block, and returns those blocks.
func splitExits(f *ir.Function) (exits []*ir.Block) {
	cfg := f.Sort()
	for _, b := range cfg.Order {
		for _, succ := range b.Succs {
			switch {
			case cfg.Contains(cfg.LoopOf(b), succ):
			case len(succ.Preds) > 1:
				exits = append(exits, f.SplitEdge(b, succ))
			default:
				exits = append(exits, succ)
			}
		}
	}
	return exits
}

// leavesLoopAround reports whether an edge leaves some loop that contains the block inside.
func leavesLoopAround(cfg *ir.CFG, from, to, inside *ir.Block) bool {
	for loop := cfg.LoopOf(from); !cfg.Contains(loop, to); loop = loop.Parent {
		if cfg.Contains(loop, inside) {
			return true
		}
	}
	return false
}

// forEachUse visits each argument that is defined in another block than the one that needs it,
// and replaces it by what the visit returns.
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
