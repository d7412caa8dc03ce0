package check

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// uninitTopic has the poison's origin and, for a store or an address, the object. Its text is one of the uses.
var uninitTopic = ir.NewVariadicTopic[struct{}]("uninit").Topic

const (
	branchUse  = "branch"
	addressUse = "address"
	storeUse   = "store"
	updateUse  = "update"
	printUse   = "print"
)

type uninitPass struct {
	propagator
	accesses  map[*ir.Value]*access
	variables map[*ir.Object]*ir.Value // the origins for variables that are no longer in memory
}

func insertUninit(f *ir.Function, _ *Inserted) {
	list, accesses := findAccesses(f)
	u := &uninitPass{propagator{poisons: map[*ir.Value]poison{}}, accesses, map[*ir.Object]*ir.Value{}}
	suspects := u.findSuspects(f)
	for _, a := range list {
		addWrittenShadows(f, a, a.Op != ir.Read && suspects[a.Args[3]])
	}
	var phis []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		u.Builder = b
		switch {
		case !suspects[v]:
		case v.Op == ir.Phi:
			u.poisons[v], phis = poison{b.Phi(bitsType(v.Type)), b.Phi(ir.I32)}, append(phis, v)
		case v.Op == ir.Undef:
			u.poisons[v] = poison{b.Const(bitsType(v.Type), v.Type.Mask()), u.variableOrigin(v.Aux.(*ir.Object))}
		case v.Op == ir.Extract || v.Op == ir.Info || v.Op == ir.Find:
			operands := v.Args
			if v.Op == ir.Extract {
				operands = v.Args[0].Args
			}
			poisoned, origin := u.anyOf(operands...)
			u.poisons[v] = poison{u.spread(poisoned, v.Type), origin}
		case v.Op == ir.Shuffle || v.Op == ir.Ballot:
			u.poisons[v] = u.exchange(v)
		case v.Op == ir.Recall:
			u.poisons[v] = u.recall(v)
		case v.Op.IsArithmetic():
			u.poisons[v] = u.arithmetic(v)
		}
		u.checkUse(v)
		return v
	})
	for _, phi := range phis {
		own := u.poisons[phi]
		for _, arg := range phi.Args {
			incoming, has := u.poisons[arg]
			if !has {
				incoming = poison{f.Const(own.bits.Type, 0), f.Const(ir.I32, 0)}
			}
			own.bits.Args, own.origin.Args = append(own.bits.Args, incoming.bits), append(own.origin.Args, incoming.origin)
		}
	}
}

func tracked(f *ir.Function, o *ir.Object) bool {
	return o.Space == ir.Private || o.Space == ir.Local || o.PerLaunch || isBuffer(f, o)
}

// findSuspects returns the values that may be uninitialised.
func (u *uninitPass) findSuspects(f *ir.Function) map[*ir.Value]bool {
	suspects := map[*ir.Value]bool{}
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			if suspects[v] || v.Type == ir.Void {
				continue
			}
			var suspect bool
			switch object, _ := v.Aux.(*ir.Object); {
			case v.Op == ir.Undef:
				suspect = object != nil
			case v.Op.IsAccess():
				suspect = u.accesses[v] != nil && slices.ContainsFunc(u.accesses[v].targets, func(o *ir.Object) bool { return tracked(f, o) })
			default:
				suspect = slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return suspects[arg] })
			}
			if suspect {
				suspects[v], changed = true, true
			}
		}
	}
	return suspects
}

func addWrittenShadows(f *ir.Function, a *access, storesSuspect bool) {
	for _, o := range a.targets {
		if tracked(f, o) {
			f.AddShadow(ir.Shadow{Of: o, Field: FieldWritten, Granule: 1, Width: 1})
		}
		if storesSuspect && !isShared(o.Space) {
			f.AddShadow(ir.Shadow{Of: o, Field: FieldTaint, Granule: 1 << 32, Width: 4})
		}
	}
}

// variableOrigin lists a variable among the objects, without bytes, so that an origin can name it.
func (u *uninitPass) variableOrigin(o *ir.Object) *ir.Value {
	if u.variables[o] == nil {
		index := u.Func.Object(&ir.Object{Name: o.Name, Title: o.Title, Space: ir.Private, Align: 1, Type: o.Type, Pos: o.Pos}).Int
		u.variables[o] = u.Const(ir.I32, index<<originBits|index)
	}
	return u.variables[o]
}

func (u *uninitPass) report(use string, condition *ir.Value, values []*ir.Value, object *ir.Value) {
	if poisoned, origin := u.anyOf(values...); !poisoned.IsConst(0) {
		notify(u.Builder, all(u.Builder, condition, poisoned), ir.Notice{Topic: uninitTopic, Text: use}, origin, object)
	}
}

func (u *uninitPass) checkUse(v *ir.Value) {
	always, none := u.Func.Bool(true), u.Func.NoObject()
	switch v.Op {
	case ir.Branch:
		if v.Int != ir.Implicit {
			u.report(branchUse, always, v.Args, none)
		}
	case ir.Touch:
		u.report(addressUse, always, v.Args[:2], v.Args[0])
		u.markFourthLane(v)
	case ir.Notify:
		if v.Aux.(ir.Notice).Topic == builtins.PrintfTopic.Topic {
			u.report(printUse, v.Args[0], v.Args[1:], none)
		} else if poisoned, _ := u.anyOf(v.Args[0]); !poisoned.IsConst(0) {
			v.Args[0] = all(u.Builder, v.Args[0], u.Not(poisoned))
		}
	case ir.Mark:
		u.showPoison(v)
	case ir.Clear:
		for _, field := range []ir.Field{FieldWritten, FieldTaint} {
			if shadow := u.Func.ShadowOf(u.Func.StaticObject(v.Args[0]), field); shadow != nil {
				u.Emit(ir.Clear, ir.Void, u.Func.Object(shadow))
			}
		}
	case ir.Read, ir.Write, ir.Update:
		if a := u.accesses[v]; a != nil {
			u.checkAccess(a)
		}
	}
}

func (u *uninitPass) checkAccess(a *access) {
	if !slices.ContainsFunc(a.targets, func(o *ir.Object) bool { return tracked(u.Func, o) }) {
		if a.Op != ir.Read && a.Int != ir.MaybePadding { // a variable at program scope, which starts as zeros
			u.report(storeUse, a.inside(), a.Args[3:], a.object())
		}
		return
	}
	global := u.isGlobal(a)
	if a.mode()&ir.Reads != 0 {
		u.poisons[a.Value] = u.load(a, global)
	}
	if a.mode()&ir.Writes == 0 {
		return
	}
	inGlobal := all(u.Builder, a.inside(), global)
	if a.Op == ir.Update || a.Int != ir.MaybePadding {
		u.report(storeUse, inGlobal, a.Args[3:], a.object())
	}
	if a.mode()&ir.Reads == 0 || a.Aux.(ir.Atomicity).Kind == ir.AtomicExchange {
		u.store(a, global, a.inside(), u.of(a.Args[3]))
		return
	}
	u.checkUpdate(a, global, inGlobal)
}

// checkUpdate handles an atomic operation whose result depends on the old value.
func (u *uninitPass) checkUpdate(a *access, global, inGlobal *ir.Value) {
	old, operand := u.poisons[a.Value], a.Args[3]
	surviving := old.bits
	switch a.Aux.(ir.Atomicity).Kind {
	case ir.AtomicAnd:
		surviving = u.Op(ir.And, surviving, operand)
	case ir.AtomicOr:
		surviving = u.Op(ir.And, surviving, u.Not(operand))
	}
	notify(u.Builder, all(u.Builder, inGlobal, nonZero(u.Builder, surviving)), ir.Notice{Topic: uninitTopic, Text: updateUse}, old.origin, a.object())
	// A lane that changes nothing must leave the shadow alone, or it would undo what another lane does at once.
	poisoned, origin := u.anyOf(a.Value, operand, a.Args[4])
	u.store(a, global, all(u.Builder, a.inside(), poisoned), poison{u.Op(ir.Or, surviving, u.Op(ir.Or, u.of(operand).bits, u.of(a.Args[4]).bits)), origin})
	u.poisons[a.Value] = poison{u.Select(global, u.Const(old.bits.Type, 0), old.bits), old.origin}
}

// isGlobal returns whether an access is to memory that outlives the launch.
func (u *uninitPass) isGlobal(a *access) *ir.Value {
	global := u.Func.Bool(slices.ContainsFunc(a.targets, func(o *ir.Object) bool { return isShared(o.Space) }))
	for _, o := range a.targets {
		if !isShared(o.Space) && !global.IsConst(0) {
			global = all(u.Builder, global, u.Op(ir.Ne, a.object(), u.Func.Object(o)))
		}
	}
	return global
}

// written returns an access's shadow, which a buffer needs only while some of it is unwritten.
func (u *uninitPass) written(a *access, global, inside *ir.Value) (shadow, usable *ir.Value) {
	needed := u.Op(ir.Or, u.Not(global), nonZero(u.Builder, u.Info(a.object(), ir.FieldUnwritten)))
	return a.shadow(u.Builder, FieldWritten, all(u.Builder, inside, needed))
}

func (u *uninitPass) load(a *access, global *ir.Value) poison {
	t := bitsType(a.Type)
	shadow, usable := u.written(a, global, a.inside())
	if global.IsConst(0) {
		usable = u.EmitAux(ir.MayBeUnwritten, ir.I1, ir.Extent{Size: a.size(), Align: 1, Mode: ir.Reads, Space: a.extent.Space}, shadow, a.offset(), usable)
	}
	bits := u.Select(usable, u.Not(u.Emit(ir.Read, t, shadow, a.offset(), usable)), u.Const(t, 0))
	cell, tainted := a.shadow(u.Builder, FieldTaint, u.Func.Bool(true))
	source, index := u.Emit(ir.Read, ir.I32, cell, u.Const(ir.I64, 0), tainted), u.ShortIndex(a.object())
	source = u.Select(nonZero(u.Builder, source), source, index)
	return poison{bits, u.Op(ir.Or, source, u.OpConst(ir.Shl, u.through(a, source, index), originBits))}
}

// through returns what an origin names as the place that a value was last read from. In assembly a value travels
// far from its load, so a load from LDS or GDS is listed among the objects, without bytes or a name, to be named itself.
func (u *uninitPass) through(a *access, source, index *ir.Value) *ir.Value {
	const room = 1 << 10
	o := u.Func.StaticObject(a.object())
	if o == nil || o.Title == "" || o.Space == ir.Private || len(u.Func.Objects) >= room {
		return index
	}
	load := u.Func.Object(&ir.Object{Title: o.Title, Space: ir.Private, Align: 1, Pos: a.Pos})
	return u.Select(u.Op(ir.Eq, source, index), u.Const(ir.I32, load.Int), index)
}

// store keeps poison in private and local memory. In global memory it has been reported, and ends.
func (u *uninitPass) store(a *access, global, condition *ir.Value, stored poison) {
	shadow, usable := u.written(a, global, condition)
	u.Emit(ir.Write, ir.Void, shadow, a.offset(), usable, u.Not(u.Select(global, u.Const(stored.bits.Type, 0), stored.bits)))
	if stored.bits.IsConst(0) || global.IsConst(1) || a.Op == ir.Write && a.Int == ir.MaybePadding {
		return
	}
	cell, tainted := a.shadow(u.Builder, FieldTaint, all(u.Builder, usable, nonZero(u.Builder, stored.bits)))
	u.Emit(ir.Write, ir.Void, cell, u.Const(ir.I64, 0), tainted, u.OpConst(ir.And, stored.origin, 1<<originBits-1))
}

// markFourthLane counts the padding of a 3-vector as written with it, as programs often read four lanes back.
func (u *uninitPass) markFourthLane(touch *ir.Value) {
	extent, o := touch.Aux.(ir.Extent), u.Func.StaticObject(touch.Args[0])
	if o == nil || !tracked(u.Func, o) || extent.Mode != ir.Writes || 4*extent.Size != 3*extent.Align {
		return
	}
	for t, offset := range o.Type.Enclosing(constantPart(touch.Args[1])) {
		if t.Kind == ir.VectorData && t.Count == 3 && t.Size == extent.Align && offset == 0 {
			lane := ir.IntType(uint(2 * extent.Align))
			inside := all(u.Builder, touch.Args[2], u.Fits(touch.Args[1], extent.Align, u.Info(touch.Args[0], ir.FieldSize)))
			shadow, usable := u.written(&access{Value: touch}, u.Func.Bool(isShared(o.Space)), inside)
			u.Emit(ir.Write, ir.Void, shadow, u.OpConst(ir.Add, touch.Args[1], extent.Size), usable, u.Const(lane, lane.Mask()))
		}
	}
}

func constantPart(offset *ir.Value) uint64 {
	if offset = offset.Unmarked(); offset.Op == ir.Add {
		return constantPart(offset.Args[0]) + constantPart(offset.Args[1])
	}
	constant, _ := analysis.Constant(offset)
	return constant
}

func classifyUninit(_ *LaunchInfo, t *tally) {
	t.kind, t.object = finding.Uninitialized, uint32(t.first.args[0])
}

// sources returns the object that nobody wrote, and the one that its value was last read from.
func (t *tally) sources() (source, through uint32) {
	return t.object & (1<<originBits - 1), t.object >> originBits
}

func explainUninit(s *LaunchInfo, t *tally, f *finding.Finding) {
	target := "an access"
	if object := uint32(t.first.args[1]); object != 0 {
		target = s.Subject(object).String()
	}
	f.Message = map[string]string{
		branchUse:  "a branch depends on an uninitialised value",
		addressUse: fmt.Sprintf("the address in %s depends on an uninitialised value", target),
		storeUse:   "an uninitialised value is stored to " + target,
		updateUse:  "an atomic operation updates uninitialised memory in " + target,
		printUse:   "an uninitialised value is printed",
	}[t.first.Text]

	source, through := t.sources()
	subject := s.Subject(source)
	subject.describe(f)
	for i := range f.Related {
		f.Related[i].Role = "origin"
	}
	switch {
	case subject.View != nil:
		f.Detail = fmt.Sprintf("it comes from a part of %v that neither the host nor a kernel has written", subject)
		f.Hint = "write or fill the buffer first; a new buffer holds whatever the device had there"
	case source == 0:
		f.Detail, f.Object = "it comes from a block of shared virtual memory that nobody has written", nil
	case subject.Name == "" || subject.Name == "retval":
		f.Detail, f.Object = "it comes from a function that ends without returning a value", nil
	default:
		f.Detail = fmt.Sprintf("it comes from %v, which was read before it was written", subject)
	}
	if load := s.Subject(through); load.Title != "" && load.Name == "" {
		f.Related = slices.Insert(f.Related, 0, finding.Related{Role: "origin", Text: "the unwritten " + load.Title + " is read", Stack: Stack(load.Pos)})
	} else if through != source {
		f.Detail += fmt.Sprintf(", by way of %v", s.Subject(through))
	}
}
