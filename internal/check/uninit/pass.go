package uninit

import (
	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// A pass gives the values of a kernel their poison, and tests it where they are used.
type pass struct {
	propagator
	accesses map[*ir.Value]*check.Access
	// variables has the origins for the variables that were lifted from memory into values.
	variables map[*ir.Object]*ir.Value
	options   check.Options
	choices   choices

	hasHistory     map[any]bool // by node of the moveGraph
	histories      map[*ir.Value]*ir.Value
	mayLand        map[*check.Access]bool // the stores that may leave poison in global memory, apart from padding
	withLandedBits map[*ir.Object]bool
	landing        []store   // those that wait for finishLanding
	elementStart   *ir.Value // what the last store with ir.StartsElement has stored
}

// An openPhi is a phi with the phis of its poison and its history, which have no arguments yet. The history may be nil.
type openPhi struct {
	phi     *ir.Value
	poison  poison
	history *ir.Value
}

func insert(f *ir.Function, inserted *check.Inserted) {
	list, accesses := check.FindAccesses(f)
	u := &pass{
		propagator:     propagator{poisons: map[*ir.Value]poison{}},
		accesses:       accesses,
		variables:      map[*ir.Object]*ir.Value{},
		options:        inserted.Options,
		histories:      map[*ir.Value]*ir.Value{},
		mayLand:        map[*check.Access]bool{},
		withLandedBits: map[*ir.Object]bool{},
	}
	u.choices = findChoices(f)
	suspects := u.findSuspects(f)
	for _, a := range list {
		addShadows(f, a, a.Op != ir.Read && suspects.Has(a.Args[3]))
	}
	u.planMoves(f, list)
	u.shareLandedBits(f)
	var phis []openPhi
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		u.Builder = b
		if len(u.landing) > 0 && (v.Op == ir.Read || v.Op.HasEffect() && v.Op != ir.Write) {
			u.finishLanding()
		}
		if suspects.Has(v) {
			u.addPoison(v)
			u.poisonResults(v)
			if u.hasHistory[v] && !v.Op.IsAccess() {
				u.histories[v] = u.followHistory(v)
			}
			if v.Op == ir.Phi {
				phis = append(phis, openPhi{v, u.poisons[v], u.histories[v]})
			}
		}
		u.checkUse(v)
		return v
	})
	for _, phi := range phis {
		u.completePhi(phi)
	}
}

// findSuspects returns the values that may be uninitialised: those of variables that nothing has written, those
// that are read from tracked memory, and all that is computed from them. No other value needs a poison.
func (u *pass) findSuspects(f *ir.Function) *analysis.Dependents {
	suspects := analysis.NewDependents(f, analysis.Data)
	suspects.StopAt = func(v *ir.Value) bool { return v.Type == ir.Void || v.Op.IsAccess() }
	suspects.Spread(func(v *ir.Value) bool {
		if v.Op == ir.Undef {
			variable, _ := v.Aux.(*ir.Object)
			return variable != nil
		}
		if v.Op == ir.Phi {
			decider := u.choices.deciders[v.Block]
			return decider != nil && suspects.Has(decider)
		}
		return v.Type != ir.Void && v.Op.IsAccess() && u.accesses[v] != nil && reachesTracked(f, u.accesses[v])
	})
	return suspects
}

// addPoison computes the poison of a suspect. That of an access is left to checkAccess.
func (u *pass) addPoison(v *ir.Value) {
	switch {
	case v.Op == ir.Phi: // its arguments may come later; see completePhi
		u.poisons[v] = poison{u.Phi(v.Type.AsInt()), u.Phi(ir.I32)}
	case v.Op == ir.Undef:
		u.poisons[v] = poison{u.Const(v.Type.AsInt(), v.Type.Mask()), u.variableOrigin(v.Aux.(*ir.Object))}
	case v.Op == ir.Extract:
		u.poisons[v] = u.opaque(v.Type, v.Args[0].Args)
	case v.Op == ir.Info || v.Op == ir.Find:
		u.poisons[v] = u.opaque(v.Type, v.Args)
	case v.Op == ir.Shuffle || v.Op == ir.Ballot:
		u.poisons[v] = u.exchange(v)
	case v.Op == ir.Recall:
		u.poisons[v] = u.recall(v)
	case v.Op.IsArithmetic():
		u.poisons[v] = u.arithmetic(v)
	}
}

// completePhi gives the phis of a poison and a history their arguments.
func (u *pass) completePhi(open openPhi) {
	own := open.poison
	for _, arg := range open.phi.Args {
		incoming := u.of(arg)
		own.bits.Args = append(own.bits.Args, incoming.bits)
		own.origin.Args = append(own.origin.Args, incoming.origin)
		if open.history != nil {
			open.history.Args = append(open.history.Args, u.historyOf(arg))
		}
	}
}

// variableOrigin lists a variable among the objects, without bytes, so that an origin can name it.
func (u *pass) variableOrigin(o *ir.Object) *ir.Value {
	if u.variables[o] == nil {
		standIn := &ir.Object{Name: o.Name, Title: o.Title, Space: ir.Private, Align: 1, Type: o.Type, Pos: o.Pos}
		index := u.Func.Object(standIn).Int
		u.variables[o] = u.Const(ir.I32, index<<originBits|index)
	}
	return u.variables[o]
}

// report emits a notice for when the condition holds and any of the values has poison.
func (u *pass) report(use string, condition *ir.Value, values []*ir.Value, target *ir.Value) {
	if poisoned, origin := u.anyOf(values...); !poisoned.IsConst(0) {
		useTopic.WithText(use).Emit(u.Builder, u.All(condition, poisoned), origin, target)
	}
}

func (u *pass) checkUse(v *ir.Value) {
	always := u.Func.Bool(true)
	none := u.Func.NoObject()
	switch v.Op {
	case ir.Branch:
		if v.Int&ir.Implicit == 0 && !u.choices.branches[v] {
			u.report(branchUse, always, v.Args, none)
		}
	case ir.Touch:
		u.report(addressUse, always, v.Args[:2], v.Args[0])
		u.markFourthLane(v)
	case ir.Notify:
		u.checkNotice(v)
	case ir.Mark:
		u.showPoison(v)
	case ir.Clear:
		for _, field := range []ir.Field{Written, taint, history} {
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

func (u *pass) checkNotice(v *ir.Value) {
	condition, none := v.Args[0], u.Func.NoObject()
	switch topic := v.Notice().Topic; topic {
	case builtins.PrintfTopic.Topic:
		u.report(printUse, condition, v.Args[1:], none)
	case builtins.CopyTopic.Topic:
		u.report(eventUse, condition, []*ir.Value{topic.Operand(v, "PassedEvent")}, none)
		delete(u.poisons, topic.Operand(v, "ReturnedEvent")) // the wait for that is no further bug
	case builtins.WaitTopic.Topic:
		u.report(eventUse, condition, []*ir.Value{topic.Operand(v, "Event")}, none)
	default:
		if poisoned, _ := u.anyOf(condition); !poisoned.IsConst(0) {
			// The test of an earlier check means nothing if poison decides it.
			v.Args[0] = u.All(condition, u.Not(poisoned))
		}
	}
}
