package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// MakeReducible leaves no loop with several ways in, as goto can make them. A compiler that runs work-items as the
// lanes of a vector needs that, since all lanes must start a loop at one block.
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

// SimplifyLoops gives each loop one way in and one back edge, both from blocks that only jump.
// Lanes that end a round early, as by "continue", then wait in that block for the others.
func SimplifyLoops(f *ir.Function) { SimplifyReducibleLoops(f, MakeReducible(f)) }

// SimplifyReducibleLoops is SimplifyLoops, but leaves the loops with several ways in as they are.
// It takes the CFG that f.Sort returns, and returns the new one.
func SimplifyReducibleLoops(f *ir.Function, cfg *ir.CFG) *ir.CFG {
	var funnels [][]edge
	for _, loop := range cfg.Loops {
		if loop.Irreducible {
			continue
		}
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

// funnel leads some edges through one new block, the hub. If they have several targets, a phi in the hub remembers
// where each was going, and a chain of branches sends it there. Other phis carry the arguments of the targets' phis.
func funnel(f *ir.Function, edges []edge) {
	var targets []*ir.Block
	var phis []*ir.Value
	for _, e := range edges {
		if !slices.Contains(targets, e.to) {
			targets = append(targets, e.to)
			phis = append(phis, e.to.Phis()...)
		}
	}
	hub := f.NewBlock()
	b := &ir.Builder{Func: f, Block: hub, Pos: edges[0].from.Terminator().Pos}
	var choices []*ir.Value
	incoming := map[*ir.Value][]*ir.Value{} // by phi, what it gets along each edge
	for _, e := range edges {
		if slices.Contains(e.from.Succs, hub) { // no two edges may join the same blocks
			e.from = f.SplitEdge(e.from, e.to)
		}
		choices = append(choices, f.Const(ir.I32, uint64(slices.Index(targets, e.to))))
		for _, phi := range phis {
			arg := f.Const(phi.Type, 0)
			if phi.Block == e.to {
				arg = phi.Args[e.to.PredIndex(e.from)]
			}
			incoming[phi] = append(incoming[phi], arg)
		}
		e.to.RemovePred(e.from)
		e.from.Succs[slices.Index(e.from.Succs, e.to)] = hub
		hub.Preds = append(hub.Preds, e.from)
	}
	var choice *ir.Value
	if len(targets) > 1 {
		choice = b.Phi(ir.I32, choices...)
	}
	for _, phi := range phis {
		carried := incoming[phi][0]
		if len(edges) > 1 {
			carried = b.Phi(phi.Type, incoming[phi]...)
		}
		phi.Args = append(phi.Args, carried)
	}
	last := len(targets) - 1
	for i, target := range targets[:last] {
		rest := f.NewBlock()
		b.Branch(b.OpConst(ir.Eq, choice, uint64(i)), target, rest)
		b.Block = rest
	}
	b.Jump(targets[last])
}
