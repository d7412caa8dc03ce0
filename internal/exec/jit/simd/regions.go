package simd

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A cutter cuts a kernel at its barriers into regions, each of which becomes a function of its own.
//
// A region has a copy of all code that can be reached from its start without passing a barrier. Each barrier that
// it reaches becomes an ir.Suspend, which names the next region. A value that is live across a barrier is computed
// again after it if that is cheap. Otherwise it is saved: it becomes an argument of the Suspend, and a parameter
// of the next region.
type cutter struct {
	f *ir.Function
	// barriers has the kernel's barriers, each of which is followed by a jump. Region i+1 starts after barriers[i].
	barriers []*ir.Value
	// next has, for each block that ends in a barrier, the region that starts after it.
	next map[*ir.Block]int
	// live has, for each region, the values that it takes from earlier ones.
	live [][]*ir.Value
	// costs has the results of cost so far.
	costs map[*ir.Value]int
}

// Past these, planning panics with a fault.LimitError.
const (
	maxRegions = 1<<15 - 1
	maxSize    = 1 << 20 // the number of operations in all regions together
)

// cut returns the regions of f, the kernel's start first, and the slots for the values that are saved.
// It changes f, which must not be used afterwards.
func cut(f *ir.Function) (regions []*Region, slots []*Slot) {
	c := &cutter{f: f, next: map[*ir.Block]int{}, costs: map[*ir.Value]int{}}
	junctions := addJunctions(f)
	c.splitAtBarriers()
	c.findLive()
	slotOf := map[*ir.Value]*Slot{}
	size := 0
	for index := range c.live {
		region := &Region{}
		if index > 0 {
			region.Barrier = c.barriers[index-1]
			region.Junction = junctions[region.Barrier]
		}
		for _, v := range c.saved(index) {
			if slotOf[v] == nil {
				slotOf[v] = &Slot{Index: len(slots), Type: v.Type}
				slots = append(slots, slotOf[v])
			}
			region.Params = append(region.Params, Param{Slot: slotOf[v]})
		}
		region.Func = c.extract(index)
		size += region.Func.Size()
		if size > maxSize {
			panic(fault.LimitError(fmt.Sprintf("it has more than %d operations with its checks", maxSize)))
		}
		regions = append(regions, region)
	}
	return regions, slots
}

// splitAtBarriers starts a new block after each barrier, and sets c.barriers and c.next.
func (c *cutter) splitAtBarriers() {
	c.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Barrier {
			c.barriers = append(c.barriers, b.Append(v))
			c.next[b.Block] = len(c.barriers)
			after := c.f.NewBlock()
			b.Jump(after)
			b.Block = after
		}
		return v
	})
	if len(c.barriers) >= maxRegions {
		panic(fault.LimitError(fmt.Sprintf("it has more than %d barriers", maxRegions-1)))
	}
	c.f.Sort()
}

// findLive sets c.live. For each value, it walks backwards from the uses to the definition,
// and adds the value to each region whose first block it passes.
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

// recomputed reports whether a region that needs v computes it again.
func (c *cutter) recomputed(v *ir.Value) bool { return c.cost(v) <= maxRecomputation }

// cost returns how many operations it takes to compute v from nothing,
// or maxRecomputation+1 if that is impossible or takes more.
func (c *cutter) cost(v *ir.Value) int {
	if cost, known := c.costs[v]; known || v.Op == ir.Const {
		return cost
	}
	cost := maxRecomputation + 1
	byConstant := len(v.Args) == 2 && v.Args[1].Op == ir.Const
	if c.f.Repeatable(v) && (!isSlow(v.Op) || byConstant) {
		cost = 1
		for _, arg := range v.Args {
			cost += c.cost(arg)
		}
	}
	c.costs[v] = min(cost, maxRecomputation+1)
	return c.costs[v]
}

// saved returns the values that a region gets as arguments.
func (c *cutter) saved(region int) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(c.live[region]), c.recomputed)
}

// blocksOf returns the blocks from a region's start to the next barriers and the kernel's end.
func (c *cutter) blocksOf(region int) []*ir.Block {
	start := c.f.Blocks[0]
	if region > 0 {
		start = c.barriers[region-1].Block.Succs[0]
	}
	blocks := []*ir.Block{start}
	seen := map[*ir.Block]bool{start: true}
	for i := 0; i < len(blocks); i++ {
		for _, succ := range blocks[i].Succs {
			if c.next[blocks[i]] == 0 && !seen[succ] {
				blocks = append(blocks, succ)
				seen[succ] = true
			}
		}
	}
	return blocks
}

// extract copies a region into a function of its own, in a time that does not depend on the rest of the kernel.
func (c *cutter) extract(region int) *ir.Function {
	f := &ir.Function{Name: c.f.Name, Objects: c.f.Objects}
	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	incoming := map[*ir.Value]*ir.Value{}
	for i, v := range c.saved(region) {
		f.Params = append(f.Params, v.Type)
		incoming[v] = b.EmitInt(ir.Argument, v.Type, uint64(i))
	}
	for _, v := range c.live[region] {
		recompute(b, v, incoming)
	}
	start, copies := c.copyBlocks(f, c.blocksOf(region))
	b.Jump(start)

	// In a loop, a value may come from before the barrier on one path and from this region on another.
	// So each live value becomes a variable.
	ssa := &ir.SSA{Func: f}
	variables := map[*ir.Value]*ir.Variable{}
	for _, v := range c.live[region] {
		variables[v] = &ir.Variable{Type: v.Type}
		ssa.Set(variables[v], b.Block, incoming[v])
		if copied := copies[v]; copied != nil && !c.recomputed(v) {
			ssa.Set(variables[v], copied.Block, copied)
		}
	}
	for _, block := range f.Blocks[1:] {
		for _, user := range block.Values {
			for i, arg := range user.Args {
				at := placeOfUse(user, i)
				switch copied := copies[arg]; {
				case arg.Op == ir.Const:
					user.Args[i] = f.Const(arg.Type, arg.Int)
				case variables[arg] == nil || copied != nil && copied.Block == at:
					user.Args[i] = copied
				default:
					user.Args[i] = ssa.Get(variables[arg], at)
				}
			}
		}
	}
	f.Sort()
	ssa.Finish()
	return f
}

// copyBlocks adds blocks to f, where each barrier and return becomes a Suspend and a jump to one last block.
// It returns the first new block, and the copy of each value. The copies still have the originals as their arguments.
func (c *cutter) copyBlocks(f *ir.Function, blocks []*ir.Block) (first *ir.Block, copies map[*ir.Value]*ir.Value) {
	copies = map[*ir.Value]*ir.Value{}
	newBlocks := map[*ir.Block]*ir.Block{}
	for _, block := range blocks {
		newBlocks[block] = f.NewBlock()
	}
	last := f.NewBlock()
	(&ir.Builder{Func: f, Block: last}).Emit(ir.Return, ir.Void)
	for _, block := range blocks {
		b := &ir.Builder{Func: f, Block: newBlocks[block]}
		for _, v := range block.Values {
			b.Pos = v.Pos
			if v.Op == ir.Barrier || v.Op == ir.Return {
				b.EmitInt(ir.Suspend, ir.Void, uint64(c.next[block]), c.saved(c.next[block])...)
				b.Jump(last)
				break
			}
			copies[v] = b.EmitInt(v.Op, v.Type, v.Int, slices.Clone(v.Args)...)
			copies[v].Aux = v.Aux
			if v.Op == ir.Phi { // it gets an argument with each edge that is copied
				copies[v].Args = nil
			}
		}
	}
	for _, block := range blocks {
		if c.next[block] > 0 {
			continue
		}
		for _, succ := range block.Succs {
			newBlocks[block].AddEdge(newBlocks[succ])
			for _, phi := range succ.Phis() {
				copies[phi].Args = append(copies[phi].Args, phi.Args[succ.PredIndex(block)])
			}
		}
	}
	return newBlocks[blocks[0]], copies
}

// recompute emits a copy of v and of all that it depends on, except for the values in done, to which it adds them.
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
