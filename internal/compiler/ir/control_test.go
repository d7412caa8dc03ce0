package ir

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// randomGraph has blocks without values, of which the first is the entry and the last the only end.
func randomGraph(t *rapid.T) *Function {
	f, n := &Function{}, rapid.IntRange(2, 12).Draw(t, "blocks")
	for range n {
		f.NewBlock()
	}
	for i, b := range f.Blocks[:n-1] {
		first := f.Blocks[rapid.IntRange(i+1, n-1).Draw(t, "onward")]
		b.AddEdge(first)
		if second := f.Blocks[rapid.IntRange(1, n-1).Draw(t, "other")]; second != first {
			b.AddEdge(second)
		}
	}
	return f
}

func TestDecidersFollowTheirDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := randomGraph(t)
		cfg := NewCFG(f)
		unavoidable := func(b, from *Block) bool {
			seen := []*Block{from}
			for i := 0; i < len(seen); i++ {
				for _, succ := range seen[i].Succs {
					if seen[i] != b && !slices.Contains(seen, succ) {
						seen = append(seen, succ)
					}
				}
			}
			return !slices.ContainsFunc(seen, func(end *Block) bool { return end != b && len(end.Succs) == 0 })
		}
		deciders := cfg.ControlDependences()
		for _, b := range cfg.Order {
			for _, branch := range cfg.Order {
				want := len(branch.Succs) == 2 && unavoidable(b, branch.Succs[0]) != unavoidable(b, branch.Succs[1])
				if got := slices.Contains(deciders[b.ID], branch); got != want {
					t.Fatalf("that %d decides %d is %v", branch.ID, b.ID, got)
				}
			}
		}
	})
}

// Passes rely on this to skip the branches inside one that they have followed.
func TestABranchControlsAllThatAnInnerOneDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cfg := NewCFG(randomGraph(t))
		for _, outer := range cfg.Order {
			controlled := cfg.Controlled(outer)
			for _, inner := range controlled {
				if slices.ContainsFunc(cfg.Controlled(inner), func(b *Block) bool { return !slices.Contains(controlled, b) }) {
					t.Fatalf("%d controls more than %d", inner.ID, outer.ID)
				}
			}
		}
	})
}

func TestAVariableCostsNothingWhereItIsNotAssigned(t *testing.T) {
	f, variable := &Function{}, &Variable{Type: I32}
	b, ssa := &Builder{Func: f, Block: f.NewBlock()}, &SSA{Func: f}
	ssa.Set(variable, b.Block, b.Const(I32, 7))
	for range 100 {
		b.If(f.Bool(true), func() []*Value { return nil })
	}
	end := b.Emit(Return, Void, ssa.Get(variable, b.Block))
	before := f.ValueCount()
	if ssa.Finish(); !end.Args[0].IsConst(7) || f.ValueCount() != before {
		t.Errorf("the variable is %v, at the cost of %d values", end.Args[0], f.ValueCount()-before)
	}
}
