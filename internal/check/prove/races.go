package prove

import (
	"cmp"
	"slices"

	"clinic/internal/ir"
)

// A contender is an access that the race check would stamp.
type contender struct {
	*ir.Value // the ir.Contested
	extent    ir.Extent
	targets   []int // by index
	open      bool
	// intervals are the barriers that fence local memory, and the kernel's start, from which
	// it can be reached without passing another.
	intervals []*ir.Value
}

// maxContenders bounds the analysis, which looks at every pair.
const maxContenders = 512

func (p *Prover) findContenders() {
	p.findIDCopies()
	index := map[*ir.Value]int{}
	for _, v := range p.questions {
		if v.Op != ir.Contested {
			continue
		}
		c := contender{Value: v, extent: v.Aux.(ir.Extent)}
		targets, open := p.f.Targets(v.Args[0])
		for _, o := range targets {
			c.targets = append(c.targets, slices.Index(p.f.Objects, o))
		}
		c.open, index[v] = open, len(p.contenders)
		p.contenders = append(p.contenders, c)
	}
	if len(p.contenders) == 0 {
		return
	}
	for v := range p.f.Values {
		if v != p.f.Blocks[0].Values[0] && !fencesLocal(v) {
			continue
		}
		for reached := range v.Onwards(fencesLocal) {
			if i, contends := index[reached]; contends {
				p.contenders[i].intervals = append(p.contenders[i].intervals, v)
			}
		}
	}
}

func fencesLocal(v *ir.Value) bool {
	return v.Op == ir.Barrier && v.Args[0].Op == ir.Const && v.Args[0].Int&ir.FenceLocal != 0
}

// findContested returns the accesses that may race with some access of another work-item.
func (a *analysis) findContested() map[*ir.Value]bool {
	contested, offsets := map[*ir.Value]bool{}, map[*ir.Value]form{}
	offset := func(c *contender) form {
		if _, known := offsets[c.Value]; !known {
			start := a.launch.Objects[c.Args[0].Int].Fields[ir.FieldStart]
			offsets[c.Value] = a.linear(c.Args[1], c.Block, 0).plus(form{constant: int64(start)}, 1)
		}
		return offsets[c.Value]
	}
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
			if x.Args[0].Op != ir.Const || y.Args[0].Op != ir.Const || a.mayOverlap(x, y, offset(x), offset(y)) {
				contested[x.Value], contested[y.Value] = true, true
			}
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
	together := slices.ContainsFunc(x.intervals, func(start *ir.Value) bool { return slices.Contains(y.intervals, start) })
	family := func(object int) uint64 {
		return cmp.Or(a.launch.Objects[object].Fields[ir.FieldFamily], uint64(object))
	}
	return x.open && y.open || slices.ContainsFunc(x.targets, func(i int) bool {
		return (together || a.f.Objects[i].Space != ir.Local) && slices.ContainsFunc(y.targets, func(j int) bool { return family(i) == family(j) })
	})
}

// mayOverlap reports whether two different work-items may touch a common byte.
func (a *analysis) mayOverlap(x, y *contender, xOffset, yOffset form) bool {
	if !xOffset.scalable(1) || !yOffset.scalable(1) {
		return true
	}
	// A global id tells work-items apart in one step, but hides what the group has in common.
	return a.newEquation(x, y, xOffset, yOffset).solvable() &&
		a.newEquation(x, y, a.inGroups(xOffset, x.Block), a.inGroups(yOffset, y.Block)).solvable()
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
