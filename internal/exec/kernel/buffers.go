package kernel

// This file says how a kernel uses its buffers, for the checks of the host's side.

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Alignment returns the largest alignment that an access of the kernel needs in the buffer of a parameter, or 0.
func (k *Kernel) Alignment(param int) uint64 { return k.source().alignments()[param] }

func alignments(f *ir.Function, params int) []uint64 {
	needed := make([]uint64, params)
	for v := range f.Values {
		if v.Op != ir.Touch {
			continue
		}
		if o := f.StaticObject(v.Args[0]); o != nil && o.IsBuffer() {
			needed[o.Param.Index] = max(needed[o.Param.Index], v.Aux.(ir.Extent).Align)
		}
	}
	return needed
}

// A Writing says which bytes of a buffer a correct kernel may leave unwritten.
type Writing struct {
	// Scattered says that the contents of memory decide where the kernel writes, as they do in an append.
	Scattered bool
	// Record is the size of the elements if they may have padding, and otherwise 0.
	Record uint64
}

// Writing returns how the kernel writes the buffer of a parameter.
func (k *Kernel) Writing(param int) Writing { return k.source().writings()[param] }

func writings(kernel *ir.Function, params int) []Writing {
	f := kernel.WithoutMarks()
	data := analysis.DependentsOf(f, analysis.Control|analysis.Memory, func(v *ir.Value) bool {
		if v.Op != ir.Read {
			return v.Op == ir.Update || v.Op == ir.Ballot || v.Op == ir.Shuffle
		}
		return slices.ContainsFunc(analysis.Reached(f, v), (*ir.Object).IsBuffer)
	})
	all := make([]Writing, params)
	accesses, _ := check.FindAccesses(f)
	for _, a := range accesses {
		for _, o := range a.Targets {
			if a.Mode()&ir.Writes == 0 || !o.IsBuffer() {
				continue
			}
			w := &all[o.Param.Index]
			w.Scattered = w.Scattered || data.HasAny(a.Object(), a.Offset())
			w.Record = paddedSize(o.Type)
		}
	}
	return all
}

// paddedSize returns the size of a type's elements if they may have padding, and otherwise 0.
func paddedSize(t *ir.DataType) uint64 {
	if t == nil {
		return 0
	}
	t = check.Innermost(t)
	if t.Kind == ir.StructData || t.Kind == ir.UnionData || t.Kind == ir.VectorData && t.Count == 3 {
		return t.Size
	}
	return 0
}
