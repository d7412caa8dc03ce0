package prove

import (
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Most kernels use their local and private memory in the same way in every group: which work-item touches which byte,
// and when, depends on local ids and the launch's arguments alone. Such an object is called repetitive here. Its
// pattern may be too intricate to reason about, as in an FFT, but it can be tried out. A rehearsal is a run of one
// group with every check. If that group has no race on a repetitive object and reads no unwritten byte of it, then no
// group does, and the others can run without those checks.

// RehearsalTopic is the topic of a notice that a read in a rehearsal has met an unwritten byte, or another work-item's
// read. Neither need be a bug, but each limits what the rehearsal proves. The argument is the shadow that shows it.
var RehearsalTopic = ir.NewTopic[struct{ Shadow ir.ObjectArg }]("doubt")

// DropProofs makes a kernel rely on no facts, so that it makes every check, and gives it the notices that a rehearsal
// needs. The race check must have inserted its accesses to stamps already.
func DropProofs(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.MayBeUnwritten:
			t := ir.IntType(8 * uint(v.Aux.(ir.Extent).Size))
			unwritten := b.OpConst(ir.Ne, b.Emit(ir.Read, t, slices.Clone(v.Args)...), t.Mask())
			RehearsalTopic.Emit(b, b.Op(ir.And, v.Args[2], unwritten), v.Args[0])
			return v.Args[2]
		case ir.MayRace:
			return v.Args[2]
		case ir.Write:
			o := f.StaticObject(v.Args[0])
			if o != nil && o.Space == ir.Local && o.Shadow != nil && o.Shadow.Field == race.OtherReader {
				RehearsalTopic.Emit(b, v.Args[2], v.Args[0])
			}
		}
		return v
	})
}

// AfterRehearsal is ProveRange for a launch of which one group has run with every check. The suspects, by index,
// are the objects that had a race in that run and the shadows that a notice of [RehearsalTopic] named.
func (p *Prover) AfterRehearsal(launch *engine.Launch, r *Range, suspects []bool) *Facts {
	a := p.analyse(launch, r, nil)
	mayRace := p.analyseWithFills(launch, r).findPossibleRaces()
	cleared, ifUnshared := a.findRepetitive(mayRace)
	for i, o := range p.f.Objects {
		cleared[i] = cleared[i] && !suspects[i]
		if o.Shadow != nil && o.Shadow.Field == race.OtherReader && suspects[i] {
			if owner := slices.Index(p.f.Objects, o.Shadow.Of); ifUnshared[owner] {
				cleared[owner] = false
			}
		}
	}
	for i, isFilled := range a.findFilled() {
		cleared[i] = cleared[i] || isFilled
	}
	return p.analyseAssuming(launch, r, cleared).facts(mayRace)
}

// analyseAssuming is analyse for objects of which each byte that is read is known to have been written. The value that
// was written might still be uninitialised. So it assumes that all reads give initialised values, and gives up each
// object for which it does not follow that all writes store them. That may affect other objects, so it repeats the test
// until no more are given up.
func (p *Prover) analyseAssuming(launch *engine.Launch, r *Range, cleared []bool) (a *launchAnalysis) {
	for again := true; again; {
		a = p.analyse(launch, r, cleared)
		again = false
		for _, v := range p.shadowUpdates {
			if a.isCleared(v) && a.mayMarkUnwritten(v) {
				cleared[v.Args[0].Int] = false
				again = true
			}
		}
	}
	return a
}

// isCleared reports whether v is about an object that is known to have no unwritten reads and no races.
func (a *launchAnalysis) isCleared(v *ir.Value) bool {
	return a.cleared != nil && v.Args[0].Op == ir.Const && a.cleared[v.Args[0].Int]
}

// mayMarkUnwritten reports whether v, one of the shadowUpdates, may store something other than all ones in its shadow.
func (a *launchAnalysis) mayMarkUnwritten(v *ir.Value) bool {
	return v.Op == ir.Write && a.reached[v.Block.ID] && a.at(v.Args[3], v.Block, 0) != exactly(-1)
}

// mayMarkWritten reports whether a write may be to the shadow that says which bits of local or private memory are
// initialised.
func mayMarkWritten(f *ir.Function, write *ir.Value) bool {
	targets, _ := f.Targets(write.Args[0])
	return slices.ContainsFunc(targets, func(o *ir.Object) bool {
		return o.Shadow != nil && o.Shadow.Field == uninit.Written && o.Space != ir.Global
	})
}

// findRepetitive returns, by index, the objects that have unanswered questions, all of which every group answers alike.
// Those in ifUnshared have accesses that only some groups make. For them that holds only if no two work-items read
// one byte between the same barriers.
func (a *launchAnalysis) findRepetitive(mayRace map[*ir.Value]bool) (repetitive, ifUnshared []bool) {
	repetitive = make([]bool, len(a.f.Objects))
	ifUnshared = make([]bool, len(a.f.Objects))
	isAnswered := func(v *ir.Value) bool { return (v.Op != ir.MayBeUnwritten || a.isCleared(v)) && !mayRace[v] }
	unanswered := slices.DeleteFunc(slices.Clone(a.questions), isAnswered)
	if len(unanswered) == 0 {
		return repetitive, ifUnshared
	}
	variance := a.findVariance()
	if variance.affectsBarriers() {
		return repetitive, ifUnshared
	}
	differs := make([]bool, len(a.f.Objects))
	for _, v := range slices.Concat(unanswered, a.shadowUpdates) {
		if !a.reached[v.Block.ID] {
			continue
		}
		sometimes := variance.varying.Controls(v.Block) && !variance.hasTwinOnEveryWay(v)
		placeVaries := v.Args[0].Op != ir.Const || variance.varying.HasAny(v.Args[:min(len(v.Args), 3)]...)
		varies := placeVaries || sometimes && !variance.repeatsRead(v)
		targets, _ := a.f.Targets(v.Args[0])
		for _, o := range targets {
			i := slices.Index(a.f.Objects, o)
			differs[i] = differs[i] || varies || o.Space != ir.Local && o.Space != ir.Private
			// Only the stamps of plain reads show that two work-items share a byte.
			differs[i] = differs[i] || race.DependsOnTiming(a.f, o) || sometimes && !race.HasOnlyPlainAccesses(a.f, o)
			repetitive[i] = (repetitive[i] || isQuestion(v)) && !differs[i]
			ifUnshared[i] = ifUnshared[i] || sometimes
		}
	}
	return repetitive, ifUnshared
}

// affectsBarriers reports whether groups may differ in the barriers that they pass, or in the flags of those. The same
// goes for the other things that order accesses, such as the wait for an asynchronous copy.
func (r *variance) affectsBarriers() bool {
	for v := range r.f.Values {
		if !race.Orders(v) || !r.reached[v.Block.ID] {
			continue
		}
		if r.varying.Controls(v.Block) || v.Args[0].Op != ir.Const || r.varying.HasAny(v.Args...) {
			return true
		}
	}
	return false
}

// repeatsRead reports whether an access that runs only for some data is to bytes which its work-item has just read in
// any case, as in `if (a[i] > a[j]) swap`. It then neither finds them unwritten nor shares them with more work-items.
func (r *variance) repeatsRead(v *ir.Value) bool {
	if v.Op == ir.Clear {
		return false
	}
	op := v.Op // of the question that the earlier read has
	var size uint64
	if v.Op == ir.Write {
		op = ir.MayBeUnwritten
		size = v.AccessType().Size()
	} else {
		size = v.Aux.(ir.Extent).Size
	}
	for _, earlier := range slices.Backward(r.lastCommonBlock(v.Block).Values) {
		if race.Orders(earlier) || earlier.Op == ir.Clear {
			break
		}
		extent, _ := earlier.Aux.(ir.Extent)
		readsAsMuch := earlier.Op == op && extent.Mode == ir.Reads && extent.Size == size
		if readsAsMuch && slices.Equal(earlier.Args, v.Args[:3]) {
			return true
		}
	}
	return false
}
