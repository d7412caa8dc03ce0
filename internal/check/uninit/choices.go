package uninit

import (
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// The operators ?:, && and || come as branches. If their arms only compute, a GPU evaluates both and selects a result.
// So an uninitialised condition is no bug there, and only poisons the result, as it does that of an ir.Select:
//
//	v = v > 0 ? v : 0.1f * v; // no finding, unless v is used later

// choices are the branches of a kernel that only select a value.
type choices struct {
	branches map[*ir.Value]bool
	// deciders has a value for each block at which such branches join. It stands right after the block's phis, and has
	// poison if one of the conditions on the way there had.
	deciders map[*ir.Block]*ir.Value
	// results has the phis that each decider chooses for.
	results map[*ir.Value][]*ir.Value
}

// findChoices finds the branches that only select, and adds their deciders to the kernel.
func findChoices(f *ir.Function) choices {
	c := choices{map[*ir.Value]bool{}, map[*ir.Block]*ir.Value{}, map[*ir.Value][]*ir.Value{}}
	maySelect := func(b *ir.Block) bool { return b.Terminator().Int&ir.InExpression != 0 }
	if !slices.ContainsFunc(f.Blocks, maySelect) {
		return c
	}
	cfg := ir.NewCFG(f)
	ssa := &ir.SSA{Func: f}
	variables := map[*ir.Block]*ir.Variable{} // by join
	for _, block := range f.Blocks {
		if !maySelect(block) {
			continue
		}
		join := joinOfPureArms(cfg, block)
		if join == nil {
			continue
		}
		if variables[join] == nil {
			variables[join] = &ir.Variable{Type: ir.I1}
			ssa.Set(variables[join], cfg.Dominator(join), f.Bool(false))
			c.addDecider(f, join, ssa.Get(variables[join], join))
		}
		branch := block.Terminator()
		c.branches[branch] = true
		f.Before(branch, func(b *ir.Builder) {
			// Only the poison of the result matters, and Xor passes on that of both operands.
			ssa.Set(variables[join], block, b.Op(ir.Xor, ssa.Get(variables[join], block), branch.Args[0]))
		})
	}
	ssa.Finish()
	return c
}

func (c choices) addDecider(f *ir.Function, join *ir.Block, conditions *ir.Value) {
	phis := slices.Clone(join.Phis())
	f.Before(join.Values[len(phis)], func(b *ir.Builder) { c.deciders[join] = b.Not(conditions) })
	c.results[c.deciders[join]] = phis
}

// joinOfPureArms returns the block at which the paths from a branch meet, if they only compute until then.
// Otherwise it returns nil.
func joinOfPureArms(cfg *ir.CFG, branch *ir.Block) *ir.Block {
	arms := cfg.Controlled(branch)
	var join *ir.Block
	for _, b := range arms {
		if b == branch || slices.ContainsFunc(b.Values, hasEffect) {
			return nil
		}
		for _, next := range b.Succs {
			if !slices.Contains(arms, next) {
				join = next
			}
		}
	}
	if join == nil || cfg.LoopOf(join) != cfg.LoopOf(cfg.Dominator(join)) {
		return nil
	}
	return join
}

// hasEffect reports whether v accesses memory, or does more than compute a value. The tests of checks do not count.
func hasEffect(v *ir.Value) bool {
	switch v.Op {
	case ir.Jump, ir.Branch, ir.Call, ir.Mark:
		return false
	case ir.Notify:
		return builtins.PrintfTopic.Matches(v)
	}
	return v.Op.HasEffect() || v.Op == ir.Shuffle || v.Op == ir.Ballot
}

// poisonResults gives the poison of a decider, which has just been computed, to the phis that it chooses for.
func (u *pass) poisonResults(decider *ir.Value) {
	unsure := u.of(decider)
	for _, phi := range u.choices.results[decider] {
		own := u.of(phi)
		u.poisons[phi] = poison{
			u.Op(ir.Or, own.bits, u.spread(unsure.bits, phi.Type)),
			u.Select(unsure.bits, unsure.origin, own.origin),
		}
		if u.histories[phi] != nil {
			u.histories[phi] = u.Select(unsure.bits, u.Const(ir.I8, computed), u.histories[phi])
		}
	}
}
