package prove

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A launchAnalysis holds what is known of a range of launches: the interval of each relevant integer,
// and the blocks that may run.
type launchAnalysis struct {
	*Prover
	// launch is any one of the range. Its parameters must not be read, as the others have different ones.
	launch     *engine.Launch
	parameters []interval
	fixedSizes bool // see hasFixedSizes

	intervals []interval // by value ID
	reached   []bool     // by block ID: whether some work-item may run the block
	cleared   []bool     // by object: a rehearsal or findFilled has shown that its MayBeUnwritten and MayRace are false
	aliased   bool       // some of its buffers overlap

	localID *[3]uint64 // nil unless the intervals are those of one local id; see fillWalk

	search formSearch
	// bounds is the last result of idBoundsIn, which was for boundsBlock.
	bounds      idBounds
	boundsBlock *ir.Block
}

// analyse finds the intervals, block by block and loop by loop, for a range that contains the launch. Nil stands for
// the launch's own.
func (p *Prover) analyse(launch *engine.Launch, r *Range, cleared []bool) *launchAnalysis {
	if r == nil {
		r = p.RangeOf(launch)
	}
	a := &launchAnalysis{
		Prover:     p,
		launch:     launch,
		parameters: r.bounds,
		fixedSizes: p.hasFixedSizes(r),
		intervals:  slices.Repeat([]interval{never}, p.f.ValueCount()),
		reached:    make([]bool, p.f.BlockCount()),
		cleared:    cleared,
		aliased:    hasAliases(launch, len(p.f.Objects)),
	}
	for blocks := p.cfg.Order; len(blocks) > 0; {
		if loop := p.cfg.LoopOf(blocks[0]); loop == nil {
			a.sweep(blocks[:1], a.grow)
			blocks = blocks[1:]
		} else {
			a.settle(loop)
			blocks = blocks[len(loop.Blocks):]
		}
	}
	return a
}

// settle finds the intervals in a loop. It starts with empty ones, and sweeps over the loop until none grows any more.
// So that this does not take a sweep for each round, a bound that grows is moved far out at once, which is called
// widening. A few more sweeps then narrow the intervals back to the limits that the loop tests.
func (a *launchAnalysis) settle(loop *ir.Loop) {
	a.growIn(loop)
	shrink := func(_ *ir.Value, old, found interval) interval { return old.intersect(found) }
	for range 3 {
		if !a.sweep(loop.Blocks, shrink) {
			break
		}
	}
}

// growIn sweeps over a loop until no interval grows, and reports whether any has. It finishes each inner loop before it
// goes on, as a row of loops would otherwise take some sweeps over them all for each.
func (a *launchAnalysis) growIn(loop *ir.Loop) (grown bool) {
	for changed := true; changed; {
		changed = false
		for blocks := loop.Blocks; len(blocks) > 0; {
			if inner := a.cfg.LoopOf(blocks[0]); inner != loop {
				changed = a.growIn(inner) || changed
				blocks = blocks[len(inner.Blocks):]
			} else {
				changed = a.sweep(blocks[:1], a.grow) || changed
				blocks = blocks[1:]
			}
		}
		grown = grown || changed
	}
	return grown
}

// grow returns an interval for v that holds both its old one and the one just found. It widens the phis of loops.
func (a *launchAnalysis) grow(v *ir.Value, old, found interval) interval {
	loop := a.cfg.LoopOf(v.Block)
	if v.Op != ir.Phi || loop == nil || loop.Header != v.Block && !loop.Irreducible {
		return old.union(found)
	}
	// What comes from before the loop grows only while outer loops do, so that needs no widening.
	for i, pred := range v.Block.Preds {
		if !loop.Irreducible && !a.cfg.Contains(loop, pred) && a.takes(pred, v.Block) {
			old = old.union(a.at(v.Args[i], pred, 0))
		}
	}
	return old.union(found).widened(old, v.Type)
}

// sweep computes each relevant value of some blocks once, in order, and combines the result with its old interval.
func (a *launchAnalysis) sweep(blocks []*ir.Block, combine func(v *ir.Value, old, found interval) interval) bool {
	changed := false
	for _, b := range blocks {
		reached := b == a.cfg.Order[0]
		for _, pred := range b.Preds {
			reached = reached || a.takes(pred, b)
		}
		changed = changed || reached != a.reached[b.ID]
		a.reached[b.ID] = reached
		if !reached {
			continue
		}
		for _, v := range a.relevant[b.ID] {
			old := a.intervals[v.ID]
			if r := combine(v, old, a.compute(v, b, 0)); r != old {
				a.intervals[v.ID] = r
				changed = true
			}
		}
	}
	return changed
}

// takes reports whether some work-item may follow an edge.
func (a *launchAnalysis) takes(from, to *ir.Block) bool {
	if !a.reached[from.ID] || len(from.Succs) == 1 {
		return a.reached[from.ID]
	}
	condition := a.at(from.Terminator().Args[0], from, 0)
	return !condition.empty() && (to == from.Succs[0] && condition.hi == 1 || to == from.Succs[1] && condition.lo == 0)
}

// at returns the interval of v as a block sees it, behind the branches that lead there.
// To the given depth it computes v's arguments anew, as those branches may have tested them.
func (a *launchAnalysis) at(v *ir.Value, in *ir.Block, depth int) interval {
	switch {
	case !isInteger(v.Type):
		return anyOf(ir.I64)
	case v.Op == ir.Const:
		return constant(v.Type, v.Int)
	}
	r := a.intervals[v.ID]
	if depth > 0 && v.Op.IsArithmetic() {
		r = r.intersect(a.compute(v, in, depth-1))
	}
	if v.Op == ir.GlobalID {
		r = a.withinRange(r, v.Int, in)
	}
	if innermost := a.innermostRelation(v, in); innermost != nil {
		r = a.narrowed(v.Type, r, innermost)
	}
	return r
}

// narrowed applies a relation to an interval, after those that hold around it.
func (a *launchAnalysis) narrowed(t ir.Type, r interval, by *relation) interval {
	if by.outer != nil {
		r = a.narrowed(t, r, by.outer)
	}
	if r.empty() {
		return r
	}
	return by.narrow(t, r, a.intervalOf(by.other))
}

// intervalOf returns the interval of an integer where it is computed.
func (a *launchAnalysis) intervalOf(v *ir.Value) interval {
	if v.Op == ir.Const {
		return constant(v.Type, v.Int)
	}
	return a.intervals[v.ID]
}

// compute returns the interval of v from those of its arguments, as a block sees them. Depth is as for at.
func (a *launchAnalysis) compute(v *ir.Value, in *ir.Block, depth int) interval {
	if v.Op == ir.Phi {
		r := never
		for i, pred := range in.Preds {
			if a.takes(pred, in) {
				r = r.union(a.at(v.Args[i], pred, 0))
			}
		}
		return r
	}
	var args [3]interval
	for i, arg := range v.Args[:min(len(v.Args), len(args))] {
		args[i] = a.at(arg, in, depth)
		if args[i].empty() {
			return never
		}
	}
	switch {
	case v.Op == ir.Select:
		return choose(args[0], args[1], args[2])
	case v.Op == ir.MayBeUnwritten && a.isCleared(v):
		return exactly(0)
	case v.Op == ir.Info:
		return a.info(args[0], ir.Field(v.Int))
	case v.Op == ir.Read:
		return choose(args[2], a.read(v, args[1]), exactly(0))
	case v.Op.IsGridQuery():
		return a.gridValue(v.Op, v.Int)
	case v.Op == ir.URem && v.DividesRange():
		return a.parameters[gridRemainders+v.Args[0].Int]
	case !v.Op.IsArithmetic() || !isInteger(v.Args[0].Type):
		return anyOf(v.Type)
	}
	r := arithmetic(v, args[0], args[1])
	if v.Op == ir.Sub && args[0].lo >= 0 && args[1].lo >= 0 {
		r = r.intersect(interval{lo: a.leastDifference(v.Args[0], v.Args[1], in), hi: r.hi})
	}
	if v.Op == ir.Sub {
		if division := a.divisionBehind(v, in); division != nil {
			r = r.intersect(divide(ir.SRem, v.Type, args[0], a.at(division.Args[1], in, 0)))
		}
	}
	return r
}

// choose returns the interval of a Select.
func choose(condition, yes, no interval) interval {
	switch {
	case condition.lo == 1:
		return yes
	case condition.hi == 0:
		return no
	}
	return yes.union(no)
}

// info returns the interval of a field of some objects. It knows nothing of addresses and shadows, which are not in
// a launch's key.
func (a *launchAnalysis) info(objects interval, field ir.Field) interval {
	if field == ir.FieldAddress || field.Type() == ir.Obj {
		return anyOf(field.Type())
	}
	if objects.lo < 0 || objects.hi >= int64(len(a.f.Objects)) {
		return interval{hi: anyOf(ir.I64).hi}
	}
	r := never
	for i := int(objects.lo); i <= int(objects.hi); i++ {
		value := a.launch.Objects[i].Fields[field]
		switch field {
		case ir.FieldSize:
			r = r.union(a.sizeOf(i))
		case ir.FieldUnwritten:
			// Code for an unwritten buffer is no slower if it also serves once that has been written.
			r = r.union(interval{hi: int64(value)})
		default:
			r = r.union(constant(ir.I64, value))
		}
	}
	return r
}

// read knows the value of a Read only at a fixed place in an argument or in a constant without pointers.
func (a *launchAnalysis) read(v *ir.Value, offset interval) interval {
	if i, isParameter := a.readIndex[v]; isParameter {
		return a.parameters[i]
	}
	if a.f.Repeatable(v) && offset.lo == offset.hi && len(a.f.StaticObject(v.Args[0]).Links) == 0 {
		return decode(v, a.launch, uint64(offset.lo))
	}
	return anyOf(v.Type)
}

// gridValue returns the interval of an id or a size of the launch, in dimension d.
func (a *launchAnalysis) gridValue(op ir.Op, d uint64) interval {
	offset, global, local := a.parameters[gridOffsets+d], a.parameters[gridSizes+d], a.launch.Grid.Local[d]
	groups := uint64(global.hi) / local
	if a.parameters[gridRemainders+d].hi > 0 {
		groups = (uint64(global.hi) + local - 1) / local
	}
	if a.localID != nil && op == ir.LocalID {
		return constant(ir.I64, a.localID[d])
	}
	switch op {
	case ir.GlobalID:
		return between(ir.I64, uint64(offset.lo), uint64(offset.hi)+groups*local-1).aligned(0)
	case ir.LocalID:
		return between(ir.I64, 0, local-1).aligned(0)
	case ir.GroupID:
		return between(ir.I64, 0, groups-1).aligned(0)
	case ir.GlobalSize:
		return global
	case ir.LocalSize:
		return constant(ir.I64, local)
	case ir.GlobalOffset:
		return offset
	}
	return exactly(int64(a.launch.Grid.Dimensions))
}

// withinRange takes the interval of a global id, and leaves out the work-items that a partial group lacks, if those
// cannot reach a block.
func (a *launchAnalysis) withinRange(ids interval, d uint64, in *ir.Block) interval {
	if a.inRange == nil || !a.cfg.Dominates(a.inRange, in) {
		return ids
	}
	offset, global := a.parameters[gridOffsets+d], a.parameters[gridSizes+d]
	return ids.intersect(between(ir.I64, uint64(offset.lo), uint64(offset.hi)+uint64(global.hi)-1))
}
