package simd

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A cutter cuts a kernel at its barriers.
type cutter struct {
	f        *ir.Function
	barriers []*ir.Value         // each last before its block's jump; region i+1 starts after barriers[i]
	ends     map[*ir.Block]int   // for each of those blocks, that region
	live     [][]*ir.Value       // by region: the values that it takes from earlier ones
	cost     map[*ir.Value]int   // of computing a value anew
	slots    map[*ir.Value]*Slot // where the others wait
}

// Past these, planning panics with a fault.LimitError.
const (
	maxRegions = 1<<15 - 1
	maxSize    = 1 << 20 // of all regions together
)

// cut returns the regions of f, the kernel's start first. It spoils f.
func cut(f *ir.Function) (regions []*Region, slots []*Slot) {
	c := &cutter{f: f, ends: map[*ir.Block]int{}, cost: map[*ir.Value]int{}, slots: map[*ir.Value]*Slot{}}
	junctions := addJunctions(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Barrier {
			c.barriers = append(c.barriers, b.Append(v))
			c.ends[b.Block] = len(c.barriers)
			after := f.NewBlock()
			b.Jump(after)
			b.Block = after
		}
		return v
	})
	if len(c.barriers) >= maxRegions {
		panic(fault.LimitError(fmt.Sprintf("it has more than %d barriers", maxRegions-1)))
	}
	f.Sort()
	c.findLive()
	size := 0
	for index := range c.live {
		region := &Region{}
		if index > 0 {
			region.Barrier = c.barriers[index-1]
			region.Junction = junctions[region.Barrier]
		}
		for _, v := range c.saved(index) {
			if c.slots[v] == nil {
				c.slots[v] = &Slot{Index: len(slots), Type: v.Type}
				slots = append(slots, c.slots[v])
			}
			region.Params = append(region.Params, Param{Slot: c.slots[v]})
		}
		region.Func = c.extract(index)
		if size += region.Func.Size(); size > maxSize {
			panic(fault.LimitError(fmt.Sprintf("it has more than %d operations with its checks", maxSize)))
		}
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

// blocksOf returns the blocks from a region's start to the next barriers and the kernel's end.
func (c *cutter) blocksOf(region int) []*ir.Block {
	start := c.f.Blocks[0]
	if region > 0 {
		start = c.barriers[region-1].Block.Succs[0]
	}
	blocks, seen := []*ir.Block{start}, map[*ir.Block]bool{start: true}
	for i := 0; i < len(blocks); i++ {
		for _, succ := range blocks[i].Succs {
			if c.ends[blocks[i]] == 0 && !seen[succ] {
				blocks, seen[succ] = append(blocks, succ), true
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
	start, twins := c.copyBlocks(f, c.blocksOf(region))
	b.Jump(start)

	// In a loop, a value may come from before the barrier on one path and from this region on another.
	ssa, variables := &ir.SSA{Func: f}, map[*ir.Value]*ir.Variable{}
	for _, v := range c.live[region] {
		variables[v] = &ir.Variable{Type: v.Type}
		ssa.Set(variables[v], b.Block, incoming[v])
		if twin := twins[v]; twin != nil && !c.recomputed(v) {
			ssa.Set(variables[v], twin.Block, twin)
		}
	}
	for _, block := range f.Blocks[1:] {
		for _, user := range block.Values {
			for i, arg := range user.Args {
				switch at, twin := placeOfUse(user, i), twins[arg]; {
				case arg.Op == ir.Const:
					user.Args[i] = f.Const(arg.Type, arg.Int)
				case variables[arg] == nil || twin != nil && twin.Block == at:
					user.Args[i] = twin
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
// The copies still have the originals as their arguments.
func (c *cutter) copyBlocks(f *ir.Function, blocks []*ir.Block) (first *ir.Block, twins map[*ir.Value]*ir.Value) {
	copies, twins := map[*ir.Block]*ir.Block{}, map[*ir.Value]*ir.Value{}
	for _, block := range blocks {
		copies[block] = f.NewBlock()
	}
	last := f.NewBlock()
	(&ir.Builder{Func: f, Block: last}).Emit(ir.Return, ir.Void)
	for _, block := range blocks {
		b := &ir.Builder{Func: f, Block: copies[block]}
		for _, v := range block.Values {
			if b.Pos = v.Pos; v.Op == ir.Barrier || v.Op == ir.Return {
				b.EmitInt(ir.Suspend, ir.Void, uint64(c.ends[block]), c.saved(c.ends[block])...)
				b.Jump(last)
				break
			}
			twins[v] = b.EmitInt(v.Op, v.Type, v.Int, slices.Clone(v.Args)...)
			if twins[v].Aux = v.Aux; v.Op == ir.Phi {
				twins[v].Args = nil
			}
		}
	}
	for _, block := range blocks {
		if c.ends[block] > 0 {
			continue
		}
		for _, succ := range block.Succs {
			copies[block].AddEdge(copies[succ])
			for _, phi := range succ.Phis() {
				twins[phi].Args = append(twins[phi].Args, phi.Args[succ.PredIndex(block)])
			}
		}
	}
	return copies[blocks[0]], twins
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
