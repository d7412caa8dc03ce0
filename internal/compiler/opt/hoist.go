package opt

import (
	"iter"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Hoisting, or loop-invariant code motion, computes before a loop what each of its rounds would compute alike:
//
//	for (i = 0; i < n; i++)                 x = scale[row];
//	    t[i] = in[i] * scale[row];    =>    for (i = 0; i < n; i++)
//	                                            t[i] = in[i] * x;
//
// Inner loops come first, so that a value can go on to leave the loops around them.

// HoistInvariants moves every pure value and plain read that it can. A read keeps its condition, so it must be safe
// to make even where the loop would not have come to it.
func HoistInvariants(f *ir.Function, rules MemoryRules) {
	movable := func(v *ir.Value) bool { return v.Op.Pure() || v.Op == ir.Read && rules.Plain(v) }
	for loop := range innerLoopsFirst(f) {
		entry := loop.Entry()
		for v := range invariants(loop, rules, movable) {
			v.Block = entry
			entry.Values = slices.Insert(entry.Values, len(entry.Values)-1, v)
		}
		for _, b := range loop.Blocks {
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
		}
	}
}

// HoistRepeatable moves only what no write can change, for the interpreter: pure values, and the reads of arguments
// and constants at fixed places. It keeps the results of every kernel.
func HoistRepeatable(f *ir.Function) {
	isFixed := func(read *ir.Value) bool {
		return f.Repeatable(read) && read.Args[1].Op == ir.Const && isInside(f, read)
	}
	never := func(_, _ *ir.Value) bool { return false }
	HoistInvariants(f, MemoryRules{Plain: isFixed, Clobbers: never})
}

// isInside reports whether a read at a constant offset lies within its object in every launch.
func isInside(f *ir.Function, read *ir.Value) bool {
	size, offset := f.StaticObject(read.Args[0]).Size, read.Args[1].Int
	return offset < size && size-offset >= read.Type.Size()
}

// HoistReads moves only the reads of buffers, for the JIT: LLVM hoists arithmetic itself, but never a gather.
// It keeps the results of every kernel, and leaves dead code for [Simplify].
func HoistReads(f *ir.Function) {
	rules := exactRules(f, (*ir.Object).IsBuffer)
	var replaced ir.Replacements
	movable := func(v *ir.Value) bool { return v.Op == ir.Read && !replaced.Has(v) && rules.Plain(v) }
	for loop := range innerLoopsFirst(f) {
		c := copier{loop, map[*ir.Value]*ir.Value{}}
		for read := range invariants(loop, rules, movable) {
			f.Before(loop.Entry().Terminator(), func(b *ir.Builder) { replaced.Set(read, c.copyRead(b, read)) })
		}
	}
	replaced.Apply(f)
}

// innerLoopsFirst visits the loops that have one way in.
func innerLoopsFirst(f *ir.Function) iter.Seq[analysis.Loop] {
	return func(yield func(analysis.Loop) bool) {
		cfg := f.Sort()
		for _, found := range slices.Backward(cfg.Loops) {
			if loop := analysis.NewLoop(cfg, found); loop.Entry() != nil && !yield(loop) {
				return
			}
		}
	}
}

// invariants visits, in order, the movable values that every round of a loop computes, with the same result.
// If the caller gives one another Block, the values after it take it to be outside the loop.
func invariants(loop analysis.Loop, rules MemoryRules, movable func(*ir.Value) bool) iter.Seq[*ir.Value] {
	var effects []*ir.Value
	for v := range loop.Values {
		if mayClobber(v) {
			effects = append(effects, v)
		}
	}
	varies := func(v *ir.Value) bool { return !loop.Invariant(v) }
	clobbered := func(v *ir.Value) bool {
		return v.Op == ir.Read && slices.ContainsFunc(effects, func(e *ir.Value) bool { return rules.Clobbers(e, v) })
	}
	return func(yield func(*ir.Value) bool) {
		for _, b := range loop.Blocks {
			if !loop.InEveryRound(b) {
				continue
			}
			for _, v := range b.Values {
				if movable(v) && !slices.ContainsFunc(v.Args, varies) && !clobbered(v) && !yield(v) {
					return
				}
			}
		}
	}
}

// A copier computes a loop's invariant values before the loop.
type copier struct {
	loop   analysis.Loop
	copies map[*ir.Value]*ir.Value
}

// copyRead tests the bounds again: the loop may not run at all, and then nothing is proved about the offset.
func (c copier) copyRead(b *ir.Builder, read *ir.Value) *ir.Value {
	object, offset := read.Args[0], c.copy(b, read.Args[1])
	inside := b.Fits(offset, read.Type.Size(), b.Info(object, ir.FieldSize))
	return b.Emit(ir.Read, read.Type, object, offset, b.Op(ir.And, inside, c.copy(b, read.Args[2])))
}

func (c copier) copy(b *ir.Builder, v *ir.Value) *ir.Value {
	if !c.loop.Defines(v) {
		return v
	}
	if c.copies[v] == nil {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = c.copy(b, arg)
		}
		c.copies[v] = b.Emit(v.Op, v.Type, args...)
		if v.Op != ir.SExt { // whose ir.SmallOperand may hold only in the loop
			c.copies[v].Int = v.Int
		}
	}
	return c.copies[v]
}
