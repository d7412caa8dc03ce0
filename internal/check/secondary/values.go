package secondary

import (
	"encoding/binary"
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// wrongValues are the values that a bug makes wrong, and all that depends on them
// through operands, branches and memory.
type wrongValues struct {
	inserted *check.Inserted
	slice    *analysis.Dependents
	// misdirected returns the values among them that come by a wrong path or from a wrong place.
	misdirected func() *analysis.Dependents
	// arbitrary says that the bug is a branch on an uninitialised value, which may go either way.
	arbitrary bool
}

// knownSlices has the results of wrongValuesOf for one kernel. The launches of a kernel with many bugs show ever new
// combinations of them, but each bug goes wrong in the same values.
type knownSlices struct {
	mutex     sync.Mutex
	bySources map[sliceKey]*wrongValues
}

type sliceKey struct {
	sources   string // their IDs
	arbitrary bool
}

// maxKnownSlices bounds the memory for them.
const maxKnownSlices = 256

var knownSlicesKey = check.NewKey[knownSlices]()

func wrongValuesOf(inserted *check.Inserted, cause *check.Tally) *wrongValues {
	sources := sourcesOf(inserted, cause)
	var ids []byte
	for _, v := range sources {
		ids = binary.AppendUvarint(ids, uint64(v.ID))
	}
	key := sliceKey{string(ids), cause.Kind == finding.Uninitialized}

	known := knownSlicesKey.In(&inserted.Store)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if wrong := known.bySources[key]; wrong != nil {
		return wrong
	}
	if known.bySources == nil || len(known.bySources) == maxKnownSlices {
		known.bySources = map[sliceKey]*wrongValues{}
	}
	slice := newSlice(inserted)
	for _, v := range sources {
		slice.Add(v)
	}
	known.bySources[key] = newWrongValues(inserted, slice, key.arbitrary)
	return known.bySources[key]
}

// valuesFromLocalMemory takes all local memory for wrong, as it may be when a group's barriers have failed.
func valuesFromLocalMemory(inserted *check.Inserted) *wrongValues {
	slice := newSlice(inserted)
	for _, o := range inserted.Source.Objects {
		if o.Space == ir.Local {
			slice.AddObject(o)
		}
	}
	return newWrongValues(inserted, slice, false)
}

func newSlice(inserted *check.Inserted) *analysis.Dependents {
	slice := analysis.NewDependents(inserted.Source, analysis.Control|analysis.Memory)
	slice.CFG = inserted.SourceCFG()
	return slice
}

// newWrongValues completes a slice that has its sources.
func newWrongValues(inserted *check.Inserted, slice *analysis.Dependents, arbitrary bool) *wrongValues {
	slice.Spread(func(*ir.Value) bool { return false })
	misdirected := sync.OnceValue(func() *analysis.Dependents {
		return analysis.DependentsOf(inserted.Source, analysis.Data, func(v *ir.Value) bool {
			return v.Op == ir.Phi && slice.Chooses(v) || v.Op == ir.Read && slice.Has(v.Args[1])
		})
	})
	return &wrongValues{inserted: inserted, slice: slice, misdirected: misdirected, arbitrary: arbitrary}
}

// onLinesOf returns the values on the lines that a tally is about. A race is about two.
func onLinesOf(inserted *check.Inserted, t *check.Tally) []*ir.Value {
	return slices.Concat(inserted.OnLine(t.First.Pos), inserted.OnLine(t.First.Other.Pos))
}

// sourcesOf returns the values that themselves go wrong because of a bug.
func sourcesOf(inserted *check.Inserted, bug *check.Tally) []*ir.Value {
	isRight := func(v *ir.Value) bool { return !goesWrong(inserted.Source, v, bug) }
	return slices.DeleteFunc(onLinesOf(inserted, bug), isRight)
}

// goesWrong reports whether v, on a line of a bug, gives a wrong value or takes a wrong branch because of that.
func goesWrong(f *ir.Function, v *ir.Value, bug *check.Tally) bool {
	switch {
	case bug.Kind == finding.DivisionByZero:
		return v.Op.IsDivision()
	case bug.Kind == finding.Uninitialized:
		return uninit.IsDecidedBy(v, bug)
	case v.Op != ir.Read && v.Op != ir.Update:
		return false
	}
	// The bug is a race or a read outside an object, and v reads on its line. It remains to compare the objects.
	object := f.StaticObject(v.Args[0])
	switch {
	case object == nil || int(bug.Object) >= len(f.Objects):
		return true
	case bug.Kind == finding.DataRace:
		return object.MayAlias(f.Objects[bug.Object])
	}
	return object == f.Objects[bug.Object]
}

// explain reports whether the wrong values may be all that is wrong at the site of another tally.
func (w *wrongValues) explain(effect *check.Tally) bool {
	return slices.ContainsFunc(onLinesOf(w.inserted, effect), func(v *ir.Value) bool { return w.explainAt(v, effect) })
}

// explainAt reports whether v may be the instruction of the effect, and depends on the wrong values where it matters.
func (w *wrongValues) explainAt(v *ir.Value, effect *check.Tally) bool {
	if effect.BlamesOperands() {
		return v.Pos == effect.First.Pos && w.slice.HasAny(v.Args...)
	}
	switch effect.Kind {
	case finding.BarrierDivergence, finding.AsyncCopy:
		return check.IsBarrier(v) && w.slice.Controls(v.Block)
	case finding.DivisionByZero:
		return v.Op.IsDivision() && w.slice.Has(v.Args[1])
	case finding.Uninitialized: // only a wrong path or place leaves something unwritten, or reads that
		return v.Pos == effect.First.Pos && w.misdirected().HasAny(v.Args...)
	}
	// The remaining kinds are about an access.
	if v.Op != ir.Touch {
		return false
	}
	object := v.Args[0]
	mayBeItsObject := object.Op != ir.Const || effect.Kind == finding.DataRace || object.Int == uint64(effect.Object)
	return mayBeItsObject && (w.slice.Has(v) || w.arbitrary && w.slice.Controls(v.Block))
}
