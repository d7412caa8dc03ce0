package prove

import (
	"cmp"
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/compiler/ir"
)

// A contender is an access that the race check would stamp.
type contender struct {
	*ir.Value // the ir.MayRace; or the access itself, in a sharedAccess
	extent    ir.Extent
	targets   []int // by index
	open      bool
	// intervals has, by fence flag, the barriers with that flag, and the kernel's start, from which
	// it can be reached without passing another. The flag anyBarrier counts all barriers.
	intervals [ir.FenceGlobal + 1][]*ir.Value
	// withinGroup says that only the work-items of one group are of interest, even in global memory.
	withinGroup bool
}

// together reports whether no barrier with a flag need lie between two accesses.
func (c *contender) together(other *contender, flag uint64) bool {
	return slices.ContainsFunc(c.intervals[flag], func(start *ir.Value) bool { return slices.Contains(other.intervals[flag], start) })
}

// maxContenders bounds the analysis, which looks at every pair.
const maxContenders = 512

func (p *Prover) findContenders() {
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
		c := contender{Value: v, extent: v.Aux.(ir.Extent)}
		if c.extent.Size == 0 {
			p.orderings = append(p.orderings, v)
			continue
		}
		targets, open := p.f.Targets(v.Args[0])
		for _, o := range targets {
			c.targets = append(c.targets, slices.Index(p.f.Objects, o))
		}
		c.open = open
		p.contenders = append(p.contenders, c)
	}
	contenders := map[*ir.Value]*contender{}
	for i := range p.contenders {
		contenders[p.contenders[i].Value] = &p.contenders[i]
	}
	p.findIntervals(contenders, ir.FenceLocal)
	p.findIntervals(contenders, ir.FenceGlobal)
}

// findIntervals fills in the contenders' intervals for one flag.
func (p *Prover) findIntervals(contenders map[*ir.Value]*contender, flag uint64) {
	if len(contenders) == 0 {
		return
	}
	ends := func(v *ir.Value) bool { return fences(v, flag) }
	for v := range p.f.Values {
		if v != p.f.Blocks[0].Values[0] && !ends(v) {
			continue
		}
		for reached := range v.Onwards(ends) {
			if c := contenders[reached]; c != nil {
				c.intervals[flag] = append(c.intervals[flag], v)
			}
		}
	}
}

// anyBarrier stands for a fence flag that every barrier has.
const anyBarrier = 0

func fences(v *ir.Value, flag uint64) bool {
	return v.Op == ir.Barrier && (flag == anyBarrier || v.Args[0].Op == ir.Const && v.Args[0].Int&flag != 0)
}

func fencesLocal(v *ir.Value) bool { return fences(v, ir.FenceLocal) }

// followedByHost reports whether a contested access is to one of some spaces, and has no stamps.
func (a *analysis) followedByHost(contested map[*ir.Value]bool, spaces ...ir.Space) bool {
	return slices.ContainsFunc(a.contenders, func(c contender) bool {
		return contested[c.Value] && (c.open && slices.Contains(spaces, ir.Global) || slices.ContainsFunc(c.targets, func(i int) bool {
			return slices.Contains(spaces, a.f.Objects[i].Space) && !a.stamped[i]
		}))
	})
}

// findContested returns the accesses that may race with some access of another work-item.
func (a *analysis) findContested() map[*ir.Value]bool {
	contested := map[*ir.Value]bool{}
	for i := range a.contenders {
		x := &a.contenders[i]
		if len(a.contenders) > maxContenders {
			contested[x.Value] = true
			continue
		}
		for j := range a.contenders[:i+1] {
			y := &a.contenders[j]
			if contested[x.Value] && contested[y.Value] || !a.mayMeet(x, y) {
				continue
			}
			if a.mayOverlap(x, y) {
				contested[x.Value], contested[y.Value] = true, true
			}
		}
	}
	if len(a.orderings) > 0 && a.followedByHost(contested, ir.Local, ir.Global, ir.Constant) {
		for _, v := range a.orderings {
			contested[v] = true
		}
	}
	return contested
}

// mayMeet reports whether two accesses would race if two work-items made them at one address.
func (a *analysis) mayMeet(x, y *contender) bool {
	if !a.reached[x.Block.ID] || !a.reached[y.Block.ID] ||
		(x.extent.Mode|y.extent.Mode)&ir.Writes == 0 || x.extent.Mode&y.extent.Mode&ir.Atomically != 0 {
		return false
	}
	return a.mayShareObject(x, y, x.together(y, ir.FenceLocal))
}

// mayShareObject reports whether two accesses may be to the same memory. Local memory counts only if asked for.
func (a *analysis) mayShareObject(x, y *contender, local bool) bool {
	family := func(object int) uint64 {
		return cmp.Or(a.launch.Objects[object].Fields[ir.FieldFamily], uint64(object))
	}
	return x.open && y.open || slices.ContainsFunc(x.targets, func(i int) bool {
		return (local || a.f.Objects[i].Space != ir.Local) && slices.ContainsFunc(y.targets, func(j int) bool { return family(i) == family(j) })
	})
}

// mayOverlap reports whether two different work-items may touch a common byte.
func (a *analysis) mayOverlap(x, y *contender) bool {
	if x.Args[0].Op != ir.Const || y.Args[0].Op != ir.Const {
		return true
	}
	xOffset, yOffset := a.offsetOf(x), a.offsetOf(y)
	if !xOffset.scalable(1) || !yOffset.scalable(1) {
		return true
	}
	// A global id tells work-items apart in one step, but hides what the group has in common.
	return a.newEquation(x, y, xOffset, yOffset).solvable() &&
		a.newEquation(x, y, a.inGroups(xOffset, x.Block), a.inGroups(yOffset, y.Block)).solvable()
}

// offsetOf returns the offset of an access to a known object, counted from the start of the memory that its family shares.
func (a *analysis) offsetOf(c *contender) form {
	offset, known := a.offsets[c.Value]
	if !known {
		start := a.launch.Objects[c.Args[0].Int].Fields[ir.FieldStart]
		offset = a.linear(c.Args[1], c.Block, 0).plus(form{constant: int64(start)}, 1)
		a.offsets[c.Value] = offset
	}
	return offset
}

// inGroups replaces global ids by group and local ids.
func (a *analysis) inGroups(f form, in *ir.Block) form {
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
