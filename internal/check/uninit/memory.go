package uninit

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Private and local memory keep the poison of what is stored in them, as programs copy structs and arrays that are
// only partly written. Storing poison to global memory is reported, and then those bytes count as written,
// unless the poison is harmless there; see history.go.

// isTracked reports whether an object can hold bytes that nobody wrote. A variable at program scope starts as zeros.
func isTracked(f *ir.Function, o *ir.Object) bool {
	return o.Space == ir.Private || o.Space == ir.Local || o.PerLaunch || check.IsBuffer(f, o)
}

func reachesTracked(f *ir.Function, a *check.Access) bool {
	return slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return isTracked(f, o) })
}

func addShadows(f *ir.Function, a *check.Access, storesSuspect bool) {
	for _, o := range a.Targets {
		if isTracked(f, o) {
			f.AddShadow(ir.Shadow{Of: o, Field: Written, Granule: 1, Width: 1})
		}
		if storesSuspect && !check.IsShared(o.Space) {
			f.AddShadow(ir.Shadow{Of: o, Field: taint, Granule: wholeObject, Width: 4})
		}
	}
}

// A store is an access that writes.
type store struct {
	*check.Access
	// elementStart is the first member of the element that the access belongs to, if it has ir.ContinuesElement.
	elementStart *ir.Value
}

func (u *pass) checkAccess(a *check.Access) {
	if a.Int&ir.StartsElement != 0 {
		u.elementStart = a.Args[3]
	}
	if !reachesTracked(u.Func, a) {
		if a.Op != ir.Read {
			u.checkStoredValue(store{a, u.elementStart}, u.Func.Bool(true))
		}
		return
	}
	global := u.isGlobal(a)
	if a.Mode()&ir.Reads != 0 {
		u.poisons[a.Value] = u.load(a, global)
		if u.hasHistory[a.Value] {
			u.histories[a.Value] = u.loadHistory(a, global)
		}
	}
	if a.Mode()&ir.Writes == 0 {
		return
	}
	s := store{a, u.elementStart}
	if replaces(a) {
		u.checkStore(s, global)
		return
	}
	u.checkStoredValue(s, global)
	switch operand := a.Args[3]; a.Aux.(ir.Atomicity).Kind {
	case ir.AtomicAnd:
		u.checkBitUpdate(a, global, u.Not(operand))
	case ir.AtomicOr:
		u.checkBitUpdate(a, global, operand)
	default:
		u.checkUpdate(a, global)
	}
}

// checkStoredValue reports poison that a store may not put in global memory. It returns whether the poison is harmless.
func (u *pass) checkStoredValue(s store, global *ir.Value) (harmless *ir.Value) {
	harmless = u.isHarmless(s)
	u.report(storeUse, u.All(s.Inside(), global, u.Not(harmless)), s.Args[3:], s.Object())
	return harmless
}

// checkStore handles an access that replaces what was in memory.
func (u *pass) checkStore(s store, global *ir.Value) {
	a := s.Access
	if u.mayLand[a] || u.needsLandedBits(a) {
		u.landing = append(u.landing, s)
	} else {
		u.checkStoredValue(s, global)
	}
	stored := u.of(a.Args[3])
	inGlobal := u.Const(stored.bits.Type, 0)
	if isPadding(a) && !global.IsConst(0) && !stored.bits.IsConst(0) && !u.isFourthLane(a) {
		// A copy need not touch padding, so what has been written there stays so.
		shadow, usable := u.writtenShadow(a.Object(), global, a.Inside())
		before := u.Emit(ir.Read, inGlobal.Type, shadow, a.Offset(), usable)
		inGlobal = u.Select(usable, u.Op(ir.And, stored.bits, u.Not(before)), inGlobal)
	}
	u.store(a, global, a.Inside(), poison{u.Select(global, inGlobal, stored.bits), stored.origin})
}

// checkUpdate handles an atomic operation that computes with the old value.
func (u *pass) checkUpdate(a *check.Access, global *ir.Value) {
	old := u.poisons[a.Value]
	operand, expected := a.Args[3], a.Args[4]
	useTopic.WithText(updateUse).Emit(u.Builder, u.All(a.Inside(), global, u.NonZero(old.bits)), old.origin, a.Object())

	// A lane that changes nothing must leave the shadow alone, or it would undo what another lane does at once.
	poisoned, origin := u.anyOf(a.Value, operand, expected)
	changes := u.All(a.Inside(), poisoned)
	none := u.Const(old.bits.Type, 0)
	bits := u.Op(ir.Or, old.bits, u.Op(ir.Or, u.of(operand).bits, u.of(expected).bits))
	u.store(a, global, changes, poison{u.Select(global, none, bits), origin})
	u.storeLandedBits(a, changes, none)
	u.poisons[a.Value] = poison{u.Select(global, none, old.bits), old.origin}
}

// checkBitUpdate handles an atomic And or Or, which writes the decided bits and leaves the others as they are.
// Other work-items may write other bits of the word at the same time, so it changes the shadow atomically too.
func (u *pass) checkBitUpdate(a *check.Access, global, decided *ir.Value) {
	old, operand := u.poisons[a.Value], u.of(a.Args[3])
	none := u.Const(a.Type, 0)
	update := func(kind ir.AtomicKind, shadow, usable, bits *ir.Value) {
		u.EmitAux(ir.Update, a.Type, ir.Atomicity{Kind: kind}, shadow, a.Offset(), usable, bits, none).Int = ir.Hidden
	}
	shadow, usable := u.writtenShadow(a.Object(), global, u.All(a.Inside(), u.NonZero(u.Op(ir.And, old.bits, decided))))
	update(ir.AtomicOr, shadow, usable, decided)
	if u.needsLandedBits(a) {
		shadow, usable = u.landedBits(a, a.Inside())
		update(ir.AtomicAnd, shadow, usable, u.Not(decided))
	}
	if !operand.bits.IsConst(0) {
		bits := u.Op(ir.Or, u.Op(ir.And, old.bits, u.Not(decided)), operand.bits)
		poisons := u.All(a.Inside(), u.NonZero(operand.bits))
		u.store(a, global, poisons, poison{u.Select(global, none, bits), operand.origin})
	}
}

// isGlobal emits the test of whether an access is to global or constant memory.
func (u *pass) isGlobal(a *check.Access) *ir.Value {
	global := u.Func.Bool(slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return check.IsShared(o.Space) }))
	for _, o := range a.Targets {
		if !check.IsShared(o.Space) && !global.IsConst(0) {
			global = u.All(global, u.Op(ir.Ne, a.Object(), u.Func.Object(o)))
		}
	}
	return global
}

// writtenShadow is check.ShadowOf for [Written]. A buffer needs that shadow only while some of it is unwritten.
func (u *pass) writtenShadow(object, global, condition *ir.Value) (shadow, usable *ir.Value) {
	needed := u.Op(ir.Or, u.Not(global), u.NonZero(u.Info(object, ir.FieldUnwritten)))
	return check.ShadowOf(u.Builder, object, Written, u.All(condition, needed))
}

// load returns the poison of what an access reads.
func (u *pass) load(a *check.Access, global *ir.Value) poison {
	t := a.Type.AsInt()
	shadow, usable := u.writtenShadow(a.Object(), global, a.Inside())
	if global.IsConst(0) { // the prover may know that all of it is written
		extent := ir.Extent{Size: a.Size(), Align: 1, Mode: ir.Reads, Space: a.Extent.Space}
		usable = u.EmitAux(ir.MayBeUnwritten, ir.I1, extent, shadow, a.Offset(), usable)
	}
	bits := u.Select(usable, u.Not(u.Emit(ir.Read, t, shadow, a.Offset(), usable)), u.Const(t, 0))
	// In any other launch, this would keep the prover from showing that all reads of the buffer are clean.
	if u.options.MovesUnwritten && u.needsLandedBits(a) {
		shadow, usable = u.landedBits(a, a.Inside())
		bits = u.Op(ir.Or, bits, u.EmitInt(ir.Read, t, ir.Seldom, shadow, a.Offset(), usable))
	}

	// The poison is the object's own, unless some was stored in it from elsewhere.
	cell, hasTaint := check.ShadowOf(u.Builder, a.Object(), taint, u.Func.Bool(true))
	stored := u.Emit(ir.Read, ir.I32, cell, u.Const(ir.I64, 0), hasTaint)
	index := u.ShortIndex(a.Object())
	unwritten := u.Select(u.NonZero(stored), stored, index)
	return poison{bits, u.Op(ir.Or, unwritten, u.OpConst(ir.Shl, u.lastRead(a, unwritten, index), originBits))}
}

// lastRead returns what an origin names as the place that a value was last read from, which is normally the object
// with the given index. In assembly a value travels far from its load, so there the finding points to the load itself.
// For that, each load from memory with a title is listed among the objects, without bytes or a name.
func (u *pass) lastRead(a *check.Access, unwritten, index *ir.Value) *ir.Value {
	const maxObjects = 1 << 10
	o := u.Func.StaticObject(a.Object())
	if o == nil || o.Title == "" || o.Space == ir.Private || len(u.Func.Objects) >= maxObjects {
		return index
	}
	load := u.Func.Object(&ir.Object{Title: o.Title, Space: ir.Private, Align: 1, Pos: a.Pos})
	return u.Select(u.Op(ir.Eq, unwritten, index), u.Const(ir.I32, load.Int), index)
}

// store puts the poison that an access leaves in memory into the shadows, if the condition holds.
func (u *pass) store(a *check.Access, global, condition *ir.Value, stored poison) {
	shadow, usable := u.writtenShadow(a.Object(), global, condition)
	u.Emit(ir.Write, ir.Void, shadow, a.Offset(), usable, u.Not(stored.bits))
	if global.IsConst(1) || replaces(a) && u.of(a.Args[3]).bits.IsConst(0) {
		return
	}
	poisons := u.All(usable, u.NonZero(stored.bits))
	u.storeHistory(a, poisons)
	if !mayBePadding(a) {
		cell, taints := check.ShadowOf(u.Builder, a.Object(), taint, poisons)
		u.Emit(ir.Write, ir.Void, cell, u.Const(ir.I64, 0), taints, u.OpConst(ir.And, stored.origin, 1<<originBits-1))
	}
}

// isFourthLane reports whether a store of padding is to that of a 3-vector; see markFourthLane.
func (u *pass) isFourthLane(a *check.Access) bool {
	if o := u.Func.StaticObject(a.Object()); o != nil {
		for t := range o.Type.Enclosing(constantPart(a.Offset())) {
			if t.Kind == ir.VectorData {
				return true
			}
		}
	}
	return false
}

// markFourthLane counts the padding of a 3-vector as written with it, as programs often read four lanes back.
func (u *pass) markFourthLane(touch *ir.Value) {
	extent := touch.Aux.(ir.Extent)
	object, offset, inside := touch.Args[0], touch.Args[1], touch.Args[2]
	o := u.Func.StaticObject(object)
	if o == nil || !isTracked(u.Func, o) || extent.Mode != ir.Writes || 4*extent.Size != 3*extent.Align {
		return
	}
	for t, within := range o.Type.Enclosing(constantPart(offset)) {
		if t.Kind == ir.VectorData && t.Count == 3 && t.Size == extent.Align && within == 0 {
			lane := ir.IntType(uint(2 * extent.Align)) // a quarter of the vector, in bits
			fits := u.All(inside, u.Fits(offset, extent.Align, u.Info(object, ir.FieldSize)))
			shadow, usable := u.writtenShadow(object, u.Func.Bool(check.IsShared(o.Space)), fits)
			fourth := u.OpConst(ir.Add, offset, extent.Size)
			u.Emit(ir.Write, ir.Void, shadow, fourth, usable, u.Const(lane, lane.Mask()))
		}
	}
}

// constantPart returns the sum of the constant terms of an offset. Unlike ir.Value.SplitOffset, it does not need
// simplified code, in which those terms are already one constant.
func constantPart(offset *ir.Value) uint64 {
	offset = offset.Unmarked()
	if offset.Op == ir.Add {
		return constantPart(offset.Args[0]) + constantPart(offset.Args[1])
	}
	constant, _ := analysis.Constant(offset)
	return constant
}
