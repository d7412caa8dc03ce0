package simd

import (
	"slices"

	"clinic/internal/ir"
	"clinic/internal/ir/transform"
)

// MakeReducible leaves no loop with several ways in, for any compiler that runs work-items as lanes.
func MakeReducible(f *ir.Function) *ir.CFG {
	for {
		cfg := f.Sort()
		i := slices.IndexFunc(cfg.Loops, func(l *ir.Loop) bool { return l.Irreducible })
		if i < 0 {
			return cfg
		}
		addHeader(f, cfg, cfg.Loops[i])
	}
}

// normalizeLoops gives each loop one way in and one back edge, both from blocks that only jump, and
// sends each value that leaves a loop through a phi, where the lanes that leave early keep theirs.
func normalizeLoops(f *ir.Function) *ir.CFG {
	cfg := MakeReducible(f)
	var funnels [][]edge
	for _, loop := range cfg.Loops {
		var entries, backEdges []edge
		for _, e := range edgesInto(loop.Header) {
			if cfg.Contains(loop, e.from) {
				backEdges = append(backEdges, e)
			} else {
				entries = append(entries, e)
			}
		}
		funnels = append(funnels, entries, backEdges)
	}
	for _, edges := range funnels {
		if len(edges) > 1 || len(edges[0].from.Succs) > 1 {
			funnel(f, edges)
		}
	}
	closeLoops(f)
	return f.Sort()
}

type edge struct{ from, to *ir.Block }

func edgesInto(b *ir.Block) (edges []edge) {
	for _, pred := range b.Preds {
		edges = append(edges, edge{pred, b})
	}
	return edges
}

// addHeader gives a loop a new header, which passes control to the old entries.
func addHeader(f *ir.Function, cfg *ir.CFG, loop *ir.Loop) {
	var edges []edge
	for _, b := range loop.Blocks {
		if slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !cfg.Contains(loop, pred) }) {
			edges = append(edges, edgesInto(b)...)
		}
	}
	funnel(f, edges)
}

// funnel leads some edges through one new block, which remembers where each was going.
func funnel(f *ir.Function, edges []edge) {
	var targets []*ir.Block
	for _, e := range edges {
		if !slices.Contains(targets, e.to) {
			targets = append(targets, e.to)
		}
	}
	hub := f.NewBlock()
	b := &ir.Builder{Func: f, Block: hub, Pos: edges[0].from.Terminator().Pos}
	choice, carried := b.Phi(ir.I32), map[*ir.Value]*ir.Value{}
	for _, target := range targets {
		for _, phi := range target.Phis() {
			carried[phi] = b.Phi(phi.Type)
		}
	}
	for _, e := range edges {
		if slices.Contains(e.from.Succs, hub) {
			e.from = f.SplitEdge(e.from, e.to)
		}
		choice.Args = append(choice.Args, f.Const(ir.I32, uint64(slices.Index(targets, e.to))))
		for _, target := range targets {
			for _, phi := range target.Phis() {
				arg := f.Const(phi.Type, 0)
				if target == e.to {
					arg = phi.Args[target.PredIndex(e.from)]
				}
				carried[phi].Args = append(carried[phi].Args, arg)
			}
		}
		e.to.RemovePred(e.from)
		e.from.Succs[slices.Index(e.from.Succs, e.to)] = hub
		hub.Preds = append(hub.Preds, e.from)
	}
	for i, target := range targets {
		if i == len(targets)-1 {
			b.Jump(target)
		} else {
			rest := f.NewBlock()
			b.Branch(b.OpConst(ir.Eq, choice, uint64(i)), target, rest)
			b.Block = rest
		}
		for _, phi := range target.Phis() {
			phi.Args = append(phi.Args, carried[phi])
		}
	}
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
	transform.RemoveDeadCode(f)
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
