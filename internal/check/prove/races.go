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
}

// together reports whether two accesses may run in one phase, that is, with no barrier with a flag between them.
func (c *candidate) together(other *candidate, flag uint64) bool {
	isCommon := func(start *ir.Value) bool { return slices.Contains(other.phases[flag], start) }
	return slices.ContainsFunc(c.phases[flag], isCommon)
}

// maxCandidates bounds the analysis, which looks at every pair. With more, all are taken to race.
const maxCandidates = 512

func (p *Prover) findCandidates() {
	p.findIDCopies()
	p.stamped = make([]bool, len(p.f.Objects))
	for _, o := range p.f.Objects {
		if o.Shadow != nil && race.IsStamp(o.Shadow.Field) {
			p.stamped[slices.Index(p.f.Objects, o.Shadow.Of)] = true
		}
	}
	for _, v := range p.questions {
		if v.Op != ir.MayRace {
			continue
		}
		c := candidate{Value: v, extent: v.Aux.(ir.Extent)}
		if c.extent.Size == 0 {
			p.orderings = append(p.orderings, v)
			continue
		}
		targets, open := p.f.Targets(v.Args[0])
		for _, o := range targets {
			c.targets = append(c.targets, slices.Index(p.f.Objects, o))
		}
		c.open = open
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

// followedByHost reports whether an access that may race is to one of some spaces, and to an object without stamps.
// The race check then follows that object in Go, where it must also be told of fences and atomic operations.
func (a *launchAnalysis) followedByHost(mayRace map[*ir.Value]bool, spaces ...ir.Space) bool {
	isFollowed := func(object int) bool {
		return slices.Contains(spaces, a.f.Objects[object].Space) && !a.stamped[object]
	}
	return slices.ContainsFunc(a.candidates, func(c candidate) bool {
		byAddress := c.open && slices.Contains(spaces, ir.Global)
		return mayRace[c.Value] && (byAddress || slices.ContainsFunc(c.targets, isFollowed))
	})
}

// findPossibleRaces returns the MayRace questions that may be true. They are those of the accesses that may race
// with one of another work-item, and the orderings if the host follows any of those accesses.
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
			if a.mayOverlap(x, y) {
				mayRace[x.Value] = true
				mayRace[y.Value] = true
			}
		}
	}
	if len(a.orderings) > 0 && a.followedByHost(mayRace, ir.Local, ir.Global, ir.Constant) {
		for _, v := range a.orderings {
			mayRace[v] = true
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
