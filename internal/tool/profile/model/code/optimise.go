package code

import (
	"maps"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// facts are what the source promises of a Read or a Write. They are its Aux until the probes are in.
type facts struct {
	align    uint64
	volatile bool
}

func factsOf(v *ir.Value) facts {
	known, _ := v.Aux.(facts)
	return known
}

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
	hoistInvariants(f)
	reuseLoads(f)
	opt.Simplify(f)
}

// stripChecks removes the conditions of accesses, as a GPU has none, and all that only tells the host something.
func stripChecks(f *ir.Function) {
	touches := map[*ir.Value]*ir.Value{} // by their conditions
	f.Sort()
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Notify:
			return nil
		case v.Op == ir.Touch:
			touches[v.Args[2]] = v
		case v.Op.IsAccess():
			if touch := touches[v.Args[2]]; touch != nil && v.Op != ir.Update {
				extent := touch.Aux.(ir.Extent)
				known := facts{extent.Align, extent.Volatile}
				if base, at := split(v.Args[1]); v.Args[1] != touch.Args[1] && (base != touch.Args[1] || at != 0) {
					known.align = min(known.align, at&-at)
				}
				v.Aux = known
			}
			v.Args[2] = f.Bool(true)
		}
		return v
	})
}

// split returns an offset as a value, which may be nil, plus a constant.
func split(offset *ir.Value) (base *ir.Value, constant uint64) {
	switch {
	case offset.Op == ir.Const:
		return nil, offset.Int
	case offset.Op == ir.Add && offset.Args[1].Op == ir.Const:
		return offset.Args[0], offset.Args[1].Int
	}
	return offset, 0
}

// widenIndices takes small constants out of signed indices, so that neighbouring accesses share an address.
// An index that overflowed in adding one would lie outside its object.
func widenIndices(f *ir.Function) {
	const small = 1 << 20
	number := map[*ir.Value]bool{} // is more than a part of an offset
	f.Sort()
	for v := range f.Values {
		for _, arg := range v.Args {
			number[arg] = number[arg] || v.Op == ir.Phi // these uses may come before the value
		}
	}
	for _, v := range slices.Backward(slices.Collect(f.Values)) {
		for i, arg := range v.Args {
			scales := v.Op == ir.Add || v.Op == ir.Mul && v.Args[1].Op == ir.Const
			number[arg] = number[arg] || (!v.Op.IsAccess() || i != 1) && (!scales || number[v])
		}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.SExt || v.Args[0].Type != ir.I32 || number[v] {
			return v
		}
		if base, constant := split(v.Args[0]); base != nil && constant != 0 && uint32(constant+small) < 2*small {
			return b.OpConst(ir.Add, b.Emit(ir.SExt, v.Type, base), uint64(ir.I32.Signed(constant)))
		}
		return v
	})
}

// promoteArrays puts in registers the private arrays whose indices unrolling has made constant.
func promoteArrays(f *ir.Function) {
	elements, pinned := map[*ir.Object]ir.Type{}, map[*ir.Object]bool{}
	for v := range f.Values {
		if !v.Op.IsAccess() {
			continue
		}
		targets, _ := f.Targets(v.Args[0])
		for _, o := range targets {
			t, offset := v.AccessType(), v.Args[1]
			plain := o.Space == ir.Private && v.Op != ir.Update && !factsOf(v).volatile && v.Args[0].Op == ir.Const &&
				offset.Op == ir.Const && offset.Int%t.Size() == 0 && (elements[o] == ir.Void || elements[o] == t)
			elements[o], pinned[o] = t, pinned[o] || !plain
		}
	}
	ssa, variables := &ir.SSA{Func: f}, map[[2]*ir.Value]*ir.Variable{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() || v.Args[0].Op != ir.Const || v.Args[0].IsConst(0) || pinned[f.StaticObject(v.Args[0])] {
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

// A location is the bytes of an access.
type location struct {
	object, offset *ir.Value
	typ            ir.Type
}

func locationOf(v *ir.Value) location { return location{v.Args[0], v.Args[1], v.AccessType()} }

// clobbers reports whether a compiler must assume that v changes a location.
func clobbers(f *ir.Function, v *ir.Value, at location) bool {
	read := f.StaticObject(at.object)
	switch {
	case read != nil && read.Space == ir.Constant:
		return false
	case v.Op == ir.Barrier || v.Op == ir.Fence:
		return read == nil || read.Space != ir.Private
	case v.Op != ir.Write && v.Op != ir.Update:
		return false
	case v.Args[0] == at.object:
		base, start := split(at.offset)
		otherBase, otherStart := split(v.Args[1])
		return base != otherBase || otherStart-start < at.typ.Size() || start-otherStart < v.AccessType().Size()
	}
	written := f.StaticObject(v.Args[0])
	return read == nil || written == nil || read.MayAlias(written) && !restricted(read) && !restricted(written)
}

func restricted(o *ir.Object) bool {
	return o.Param != nil && strings.Contains(o.Param.Qualifiers, "restrict")
}

// reuseLoads drops a load whose value is at hand from an access in its block, or in the only blocks that lead there.
func reuseLoads(f *ir.Function) {
	const maxKnown = 256 // keeps the pass linear
	f.Sort()
	known := map[*ir.Block]map[location]*ir.Value{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if known[b.Block] == nil || len(known[b.Block]) > maxKnown {
			known[b.Block] = map[location]*ir.Value{}
			if len(b.Block.Preds) == 1 && len(b.Block.Values) == 0 {
				maps.Copy(known[b.Block], known[b.Block.Preds[0]])
			}
		}
		values := known[b.Block]
		if v.Op.HasEffect() {
			maps.DeleteFunc(values, func(at location, _ *ir.Value) bool { return clobbers(f, v, at) })
		}
		switch {
		case factsOf(v).volatile:
		case v.Op == ir.Write:
			values[locationOf(v)] = v.Args[3]
		case v.Op == ir.Read && values[locationOf(v)] != nil:
			return values[locationOf(v)]
		case v.Op == ir.Read:
			values[locationOf(v)] = v
		}
		return v
	})
}

// hoistInvariants moves what every round of a loop computes alike to before the loop.
func hoistInvariants(f *ir.Function) {
	cfg, loops := findLoops(f)
	for _, l := range slices.Backward(loops) {
		var effects []*ir.Value
		for v := range l.values {
			if v.Op.HasEffect() {
				effects = append(effects, v)
			}
		}
		movable := func(v *ir.Value) bool {
			return v.Op.Pure() || v.Op == ir.Read && !factsOf(v).volatile &&
				!slices.ContainsFunc(effects, func(effect *ir.Value) bool { return clobbers(f, effect, locationOf(v)) })
		}
		for _, b := range l.blocks {
			if !cfg.Dominates(b, l.latch) {
				continue
			}
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
				if slices.ContainsFunc(v.Args, l.defines) || !movable(v) {
					return false
				}
				v.Block, l.entry.Values = l.entry, slices.Insert(l.entry.Values, len(l.entry.Values)-1, v)
				return true
			})
		}
	}
}
