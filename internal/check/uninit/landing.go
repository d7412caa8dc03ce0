package uninit

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// Poison that lands in a buffer may make bits unwritten that were written before. A buffer that is partly written has
// its own shadow for that. One that is wholly written has none, and making one for each launch would take as long as
// filling the buffer. So such a buffer gets [LandedBits], which nothing touches until [HasLanded] is set. The buffer
// learns of both when the launch ends.

// addLandingShadows prepares the buffers that a store may leave poison in. Unless evenIfWritten is set, what lands in a
// wholly written buffer counts as written.
func addLandingShadows(f *ir.Function, a *check.Access, evenIfWritten bool) {
	for _, o := range a.Targets {
		if !check.IsBuffer(f, o) {
			continue
		}
		f.AddShadow(ir.Shadow{Of: o, Field: HasLanded, Granule: wholeObject, Width: 1})
		if evenIfWritten {
			f.AddShadow(ir.Shadow{Of: o, Field: LandedBits, Granule: 1, Width: 1})
		}
	}
}

// needsLandedBits reports whether an access may reach a buffer that has [LandedBits], or another name for one.
func (u *pass) needsLandedBits(a *check.Access) bool {
	return slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return u.withLandedBits[o] })
}

// shareLandedBits notes which buffers have [LandedBits]. If buffers overlap, all get them once any has.
func (u *pass) shareLandedBits(f *ir.Function) {
	for _, o := range f.Objects {
		if o.Shadow != nil && o.Shadow.Field == LandedBits {
			u.withLandedBits[o.Shadow.Of] = true
		}
	}
	if !u.options.Aliased || len(u.withLandedBits) == 0 {
		return
	}
	for _, o := range f.Objects {
		if o.IsBuffer() {
			f.AddShadow(ir.Shadow{Of: o, Field: LandedBits, Granule: 1, Width: 1})
			u.withLandedBits[o] = true
		}
	}
}

// hasLanded emits the test of whether poison has landed in the buffer of an access.
func (u *pass) hasLanded(a *check.Access) *ir.Value {
	cell, usable := check.ShadowOf(u.Builder, a.Object(), HasLanded, a.Inside())
	return u.NonZero(u.Emit(ir.Read, ir.I8, cell, u.Const(ir.I64, 0), usable))
}

// finishLanding handles the stores in pass.landing, which are the parts of one access of the source. So far they count
// as having written all their bits. That is nearly always so, and the code for the other case is behind one branch.
func (u *pass) finishLanding() {
	stores := u.landing
	u.landing = nil
	defer func(pos *ir.Pos) { u.Pos = pos }(u.Pos)
	u.Pos = stores[0].Pos
	needed := u.Func.Bool(false)
	if u.needsLandedBits(stores[0].Access) {
		needed = u.mayHaveLanded(stores[0].Access)
	}
	for _, s := range stores {
		if !isPadding(s.Access) {
			poisoned, _ := u.anyOf(s.Args[3])
			needed = u.Op(ir.Or, needed, poisoned)
		}
	}
	u.If(needed, func() []*ir.Value {
		for _, s := range stores {
			u.land(s)
		}
		return nil
	})
}

// land reports the poison of a store, or leaves it in global memory.
func (u *pass) land(s store) {
	a, global := s.Access, u.isGlobal(s.Access)
	harmless := u.checkStoredValue(s, global)
	bits := u.Const(a.AccessType().AsInt(), 0)
	if u.mayLand[a] {
		bits = u.Select(u.All(global, harmless), u.of(a.Args[3]).bits, bits)
		lands := u.All(a.Inside(), u.NonZero(bits))
		shadow, usable := u.writtenShadow(a.Object(), global, lands)
		u.EmitInt(ir.Write, ir.Void, ir.Hidden, shadow, a.Offset(), usable, u.Not(bits))
		// The byte is written only once, or the threads would fight for it.
		cell, isFirst := check.ShadowOf(u.Builder, a.Object(), HasLanded, u.All(lands, u.Not(u.hasLanded(a))))
		u.EmitInt(ir.Write, ir.Void, ir.Seldom, cell, u.Const(ir.I64, 0), isFirst, u.Const(ir.I8, 1))
	}
	u.storeLandedBits(a, a.Inside(), bits)
}

func (u *pass) storeLandedBits(a *check.Access, condition, bits *ir.Value) {
	if u.needsLandedBits(a) {
		shadow, usable := u.landedBits(a, condition)
		u.Emit(ir.Write, ir.Void, shadow, a.Offset(), usable, bits)
	}
}

// mayHaveLanded emits the test of whether the buffer of an access is wholly written, apart from its [LandedBits].
func (u *pass) mayHaveLanded(a *check.Access) *ir.Value {
	wasWritten := u.Not(u.NonZero(u.Info(a.Object(), ir.FieldUnwritten)))
	if u.options.Aliased { // poison may have landed by way of another argument
		return wasWritten
	}
	return u.All(wasWritten, u.hasLanded(a))
}

// landedBits is check.ShadowOf for [LandedBits].
func (u *pass) landedBits(a *check.Access, condition *ir.Value) (shadow, usable *ir.Value) {
	return check.ShadowOf(u.Builder, a.Object(), LandedBits, u.All(condition, u.mayHaveLanded(a)))
}

// dropUnsetLandings is the check's Expand. Where the prover has shown that no poison lands in a buffer, it removes the
// tests of [HasLanded], and with them all use of [LandedBits].
func dropUnsetLandings(f *ir.Function, _ *check.Inserted, _ bool) (changed bool) {
	isCell := func(o *ir.Object) bool { return o != nil && o.Shadow != nil && o.Shadow.Field == HasLanded }
	if !slices.ContainsFunc(f.Objects, isCell) {
		return false
	}
	written := f.Accessed(ir.Write)
	for v := range f.Values {
		if v.Op != ir.Read {
			continue
		}
		if o := f.StaticObject(v.Args[0]); isCell(o) && !written[o] {
			v.Args[2] = f.Bool(false)
			changed = true
		}
	}
	return changed
}
