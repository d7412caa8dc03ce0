package jit

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/exec/jit/simd"
)

// fixGroupSize specialises f on the size of its groups, narrows its tests of bounds and its sums, and simplifies it.
// It may change options.Local; see below.
func fixGroupSize(f *ir.Function, options *Options) {
	local := options.Local
	// In lockstep a vector must hold exactly one wavefront. If the wavefronts are not rectangles within the group,
	// as when 32 lanes run through rows of 12, the group becomes one long row, and the ids are computed from that.
	_, tiled := simd.NewWavefrontLayout(local, options.Wavefront)
	flatten := f.NeedsLockstep() && !tiled
	if flatten {
		options.Local = [3]uint64{engine.Volume(local), 1, 1}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch d := v.Int; {
		case v.Op == ir.LocalSize:
			return b.Const(ir.I64, local[d])
		case v.Op == ir.LocalID && local[d] == 1:
			return b.Const(ir.I64, 0)
		case v.Op == ir.LocalID && flatten:
			return unflatten(b, local, d)
		case v.Op == ir.ULt:
			return narrowBoundsTest(b, v)
		case v.Op == ir.Trunc:
			return narrowSum(b, v)
		case v.Op == ir.GlobalID && flatten:
			origin := b.OpConst(ir.Mul, b.EmitInt(ir.GroupID, ir.I64, d), local[d])
			return b.Op(ir.Add, b.Op(ir.Add, b.EmitInt(ir.GlobalOffset, ir.I64, d), origin), unflatten(b, local, d))
		}
		return v
	})
	opt.Simplify(f)
}

// narrowBoundsTest rewrites a comparison "(long)index * size + member < bytes", where the index has 32 bits, as
// "index < elements". A vector of 64-bit offsets takes twice the registers. It returns v if that has another form.
func narrowBoundsTest(b *ir.Builder, v *ir.Value) *ir.Value {
	index, limit := v.Args[0], v.Args[1]
	size, member := uint64(1), uint64(0)
	if index.Op == ir.Add && index.Args[1].Op == ir.Const {
		member = index.Args[1].Int
		index = index.Args[0]
	}
	if index.Op == ir.Mul && index.Args[1].Op == ir.Const {
		size = index.Args[1].Int
		index = index.Args[0]
	}
	widened := (index.Op == ir.SExt || index.Op == ir.ZExt) && index.Args[0].Type == ir.I32
	if !widened || member >= size || size >= 1<<20 || !isObjectSize(limit) {
		return v
	}
	elements := b.OpConst(ir.UDiv, b.OpConst(ir.Add, limit, size-1-member), size)
	most := uint64(1 << 31) // so that a negative index, taken as unsigned, is never below
	if index.Op == ir.ZExt {
		most = ir.I32.Mask()
	}
	below := b.Op(ir.ULt, index.Args[0], b.Emit(ir.Trunc, ir.I32, b.OpConst(ir.UMin, elements, most)))
	if index.Op == ir.ZExt {
		below = b.Op(ir.Or, below, b.Op(ir.ULt, b.Const(ir.I64, most), elements))
	}
	return below
}

// narrowSum rewrites "(int)((long)i + step)" as "i + (int)step", which is what "i += get_global_size(0)" means. The
// lanes of such a counter then keep their distances even if it may wrap. It returns v if that has another form.
func narrowSum(b *ir.Builder, v *ir.Value) *ir.Value {
	sum := v.Args[0]
	if sum.Op != ir.Add {
		return v
	}
	for i, widened := range sum.Args {
		if (widened.Op == ir.SExt || widened.Op == ir.ZExt) && widened.Args[0].Type == v.Type {
			return b.Op(ir.Add, widened.Args[0], b.Emit(ir.Trunc, v.Type, sum.Args[1-i]))
		}
	}
	return v
}

// isObjectSize reports whether v is made of constants and the size of one object, as ir.Builder.Fits makes it.
func isObjectSize(v *ir.Value) bool {
	switch v.Op {
	case ir.Const:
		return v.Int < 1<<60
	case ir.Info:
		return v.Args[0].Op == ir.Const && ir.Field(v.Int) == ir.FieldSize
	case ir.UMax:
		return isObjectSize(v.Args[0]) && isObjectSize(v.Args[1])
	case ir.Add:
		// max(size, n) - n, which cannot wrap.
		larger, addend := v.Args[0], v.Args[1]
		cancels := larger.Op == ir.UMax && addend.Op == ir.Const && larger.Args[1].IsConst(-addend.Int)
		return cancels && isObjectSize(larger)
	}
	return false
}

// unflatten returns a local id of a work-item whose group has become one row.
func unflatten(b *ir.Builder, local [3]uint64, dimension uint64) *ir.Value {
	id := b.Emit(ir.Trunc, ir.I32, b.EmitInt(ir.LocalID, ir.I64, 0))
	for _, size := range local[:dimension] {
		id = b.OpConst(ir.UDiv, id, size)
	}
	return b.Emit(ir.ZExt, ir.I64, b.OpConst(ir.URem, id, local[dimension]))
}

// clearPrivateObjects clears, at the start, the private objects that the kernel may use before it clears them itself.
// The IR promises that they start as zeros.
func clearPrivateObjects(f *ir.Function) {
	cfg := f.Sort()
	cleared, needed := map[*ir.Value]*ir.Block{}, []*ir.Value{}
	for v := range f.Values {
		for _, arg := range v.Args {
			switch {
			case arg.Type != ir.Obj || arg.Op != ir.Const || f.StaticObject(arg).Space != ir.Private || v.Op == ir.Info:
			case cleared[arg] != nil && cfg.Dominates(cleared[arg], v.Block):
			case v.Op == ir.Clear:
				cleared[arg] = v.Block
			case !slices.Contains(needed, arg):
				needed = append(needed, arg)
			}
		}
	}
	f.Before(f.Blocks[0].Values[0], func(b *ir.Builder) {
		for _, object := range needed {
			b.Emit(ir.Clear, ir.Void, object)
		}
	})
}
