package uninit

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// The history of a value, an I8, says what has happened to its poisoned bits. It decides whether storing them to global
// memory is a bug. If poison with several histories meets in a value, the greatest counts.
const (
	// moved bits come from a buffer as they are. They may be stored anywhere.
	moved = iota
	// masked bits come from a buffer, and others next to them have been set or cleared. They may go back to that buffer.
	masked
	// copied bits come from a variable as they are. They may be stored as the unused elements of an array in a struct.
	copied
	// computed bits are all others.
	computed
)

// historyOf returns the history of v's poison, which means nothing while v has none.
func (u *pass) historyOf(v *ir.Value) *ir.Value {
	if own := u.histories[v]; own != nil {
		return own
	}
	return u.Const(ir.I8, computed)
}

// followHistory returns the history of a value that is no access, once it has its poison.
func (u *pass) followHistory(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Phi: // see completePhi
		return u.Phi(ir.I8)
	case ir.Undef:
		return u.Const(ir.I8, copied)
	case ir.And, ir.Or:
		return u.maskingHistory(v)
	case ir.Select:
		return u.unlessPoisoned(v.Args[0], u.Select(v.Args[0], u.historyOf(v.Args[1]), u.historyOf(v.Args[2])))
	case ir.Shuffle:
		return u.unlessPoisoned(v.Args[1], u.Op(ir.Shuffle, u.historyOf(v.Args[0]), v.Args[1]))
	}
	return u.historyOf(v.Args[0])
}

// unlessPoisoned returns the history of a value that another one has chosen.
func (u *pass) unlessPoisoned(chooser, chosen *ir.Value) *ir.Value {
	poisoned, _ := u.anyOf(chooser)
	return u.Select(poisoned, u.Const(ir.I8, computed), chosen)
}

// maskingHistory is the rule for And and Or.
func (u *pass) maskingHistory(v *ir.Value) *ir.Value {
	px, py := u.of(v.Args[0]).bits, u.of(v.Args[1]).bits
	none := u.Const(ir.I8, moved)
	result := u.Select(u.Op(ir.Eq, u.of(v).bits, u.Op(ir.Or, px, py)), none, u.Const(ir.I8, masked))
	for _, operand := range v.Args {
		result = u.Op(ir.UMax, result, u.Select(u.NonZero(u.of(operand).bits), u.historyOf(operand), none))
	}
	return u.Select(u.NonZero(u.Op(ir.And, px, py)), u.Const(ir.I8, computed), result)
}

// loadHistory returns the history of what an access reads, which is that of its first poisoned byte.
func (u *pass) loadHistory(a *check.Access, global *ir.Value) *ir.Value {
	if global.IsConst(1) {
		return u.Const(ir.I8, moved)
	}
	bits := u.of(a.Value).bits
	shadow, usable := check.ShadowOf(u.Builder, a.Object(), history, u.NonZero(bits))
	bytes := u.EmitInt(ir.Read, bits.Type, ir.Seldom, shadow, a.Offset(), usable)
	first := u.Op(ir.LShr, bytes, u.OpConst(ir.And, u.Op(ir.Ctz, bits), ^uint64(7)))
	return u.Select(global, u.Const(ir.I8, moved), u.OpConst(ir.Xor, u.Resize(first, ir.I8, ir.ZExt), copied))
}

// storeHistory keeps the history of the poison that an access stores in a variable, if the condition holds.
func (u *pass) storeHistory(a *check.Access, condition *ir.Value) {
	if !slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return u.hasHistory[o] }) {
		return
	}
	stored := u.Const(ir.I8, computed)
	if replaces(a) {
		stored = u.historyOf(a.Args[3])
	}
	oneByte := u.Resize(u.OpConst(ir.Xor, stored, copied), a.AccessType().AsInt(), ir.ZExt)
	shadow, usable := check.ShadowOf(u.Builder, a.Object(), history, condition)
	u.EmitInt(ir.Write, ir.Void, ir.Seldom, shadow, a.Offset(), usable, u.OpConst(ir.Mul, oneByte, 0x0101010101010101))
}

// isHarmless emits the test of whether the poison that an access stores may go to global memory without a finding.
func (u *pass) isHarmless(s store) *ir.Value {
	a := s.Access
	if mayBePadding(a) || !u.mayLand[a] {
		return u.Func.Bool(mayBePadding(a))
	}
	source := u.OpConst(ir.And, u.of(a.Args[3]).origin, 1<<originBits-1)
	goesBack := u.Op(ir.Eq, source, u.ShortIndex(a.Object()))
	allowed := u.Select(goesBack, u.Const(ir.I8, masked), u.Const(ir.I8, moved))
	if mayBeUnused(a) {
		allowed = u.Select(u.isUnused(s), u.Const(ir.I8, copied), allowed)
	}
	return u.Op(ir.ULe, u.historyOf(a.Args[3]), allowed)
}

// isUnused emits the test of whether a store with poison is to an unused element of an array. An element that is a
// struct counts as used if its first member has been written.
func (u *pass) isUnused(s store) *ir.Value {
	if s.Int&ir.ContinuesElement == 0 {
		return u.Func.Bool(true)
	}
	poisoned, _ := u.anyOf(s.elementStart)
	return poisoned
}
