package code

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// optimise does what any vendor's compiler does, as far as that changes the instructions which are issued.
func optimise(f *ir.Function) {
	stripChecks(f)
	opt.Simplify(f)
	for unrollLoops(f) {
		opt.Simplify(f)
	}
	widenIndices(f)
	opt.Simplify(f)
	promoteArrays(f)
	opt.SimplifyReducibleLoops(f, f.Sort())
	opt.HoistInvariants(f, vendorRules(f))
	opt.Reuse{MemoryRules: vendorRules(f), OutOfLoops: true, Capacity: 256}.Run(f)
	opt.Simplify(f)
}

// stripChecks removes the conditions of accesses, as a GPU has none, and all that only tells the host something.
// Each Read and Write gets its attributes from the Touch that announced it.
func stripChecks(f *ir.Function) {
	touches := map[*ir.Value]*ir.Value{} // by their conditions, which their accesses share
	f.Sort()
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Notify:
			return nil
		case v.Op == ir.Touch:
			touches[v.Args[2]] = v
		case v.Op.IsAccess():
			if touch := touches[v.Args[2]]; touch != nil && v.Op != ir.Update {
				v.Aux = attributesFrom(touch, v)
			}
			v.Args[2] = f.Bool(true)
		}
		return v
	})
}

// attributesFrom returns those of one component of an access of the source.
// A component that does not come first is only as aligned as its distance from the first is.
func attributesFrom(touch, component *ir.Value) attributes {
	extent := touch.Aux.(ir.Extent)
	known := attributes{extent.Align, extent.Volatile}
	base, distance := component.SplitOffset()
	comesFirst := component.Args[1] == touch.Args[1] || base == touch.Args[1] && distance == 0
	if !comesFirst {
		known.align = min(known.align, distance&-distance)
	}
	return known
}

// addedConstant returns c if v is "x + c" for a constant c, and otherwise 0.
func addedConstant(v *ir.Value) uint64 {
	if v.Op == ir.Add && v.Args[1].Op == ir.Const {
		return v.Args[1].Int
	}
	return 0
}

// widenIndices takes small constants out of signed indices: (long)(i + 1) becomes (long)i + 1, so that neighbouring
// accesses share an address. The two differ only if the sum overflows, and that index would lie outside its object.
func widenIndices(f *ir.Function) {
	const small = 1 << 20
	f.Sort()
	otherUses := usedBeyondOffsets(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.SExt || v.Args[0].Type != ir.I32 || otherUses[v] {
			return v
		}
		index := v.Args[0]
		if constant := addedConstant(index); constant != 0 && uint32(constant+small) < 2*small {
			return b.OpConst(ir.Add, b.Emit(ir.SExt, v.Type, index.Args[0]), uint64(ir.I32.Signed(constant)))
		}
		return v
	})
}

// usedBeyondOffsets returns the values that serve for more than being scaled and added into the offsets of accesses.
// The function must be sorted.
func usedBeyondOffsets(f *ir.Function) map[*ir.Value]bool {
	used := map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() { // which, unlike other users, may come before its arguments
			for _, arg := range phi.Args {
				used[arg] = true
			}
		}
	}
	for _, v := range slices.Backward(slices.Collect(f.Values)) {
		scalesOrAdds := v.Op == ir.Add || v.Op == ir.Mul && v.Args[1].Op == ir.Const
		for i, arg := range v.Args {
			partOfOffset := v.Op.IsAccess() && i == 1 || scalesOrAdds && !used[v]
			used[arg] = used[arg] || !partOfOffset
		}
	}
	return used
}

// promoteArrays puts in registers the private arrays whose indices unrolling has made constant.
func promoteArrays(f *ir.Function) {
	inMemory := objectsInMemory(f)
	ssa := &ir.SSA{Func: f}
	variables := map[[2]*ir.Value]*ir.Variable{} // by object and offset
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() || v.Args[0].Op != ir.Const || v.Args[0].IsConst(0) || inMemory[f.StaticObject(v.Args[0])] {
			return v
		}
		element := [2]*ir.Value(v.Args)
		if variables[element] == nil {
			variables[element] = &ir.Variable{Type: v.AccessType()}
		}
		if v.Op == ir.Read {
			return ssa.Get(variables[element], b.Block)
		}
		ssa.Set(variables[element], b.Block, v.Args[3])
		return nil
	})
	ssa.Finish()
}

// objectsInMemory returns those that cannot live in registers. A private object can if all accesses to it are plain,
// have one type, and are at constant offsets that are multiples of that type's size.
func objectsInMemory(f *ir.Function) map[*ir.Object]bool {
	inMemory := map[*ir.Object]bool{}
	types := map[*ir.Object]ir.Type{}
	for v := range f.Values {
		if !v.Op.IsAccess() {
			continue
		}
		t, offset := v.AccessType(), v.Args[1]
		plain := v.Op != ir.Update && !attributesOf(v).volatile
		knownElement := v.Args[0].Op == ir.Const && offset.Op == ir.Const && offset.Int%t.Size() == 0
		targets, _ := f.Targets(v.Args[0])
		for _, o := range targets {
			sameType := types[o] == ir.Void || types[o] == t
			if o.Space != ir.Private || !plain || !knownElement || !sameType {
				inMemory[o] = true
			}
			types[o] = t
		}
	}
	return inMemory
}
