package jit

import (
	"slices"

	"clinic/internal/engine"
	"clinic/internal/ir"
	"clinic/internal/ir/transform"
)

// prepare specialises f on the size of its groups.
func prepare(f *ir.Function, options *Options) {
	f.NoObject()
	local := options.Local
	// A wavefront runs on from one row into the next, which a tile cannot. The group then becomes one long row.
	flatten := f.SeesWavefronts() && local[0]%options.Wavefront != 0 && engine.Volume(local) > local[0]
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
		case v.Op == ir.GlobalID && flatten:
			origin := b.OpConst(ir.Mul, b.EmitInt(ir.GroupID, ir.I64, d), local[d])
			return b.Op(ir.Add, b.Op(ir.Add, b.EmitInt(ir.GlobalOffset, ir.I64, d), origin), unflatten(b, local, d))
		}
		return v
	})
	transform.Simplify(f)
	clearPrivateObjects(f)
}

// unflatten returns a local id of a work-item whose group has become one row.
func unflatten(b *ir.Builder, local [3]uint64, dimension uint64) *ir.Value {
	id := b.Emit(ir.Trunc, ir.I32, b.EmitInt(ir.LocalID, ir.I64, 0))
	for _, size := range local[:dimension] {
		id = b.OpConst(ir.UDiv, id, size)
	}
	return b.Emit(ir.ZExt, ir.I64, b.OpConst(ir.URem, id, local[dimension]))
}

// clearPrivateObjects clears, at the start, those that the kernel may use before it clears them itself.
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
