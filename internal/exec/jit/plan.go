package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A plan says how a kernel is to run on one processor. To the plan of package simd, it adds where the local and
// private objects are stored, and by which method each access reaches memory. Making one does not call LLVM.
type plan struct {
	*simd.Plan
	features features
	// smallBuffers is Options.SmallBuffers.
	smallBuffers bool
	// yields says that the kernel has an ir.Yield.
	yields bool

	scratch scratchLayout
	// storage has an entry for each local and private object that the kernel uses.
	storage map[*ir.Object]*storage
	// accesses has each access under the one of its reads or writes at which its code is emitted.
	accesses map[*ir.Value]*access
}

// features says which instructions the processor has, as far as the plan and the emitter depend on that.
type features struct {
	// avx2 has gathers, and masked loads and stores of elements of four or eight bytes.
	avx2 bool
	// avx512 also has scatters, and an instruction that picks each word of a register from two others.
	avx512 bool
	// nativeMasks stands for masked loads and stores of elements of every size, at no extra cost.
	nativeMasks bool
}

func featuresOf(target llvm.Target) features {
	return features{avx2: target.Has("avx2"), avx512: target.Has("avx512f"), nativeMasks: target.Has("avx512bw")}
}

// nativeLanes returns how many 32-bit values fit in one of the processor's registers.
func (f features) nativeLanes() uint64 {
	switch {
	case f.avx512:
		return 16
	case f.avx2:
		return 8
	}
	return 4
}

// newPlan plans a prepared kernel. It changes f, which must not be used afterwards.
func newPlan(f *ir.Function, layout simd.Layout, options Options) *plan {
	yields := f.Has(ir.Yield)
	p := &plan{
		yields:       yields,
		Plan:         simd.NewPlan(f, layout),
		features:     featuresOf(options.Target),
		smallBuffers: options.SmallBuffers,
	}
	p.storage = p.scratch.placeObjects(p, options.Extents)
	p.scratch.placeState(p)
	p.accesses = planAccesses(p)
	p.scratch.size += scratchMargin
	return p
}

// String prints the kernel with its shapes and schedules, and with the method of each read and write.
func (p *plan) String() string {
	methods := map[*ir.Value]string{}
	for _, a := range p.accesses {
		for _, v := range a.members {
			methods[v] = a.method.String()
		}
	}
	return p.Text(methods)
}
