package builtins

import (
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// FixImageFormats specialises a kernel in object form for the formats of its images. Each read or write of an image has
// code for every format, which is several times the rest of most kernels. Nearly all are used with one format only.
//
// The formats are the first image.FormatSize bytes of each image's description, by the index of its parameter. An image
// that is not among them stays general. Only the branches that this package has emitted are removed, so the checks
// still see all that the user wrote.
func FixImageFormats(f *ir.Function, formats map[int][]byte) {
	pixelSizes := map[*ir.Value]uint64{} // by the Read that they replace
	var replaced ir.Replacements
	for v := range f.Values {
		if v.Op != ir.Read {
			continue
		}
		o := f.StaticObject(v.Args[0])
		offset, isConstant := constantSum(v.Args[1])
		if o == nil || o.Param == nil || o.IsBuffer() || !isConstant {
			continue
		}
		if bits, isFormat := v.Type.Decode(formats[o.Param.Index], offset); isFormat {
			replaced.Set(v, f.Const(v.Type, bits))
			if offset == image.PixelSizeOffset {
				pixelSizes[v] = bits
			}
		}
	}
	for _, b := range f.Blocks {
		if end := b.Terminator(); end.Op == ir.Branch && end.Args[0].Op == ir.Eq {
			test := end.Args[0]
			switch size, isPixelSize := pixelSizes[test.Args[0]]; {
			case !isPixelSize:
			case test.Args[1].IsConst(size):
				b.KeepSuccessor(b.Succs[0])
			default:
				b.KeepSuccessor(b.Succs[1])
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, replaced.Has)
	}
	replaced.Apply(f)
	f.Sort()
	f.RemoveTrivialPhis()
	f.Renumber()
}

// constantSum returns the value of a constant, or of a sum of constants.
func constantSum(v *ir.Value) (sum uint64, isConstant bool) {
	if v.Op != ir.Add {
		return v.Int, v.Op == ir.Const
	}
	x, isConstant := constantSum(v.Args[0])
	return x + v.Args[1].Int, isConstant && v.Args[1].Op == ir.Const
}
