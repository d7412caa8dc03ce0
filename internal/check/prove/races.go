package prove

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/compiler/ir"
)

// Two accesses race if different work-items make them at one place, at least one writes, they are not both atomic, and
// no barrier lies between them. The prover compares all the accesses that the race check asks about (clusters.go).
// One that can race with none needs no check.

// A candidate is an access that might take part in a race.
type candidate struct {
	*ir.Value // the ir.MayRace; or the access itself, in a sharedAccess
	extent    ir.Extent
	targets   []int // the indexes of the objects that it may reach
	open      bool  // it may also reach memory that is found by its address
	// phases has, by fence flag, the sorted numbers of the phases in which the access may run. A phase is the time from
	// the kernel's start, or from a barrier with that flag, up to the next such barrier. Under anyBarrier, all count.
	phases [ir.FenceGlobal + 1][]int
	// withinGroup says that only the work-items of one group are of interest, even in global memory.
	withinGroup bool
	// ignoresBarriers is set for the accesses of asynchronous copies and those to images, which the usual flags do not
	// order.
	ignoresBarriers bool
	// sum is zero unless the access is an atomic operation such as an addition, whose result nobody uses.
	sum accumulation
	// kind is the same for accesses that differ in nothing but their offsets and their places in the kernel.
	kind int
}

// An accumulation is an atomic operation that commutes with any equal one.
type accumulation struct {
	of ir.Type
	by ir.AtomicKind
}

// assignKinds numbers the kinds of some candidates.
func assignKinds(candidates []*candidate) {
	type traits struct {
		extent                ir.Extent
		sum                   accumulation
		open, ignoresBarriers bool
		targets               string
	}
	kinds := map[traits]int{}
	for _, c := range candidates {
		own := traits{c.extent, c.sum, c.open, c.ignoresBarriers, fmt.Sprint(c.targets)}
		if _, known := kinds[own]; !known {
			kinds[own] = len(kinds)
		}
		c.kind = kinds[own]
	}
}

// together reports whether two accesses may run in one phase, that is, with no barrier with a flag between them.
func (c *candidate) together(other *candidate, flag uint64) bool {
	isCommon := func(phase int) bool {
		_, found := slices.BinarySearch(other.phases[flag], phase)
		return found
	}
	return c.ignoresBarriers || other.ignoresBarriers || slices.ContainsFunc(c.phases[flag], isCommon)
}

func (p *Prover) findCandidates() {
	p.findIDCopies()
	p.stamped = make([]bool, len(p.f.Objects))
	for _, o := range p.f.Objects {
		if o.Shadow != nil && race.Keeps(o.Shadow) {
			p.stamped[slices.Index(p.f.Objects, o.Shadow.Of)] = !race.DependsOnTiming(p.f, o.Shadow.Of)
		}
	}
	for _, v := range p.questions {
		if v.Op != ir.MayRace {
			continue
		}
		c := &candidate{Value: v, extent: v.Aux.(ir.Extent)}
		targets, open := p.f.Targets(v.Args[0])
		for _, o := range targets {
			c.targets = append(c.targets, slices.Index(p.f.Objects, o))
		}
		c.open = open
		c.ignoresBarriers = c.extent.Async || slices.ContainsFunc(targets, func(o *ir.Object) bool {
			return o.Param != nil && o.Param.Kind == ir.ImageParam
		})
		p.candidates = append(p.candidates, c)
	}
	p.findPhases(p.candidates, ir.FenceLocal)
	p.findPhases(p.candidates, ir.FenceGlobal)
	assignKinds(p.candidates)
}

// findPhases fills in the phases of some candidates for one flag.
func (p *Prover) findPhases(list []*candidate, flag uint64) {
	if len(list) == 0 {
		return
	}
	candidates := make([]*candidate, p.f.ValueCount())
	for _, c := range list {
		candidates[c.ID] = c
	}
	ends := func(v *ir.Value) bool { return fences(v, flag) }
	phase := 0
	for v := range p.f.Values {
		if v != p.f.Blocks[0].Values[0] && !ends(v) {
			continue
		}
		phase++
		for reached := range v.Onwards(ends) {
			if c := candidates[reached.ID]; c != nil {
				c.phases[flag] = append(c.phases[flag], phase)
			}
		}
	}
}

// anyBarrier stands for a fence flag that every barrier has.
const anyBarrier = 0

// fences reports whether v is a barrier that surely has a fence flag.
func fences(v *ir.Value, flag uint64) bool {
	return v.Op == ir.Barrier && (flag == anyBarrier || v.Args[0].Op == ir.Const && v.Args[0].Int&flag != 0)
}

func fencesLocal(v *ir.Value) bool { return fences(v, ir.FenceLocal) }

// findPossibleRaces returns the MayRace questions that may be true: those of the accesses that may race with another.
func (a *launchAnalysis) findPossibleRaces() map[*ir.Value]bool {
	mayRace := map[*ir.Value]bool{}
	for _, c := range a.findOverlaps(a.candidates, a.mayMeet) {
		if c.meetsOther || c.meetsItself {
			mayRace[c.Value] = true
		}
	}
	return mayRace
}

// mayMeet reports whether two accesses would race if two work-items made them at one address.
func (a *launchAnalysis) mayMeet(x, y *candidate) bool {
	if (x.extent.Mode|y.extent.Mode)&ir.Writes == 0 || x.extent.Mode&y.extent.Mode&ir.Atomically != 0 {
		return false
	}
	return a.mayShareObject(x, y, x.together(y, ir.FenceLocal))
}

// mayRaceWithinItem reports whether two accesses that may meet could race even if one work-item made both. The question
// of such an access is marked as asynchronous. One run of a copy still touches each element only once.
func (a *launchAnalysis) mayRaceWithinItem(x, y *cluster) bool {
	if !x.extent.Async && !y.extent.Async {
		return false
	}
	if x.size > 1 || y.size > 1 {
		return true
	}
	elements := a.cfg.LoopOf(x.Block)
	return x.Block != y.Block || x.extent.Mode != y.extent.Mode || elements != nil && elements.Parent != nil
}

// mayShareObject reports whether two accesses may be to the same memory. Local memory counts only if asked for.
func (a *launchAnalysis) mayShareObject(x, y *candidate, local bool) bool {
	return x.open && y.open || slices.ContainsFunc(x.targets, func(i int) bool {
		related := func(j int) bool { return a.familyOf(i) == a.familyOf(j) }
		return (local || a.f.Objects[i].Space != ir.Local) && slices.ContainsFunc(y.targets, related)
	})
}

// familyOf returns the index of the first buffer that overlaps an object, which may be the object's own.
func (a *launchAnalysis) familyOf(object int) uint64 {
	return cmp.Or(a.launch.Objects[object].Fields[ir.FieldFamily], uint64(object))
}

// inGroups replaces global ids by group and local ids.
func (a *launchAnalysis) inGroups(f form, in *ir.Block) form {
	result := form{constant: f.constant, modulus: f.modulus}
	for _, t := range f.terms {
		if d := t.id.dimension; t.id == (id{op: ir.GlobalID, dimension: d}) {
			result = result.plus(a.offsetForm(d), t.factor).
				plus(a.idForm(id{op: ir.GroupID, dimension: d}, in), t.factor*int64(a.launch.Grid.Local[d])).
				plus(a.idForm(id{op: ir.LocalID, dimension: d}, in), t.factor)
		} else {
			result = result.plus(form{terms: []term{t}}, 1)
		}
	}
	return result
}

// offsetForm returns the form of the grid's offset in one dimension.
func (a *launchAnalysis) offsetForm(d uint64) form {
	offset := a.parameters[gridOffsets+d]
	if offset.lo == offset.hi {
		return form{constant: offset.lo}
	}
	return form{terms: []term{{id: id{op: ir.GlobalOffset, dimension: d}, factor: 1, lo: offset.lo, hi: offset.hi}}}
}
