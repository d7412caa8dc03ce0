package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// hoistReads moves reads of buffers out of the loops in which they cannot change. LLVM never moves a gather.
func hoistReads(f *ir.Function) {
	cfg, replaced := f.Sort(), ir.Replacements{}
	for _, loop := range slices.Backward(cfg.Loops) {
		before := cfg.Dominator(loop.Header)
		if loop.Irreducible || slices.ContainsFunc(loop.Header.Preds, func(b *ir.Block) bool { return b != before && !cfg.Contains(loop, b) }) {
			continue
		}
		h := &hoister{f: f, loopView: loopView{cfg, loop}, moved: map[*ir.Value]*ir.Value{}}
		for _, read := range h.steadyReads(replaced) {
			f.Before(before.Terminator(), func(b *ir.Builder) {
				// The loop may not run at all, and then nothing is proved about the offset.
				object, offset := read.Args[0], h.move(b, read.Args[1])
				inside := b.Fits(offset, read.Type.Size(), b.Info(object, ir.FieldSize))
				replaced[read] = b.Emit(ir.Read, read.Type, object, offset, b.Op(ir.And, inside, h.move(b, read.Args[2])))
			})
		}
	}
	replaced.Apply(f)
}

type hoister struct {
	loopView
	f     *ir.Function
	moved map[*ir.Value]*ir.Value
}

// A loopView says how values change from one round of a loop to the next.
type loopView struct {
	cfg  *ir.CFG
	loop *ir.Loop
}

// maxLoopDepth is how many operations back it looks.
const maxLoopDepth = 10

// steadyReads returns the reads that every round makes, with the same result.
func (h *hoister) steadyReads(done ir.Replacements) (reads []*ir.Value) {
	var writes []*ir.Value
	for _, b := range h.loop.Blocks {
		always := !slices.ContainsFunc(h.loop.Header.Preds, func(pred *ir.Block) bool { return h.cfg.Contains(h.loop, pred) && !h.cfg.Dominates(b, pred) })
		for _, v := range b.Values {
			switch v.Op {
			case ir.Barrier, ir.Fence, ir.Update:
				return nil
			case ir.Write:
				writes = append(writes, v)
			case ir.Read:
				if o := h.f.StaticObject(v.Args[0]); always && o != nil && o.IsBuffer() && !v.NeedsLockstep() && done[v] == nil && h.steady(v.Args[1], 0) && h.steady(v.Args[2], 0) {
					reads = append(reads, v)
				}
				if isVolatile(v) {
					return nil
				}
			}
		}
	}
	return slices.DeleteFunc(reads, func(read *ir.Value) bool {
		return slices.ContainsFunc(writes, func(write *ir.Value) bool { return conflict(h.f, read, write) })
	})
}

func (l loopView) outside(v *ir.Value) bool {
	return v.Op == ir.Const || !l.cfg.Contains(l.loop, v.Block)
}

func (l loopView) steady(v *ir.Value, depth int) bool {
	return l.outside(v) || depth < maxLoopDepth && v.Op.Pure() && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !l.steady(arg, depth+1) })
}

// move computes a steady value before the loop.
func (h *hoister) move(b *ir.Builder, v *ir.Value) *ir.Value {
	if h.outside(v) {
		return v
	}
	if h.moved[v] == nil {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = h.move(b, arg)
		}
		if h.moved[v] = b.Emit(v.Op, v.Type, args...); v.Op != ir.SExt { // whose operand may be small only in the loop
			h.moved[v].Int = v.Int
		}
	}
	return h.moved[v]
}
