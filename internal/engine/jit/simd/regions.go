package simd

import (
	"slices"

	"clinic/internal/ir"
)

// A cutter cuts a kernel at its barriers.
type cutter struct {
	f        *ir.Function
	barriers []*ir.Value         // each alone before its block's jump; region i+1 starts after barriers[i]
	live     [][]*ir.Value       // by region: the values that it takes from earlier ones
	cost     map[*ir.Value]int   // of computing a value anew
	slots    map[*ir.Value]*Slot // where the others wait
}

// cut returns the regions of f, the kernel's start first. It spoils f.
func cut(f *ir.Function) (regions []*Region, slots []*Slot) {
	c := &cutter{f: f, cost: map[*ir.Value]int{}, slots: map[*ir.Value]*Slot{}}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Barrier {
			c.barriers = append(c.barriers, b.Append(v))
			after := f.NewBlock()
			b.Jump(after)
			b.Block = after
		}
		return v
	})
	f.Sort()
	c.findLive()
	for index := range c.live {
		region := &Region{}
		if index > 0 {
			region.Barrier = c.barriers[index-1]
		}
		for _, v := range c.saved(index) {
			if c.slots[v] == nil {
				c.slots[v] = &Slot{Index: len(slots), Type: v.Type}
				slots = append(slots, c.slots[v])
			}
			region.Params = append(region.Params, Param{Slot: c.slots[v]})
		}
		region.Func = c.extract(index)
		regions = append(regions, region)
	}
	return regions, slots
}

func (c *cutter) findLive() {
	c.live = make([][]*ir.Value, len(c.barriers)+1)
	if len(c.barriers) == 0 {
		return
	}
	startedBy := map[*ir.Block]int{}
	for i, barrier := range c.barriers {
		startedBy[barrier.Block.Succs[0]] = i + 1
	}
	users := make([][]*ir.Block, c.f.ValueCount())
	forEachUse(c.f, func(v *ir.Value, at *ir.Block) *ir.Value {
		users[v.ID] = append(users[v.ID], at)
		return v
	})
	liveIn := make([]*ir.Value, c.f.BlockCount()) // the last value found live there
	for v := range c.f.Values {
		for work := users[v.ID]; len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if b == v.Block || liveIn[b.ID] == v {
				continue
			}
			liveIn[b.ID] = v
			work = append(work, b.Preds...)
			if region := startedBy[b]; region > 0 {
				c.live[region] = append(c.live[region], v)
			}
		}
	}
}

// maxRecomputation is the most operations that are cheaper to repeat than to save and reload.
const maxRecomputation = 24

func (c *cutter) recomputed(v *ir.Value) bool {
	if _, known := c.cost[v]; !known && v.Op != ir.Const {
		cost := maxRecomputation + 1
		if c.f.Repeatable(v) && (!isSlow(v.Op) || len(v.Args) == 2 && v.Args[1].Op == ir.Const) {
			cost = 1
			for _, arg := range v.Args {
				c.recomputed(arg)
				cost += c.cost[arg]
			}
		}
		c.cost[v] = min(cost, maxRecomputation+1)
	}
	return c.cost[v] <= maxRecomputation
}

// saved returns the values that a region gets as arguments.
func (c *cutter) saved(region int) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(c.live[region]), c.recomputed)
}

// extract returns the code from a region's start to the next barriers and the kernel's end.
func (c *cutter) extract(region int) *ir.Function {
	f := c.f.Clone()
	twins := make([]*ir.Value, f.ValueCount())
	for v := range f.Values {
		twins[v.ID] = v
	}
	start := f.Blocks[0]
	if region > 0 {
		start = twins[c.barriers[region-1].ID].Block.Succs[0]
	}
	c.suspend(f, twins)

	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	f.Blocks = slices.Insert(f.Blocks[:len(f.Blocks)-1], 0, b.Block)
	incoming := map[*ir.Value]*ir.Value{}
	for i, v := range c.saved(region) {
		f.Params = append(f.Params, v.Type)
		incoming[v] = b.EmitInt(ir.Argument, v.Type, uint64(i))
	}
	for _, v := range c.live[region] {
		recompute(b, v, incoming)
	}
	b.Jump(start)
	cfg := f.Sort()

	// In a loop, a value may come from before the barrier on one path and from this region on another.
	ssa, variables := &ir.SSA{Func: f}, map[*ir.Value]*ir.Variable{}
	for _, v := range c.live[region] {
		twin := twins[v.ID]
		variables[twin] = &ir.Variable{Type: v.Type}
		ssa.Set(variables[twin], b.Block, incoming[v])
		if cfg.Rank(twin.Block) >= 0 && !c.recomputed(v) {
			ssa.Set(variables[twin], twin.Block, twin)
		}
	}
	forEachUse(f, func(v *ir.Value, at *ir.Block) *ir.Value {
		if variables[v] != nil {
			return ssa.Get(variables[v], at)
		}
		return v
	})
	ssa.Finish()
	return f
}

// suspend ends every barrier and return of f in a Suspend, and a jump to one last block.
func (c *cutter) suspend(f *ir.Function, twins []*ir.Value) {
	blocks := f.Blocks
	last := f.NewBlock()
	leave := func(block *ir.Block, instead *ir.Value, region int) {
		block.Values = block.Values[:slices.Index(block.Values, instead)]
		b := &ir.Builder{Func: f, Block: block, Pos: instead.Pos}
		suspend := b.EmitInt(ir.Suspend, ir.Void, uint64(region))
		for _, v := range c.saved(region) {
			suspend.Args = append(suspend.Args, twins[v.ID])
		}
		b.Jump(last)
	}
	for _, block := range blocks {
		if end := block.Terminator(); end.Op == ir.Return {
			leave(block, end, 0)
		}
	}
	for i, barrier := range c.barriers {
		block := twins[barrier.ID].Block
		block.Succs[0].RemovePred(block)
		block.Succs = nil
		leave(block, twins[barrier.ID], i+1)
	}
	(&ir.Builder{Func: f, Block: last}).Emit(ir.Return, ir.Void)
}

func recompute(b *ir.Builder, v *ir.Value, done map[*ir.Value]*ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return b.Const(v.Type, v.Int)
	}
	if done[v] == nil {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = recompute(b, arg, done)
		}
		b.Pos = v.Pos
		done[v] = b.EmitInt(v.Op, v.Type, v.Int, args...)
	}
	return done[v]
}
