package ir_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/compiler/ir"
)

func drawGraph(t *rapid.T) *ir.Function {
	f := &ir.Function{}
	for range rapid.IntRange(2, 12).Draw(t, "blocks") {
		f.NewBlock()
	}
	for _, b := range f.Blocks {
		for _, to := range rapid.SliceOfNDistinct(rapid.IntRange(1, len(f.Blocks)-1), 0, 2, rapid.ID).Draw(t, "successors") {
			b.AddEdge(f.Blocks[to])
		}
	}
	return f
}

// reaches reports whether some path leads from one block to another without entering a third.
func reaches(from, to, without *ir.Block) bool {
	for seen, i := []*ir.Block{from}, 0; i < len(seen) && from != without; i++ {
		if seen[i] == to {
			return true
		}
		for _, succ := range seen[i].Succs {
			if succ != without && !slices.Contains(seen, succ) {
				seen = append(seen, succ)
			}
		}
	}
	return false
}

func TestDominatorsFollowTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawGraph(t)
		cfg := ir.NewCFG(f)
		for _, a := range cfg.Order {
			for _, b := range cfg.Order {
				if want := !reaches(f.Blocks[0], b, a); cfg.Dominates(a, b) != want {
					t.Fatalf("%d dominates %d: want %v", a.ID, b.ID, want)
				}
			}
		}
	})
}

func TestOnlyEdgesToHeadersGoBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cfg := ir.NewCFG(drawGraph(t))
		for _, b := range cfg.Order {
			for _, succ := range b.Succs {
				if loop := cfg.LoopOf(succ); cfg.IsBackEdge(b, succ) && (loop == nil || loop.Header != succ || !cfg.Contains(loop, b)) {
					t.Fatalf("the edge from %d to %d goes back, but closes no loop", b.ID, succ.ID)
				}
			}
		}
		for _, loop := range cfg.Loops {
			for _, b := range loop.Blocks {
				if !reaches(b, loop.Header, nil) || !reaches(loop.Header, b, nil) {
					t.Fatalf("%d is not in the loop of %d", b.ID, loop.Header.ID)
				}
			}
		}
	})
}
