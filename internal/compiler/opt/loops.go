package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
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

// SimplifyLoops gives each loop one way in and one back edge, both from blocks that only jump.
// Lanes that end a round early, as by "continue", then wait in that block for the others.
func SimplifyLoops(f *ir.Function) {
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
	f.Sort()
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
