package prove

import (
	"cmp"
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/compiler/ir"
)

// Two accesses race if different work-items make them at one place, at least one writes, they are not both atomic, and
// no barrier lies between them. The prover tests every pair of the accesses that the race check asks about. One that
// can race with none needs no check.

// A candidate is an access that might take part in a race.
type candidate struct {
	*ir.Value // the ir.MayRace; or the access itself, in a sharedAccess
	extent    ir.Extent
	targets   []int // the indexes of the objects that it may reach
	open      bool  // it may also reach memory that is found by its address
	// phases has, by fence flag, the starts of the phases in which the access may run. A phase is the time from the
	// kernel's start, or from a barrier with that flag, up to the next such barrier. Under anyBarrier, all count.
	phases [ir.FenceGlobal + 1][]*ir.Value
	// withinGroup says that only the work-items of one group are of interest, even in global memory.
	withinGroup bool
	// ignoresBarriers is set for the accesses of asynchronous copies and those to images, which the usual flags do not
	// order.
	ignoresBarriers bool
}

// together reports whether two accesses may run in one phase, that is, with no barrier with a flag between them.
func (c *candidate) together(other *candidate, flag uint64) bool {
	isCommon := func(start *ir.Value) bool { return slices.Contains(other.phases[flag], start) }
	return c.ignoresBarriers || other.ignoresBarriers || slices.ContainsFunc(c.phases[flag], isCommon)
}

// maxCandidates bounds the analysis, which looks at every pair. With more, all are taken to race.
const maxCandidates = 512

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
		c := candidate{Value: v, extent: v.Aux.(ir.Extent)}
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
	candidates := map[*ir.Value]*candidate{}
	for i := range p.candidates {
		candidates[p.candidates[i].Value] = &p.candidates[i]
	}
	p.findPhases(candidates, ir.FenceLocal)
	p.findPhases(candidates, ir.FenceGlobal)
}

// findPhases fills in the candidates' phases for one flag.
func (p *Prover) findPhases(candidates map[*ir.Value]*candidate, flag uint64) {
	if len(candidates) == 0 {
		return
	}
	ends := func(v *ir.Value) bool { return fences(v, flag) }
	for v := range p.f.Values {
		if v != p.f.Blocks[0].Values[0] && !ends(v) {
			continue
		}
		for reached := range v.Onwards(ends) {
			if c := candidates[reached]; c != nil {
				c.phases[flag] = append(c.phases[flag], v)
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
	for i := range a.candidates {
		x := &a.candidates[i]
		if len(a.candidates) > maxCandidates {
			mayRace[x.Value] = true
			continue
		}
		for j := range a.candidates[:i+1] {
			y := &a.candidates[j]
			if mayRace[x.Value] && mayRace[y.Value] || !a.mayMeet(x, y) {
				continue
			}
			if a.mayRaceWithinItem(x, y) || a.mayOverlap(x, y) {
				mayRace[x.Value] = true
				mayRace[y.Value] = true
			}
		}
	}
	return mayRace
}

// mayMeet reports whether two accesses would race if two work-items made them at one address.
func (a *launchAnalysis) mayMeet(x, y *candidate) bool {
	if !a.reached[x.Block.ID] || !a.reached[y.Block.ID] ||
		(x.extent.Mode|y.extent.Mode)&ir.Writes == 0 || x.extent.Mode&y.extent.Mode&ir.Atomically != 0 {
		return false
	}
	return a.mayShareObject(x, y, x.together(y, ir.FenceLocal))
}

// mayRaceWithinItem reports whether two accesses that may meet could race even if one work-item made both. The question
// of such an access is marked as asynchronous. One run of a copy still touches each element only once.
func (a *launchAnalysis) mayRaceWithinItem(x, y *candidate) bool {
	if !x.extent.Async && !y.extent.Async {
		return false
	}
	elements := a.cfg.LoopOf(x.Block)
	return x.Block != y.Block || x.extent.Mode != y.extent.Mode || elements != nil && elements.Parent != nil
}

// mayShareObject reports whether two accesses may be to the same memory. Local memory counts only if asked for.
func (a *launchAnalysis) mayShareObject(x, y *candidate, local bool) bool {
	// Buffers that overlap form a family, which is known by the index of its first.
	family := func(object int) uint64 {
		return cmp.Or(a.launch.Objects[object].Fields[ir.FieldFamily], uint64(object))
	}
	return x.open && y.open || slices.ContainsFunc(x.targets, func(i int) bool {
		related := func(j int) bool { return family(i) == family(j) }
		return (local || a.f.Objects[i].Space != ir.Local) && slices.ContainsFunc(y.targets, related)
	})
}

// mayOverlap reports whether two different work-items may touch a common byte.
func (a *launchAnalysis) mayOverlap(x, y *candidate) bool {
	if x.Args[0].Op != ir.Const || y.Args[0].Op != ir.Const {
		return true
	}
	xOffset, yOffset := a.offsetOf(x), a.offsetOf(y)
	if !xOffset.scalable(1) || !yOffset.scalable(1) {
		return true
	}
	// Either equation may rule the overlap out. Global ids tell any two work-items apart directly,
	// while group and local ids show what the work-items of one group have in common.
	return a.newEquation(x, y, xOffset, yOffset).solvable() &&
		a.newEquation(x, y, a.inGroups(xOffset, x.Block), a.inGroups(yOffset, y.Block)).solvable()
}

// offsetOf returns the offset of an access to a known object. If that is a buffer which overlaps others,
// it counts from the start of the memory that they share.
func (a *launchAnalysis) offsetOf(c *candidate) form {
	offset, known := a.offsets[c.Value]
	if !known {
		start := a.launch.Objects[c.Args[0].Int].Fields[ir.FieldStart]
		offset = a.linear(c.Args[1], c.Block, 0).plus(form{constant: int64(start)}, 1)
		a.offsets[c.Value] = offset
	}
	return offset
}

// inGroups replaces global ids by group and local ids.
func (a *launchAnalysis) inGroups(f form, in *ir.Block) form {
	result := form{constant: f.constant}
	for _, t := range f.terms {
		if d := t.id.dimension; t.id.op == ir.GlobalID && t.id.divisor == 0 {
			result = result.plus(form{constant: int64(a.launch.Grid.Offset[d])}, t.factor).
				plus(a.idForm(id{op: ir.GroupID, dimension: d}, in), t.factor*int64(a.launch.Grid.Local[d])).
				plus(a.idForm(id{op: ir.LocalID, dimension: d}, in), t.factor)
		} else {
			result = result.plus(form{terms: []term{t}}, 1)
		}
	}
	return result
}
