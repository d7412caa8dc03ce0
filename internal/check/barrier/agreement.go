package barrier

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// The work-items that meet at a barrier must agree on some terms: its flags, some other arguments of the built-in
// function, and the round of each loop around it. Nearly always all of those are plainly the same for the whole group,
// and the barrier gets no test. Otherwise the group's first work-item writes its terms to local memory before the
// barrier, and each work-item compares its own with them afterwards.
//
// The first work-item may reach the next barrier before the others have compared, but not the one after that. So two
// records, used in turn, are enough.

// A term is something that the work-items at a barrier must agree on.
type term struct {
	what  builtins.GroupArgument // or round
	value *ir.Value
}

// round stands for the round of a loop among the arguments.
const round = builtins.GroupArgumentCount

// disagreementTopic announces that a work-item differs from the first of its group in a term.
var disagreementTopic = ir.NewTopic[disagreement]("disagreement")

// A disagreement describes the first term in which a work-item differs.
type disagreement struct {
	What       uint64 // see term
	Own, First uint64
}

// The local memory of the test has a word that says whether the group has been reported, and then the two records.
const termSize = 8

func insert(f *ir.Function, _ *check.Inserted) {
	if !f.Has(ir.Barrier) {
		return
	}
	terms := termsToCompare(f)
	if len(terms) == 0 {
		return
	}
	c := &comparer{ssa: ir.SSA{Func: f}, turn: ir.Variable{Type: ir.I64}}
	for _, list := range terms {
		c.recordSize = max(c.recordSize, termSize*uint64(len(list)))
	}
	c.memory = f.Object(&ir.Object{Space: ir.Local, Size: termSize + 2*c.recordSize, Align: termSize, Internal: true})
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if terms[v] != nil {
			c.Builder = b
			c.compareAcross(v, terms[v])
		}
		return v
	})
	c.ssa.Finish()
}

// termsToCompare returns, for each barrier that has any, the terms in which its work-items may differ.
func termsToCompare(f *ir.Function) map[*ir.Value][]term {
	cfg := ir.NewCFG(f)
	rounds := NewRounds(f, cfg)
	terms := map[*ir.Value][]term{}
	var inLoops []*ir.Value
	for v := range f.Values {
		switch {
		case builtins.GroupArgumentTopic.Matches(v):
			what := builtins.GroupArgument(builtins.GroupArgumentTopic.Operand(v, "Which").Int)
			terms[After(v)] = append(terms[After(v)], term{what, builtins.GroupArgumentTopic.Operand(v, "Value")})
		case check.IsBarrier(v):
			if _, known := analysis.Constant(v.Args[0]); !known {
				terms[v] = append(terms[v], term{builtins.FlagsArgument, v.Args[0]})
			}
			if v.Int != ir.InAnyRound && len(rounds.loopsToCompare(v.Block)) > 0 {
				inLoops = append(inLoops, v)
			}
		}
	}
	if len(terms)+len(inLoops) == 0 {
		return nil
	}

	leadsOn := leadToBarriers(f)
	varying := analysis.Varying(f, cfg, func(branch *ir.Value) bool {
		return !leadsOn[branch.Block.Succs[0].ID] || !leadsOn[branch.Block.Succs[1].ID]
	})
	for barrier, list := range terms {
		terms[barrier] = slices.DeleteFunc(list, func(t term) bool { return !varying.Has(t.value) })
		if len(terms[barrier]) == 0 {
			delete(terms, barrier)
		}
	}
	for _, barrier := range inLoops {
		if !varying.Controls(barrier.Block) {
			continue
		}
		// The rounds come first, since arguments may differ only because they do.
		var first []term
		for _, counter := range rounds.Around(barrier.Block) {
			first = append(first, term{round, counter})
		}
		terms[barrier] = append(first, terms[barrier]...)
	}
	return terms
}

// After returns the barrier of the built-in function that has given a notice.
func After(notice *ir.Value) *ir.Value {
	for v := range notice.Onwards(check.IsBarrier) {
		if check.IsBarrier(v) {
			return v
		}
	}
	panic("no barrier follows the notice " + notice.Notice().Topic.Name())
}

// leadToBarriers says, by block ID, whether a work-item that enters a block may still come to a barrier.
func leadToBarriers(f *ir.Function) []bool {
	leads := make([]bool, f.BlockCount())
	var work []*ir.Block
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Values, check.IsBarrier) {
			work = append(work, b)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if b := work[0]; !leads[b.ID] {
			leads[b.ID] = true
			work = append(work, b.Preds...)
		}
	}
	return leads
}

// IsFirst emits the test of whether a work-item is the first of its group. Even a partial group has that one.
func IsFirst(b *ir.Builder) *ir.Value {
	ids := b.Const(ir.I64, 0)
	for d := range uint64(3) {
		ids = b.Op(ir.Or, ids, b.EmitInt(ir.LocalID, ir.I64, d))
	}
	return b.OpConst(ir.Eq, ids, 0)
}

// A comparer emits the tests of one kernel.
type comparer struct {
	*ir.Builder
	memory     *ir.Value
	recordSize uint64

	ssa  ir.SSA
	turn ir.Variable // 0 for the first record, and recordSize for the second
}

// compareAcross appends a barrier, with the test of its terms around it.
func (c *comparer) compareAcross(barrier *ir.Value, terms []term) {
	always, start := c.Func.Bool(true), c.Const(ir.I64, 0)
	turn := c.ssa.Get(&c.turn, c.Block)
	c.ssa.Set(&c.turn, c.Block, c.OpConst(ir.Xor, turn, c.recordSize))
	place := func(i int) *ir.Value { return c.OpConst(ir.Add, turn, termSize*uint64(1+i)) }
	word := func(t term) *ir.Value { return c.Resize(t.value, ir.I64, ir.ZExt) }

	isFirst := IsFirst(c.Builder)
	for i, t := range terms {
		c.Emit(ir.Write, ir.Void, c.memory, place(i), isFirst, word(t))
	}
	c.Append(barrier)

	differs := c.Func.Bool(false)
	what, own, first := start, start, start
	for i, t := range slices.Backward(terms) {
		mine, theirs := word(t), c.Emit(ir.Read, ir.I64, c.memory, place(i), always)
		here := c.Op(ir.Ne, mine, theirs)
		differs = c.Op(ir.Or, differs, here)
		what = c.Select(here, c.Const(ir.I64, uint64(t.what)), what)
		own = c.Select(here, mine, own)
		first = c.Select(here, theirs, first)
	}
	// Only the lowest work-item that differs is reported, so the others need not call the host.
	isNews := c.All(differs, c.OpConst(ir.Eq, c.EmitInt(ir.Read, ir.I64, ir.InOrder, c.memory, start, always), 0))
	disagreementTopic.Emit(c.Builder, isNews, what, own, first)
	c.EmitInt(ir.Write, ir.Void, ir.InOrder, c.memory, start, isNews, c.Const(ir.I64, 1))
}
