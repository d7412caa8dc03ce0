package uninit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// If data decides the index of a private array, as in the stack of a depth-first search, each access is a gather or a
// scatter, and that of the shadow doubles the cost. But such an array is mostly filled without gaps. So each work-item
// remembers one span of bytes that are all initialised, and leaves the shadow alone within it. The shadow stays right,
// as a write is only left out if it would change nothing.

// A span has the bytes of a shadow from start up to end, as I32s. All their bits are set. It is empty if end is 0.
type span struct{ start, end *ir.Variable }

// A spanKeeper rewrites the accesses to the shadows that have spans.
type spanKeeper struct {
	*ir.Builder
	ssa   ir.SSA
	spans map[*ir.Object]span
}

// KeepSpans gives a span to each private array that needs a shadow and is indexed by data. The kernel must be
// simplified, so that the shadows which proofs have made needless are gone.
func KeepSpans(f *ir.Function) {
	k := &spanKeeper{ssa: ir.SSA{Func: f}, spans: findScatteredShadows(f)}
	if len(k.spans) == 0 {
		return
	}
	f.Rewrite(k.visit)
	k.ssa.Finish()
}

func findScatteredShadows(f *ir.Function) map[*ir.Object]span {
	isPrivateShadow := func(o *ir.Object) bool {
		return o != nil && o.Space == ir.Private && o.Shadow != nil && o.Shadow.Field == Written
	}
	var scattered *analysis.Dependents
	spans := map[*ir.Object]span{}
	for v := range f.Values {
		isAccess := v.Op == ir.Read || v.Op == ir.Write
		if !isAccess || !isPrivateShadow(f.StaticObject(v.Args[0])) || v.Args[1].Op == ir.Const {
			continue
		}
		if scattered == nil {
			scattered = findScatteredIndexes(f)
		}
		if scattered.Has(v.Args[1]) {
			spans[f.StaticObject(v.Args[0])] = span{&ir.Variable{Type: ir.I32}, &ir.Variable{Type: ir.I32}}
		}
	}
	// A span would miss a write through a pointer that may also lead elsewhere.
	for v := range f.Values {
		if len(spans) > 0 && v.Op == ir.Write && v.Args[0].Op != ir.Const {
			targets, _ := f.Targets(v.Args[0])
			for _, o := range targets {
				delete(spans, o)
			}
		}
	}
	return spans
}

// findScatteredIndexes returns the values that are likely to differ between the work-items which compute them together.
// Those are all but the ones that are made of constants, arguments and the counters of plain loops.
func findScatteredIndexes(f *ir.Function) *analysis.Dependents {
	cfg := ir.NewCFG(f)
	irregular := map[*ir.Value]bool{}
	for v := range f.Values {
		if v.Op == ir.Phi {
			induction, isCounter := analysis.InductionOf(cfg, v)
			irregular[v] = !isCounter || len(induction.Paths) > 1
		}
	}
	return analysis.DependentsOf(f, analysis.Data, func(v *ir.Value) bool {
		return irregular[v] || v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op.IsAccess() && !f.Repeatable(v)
	})
}

func (k *spanKeeper) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	k.Builder = b
	if v.Op != ir.Read && v.Op != ir.Write && v.Op != ir.Clear {
		return v
	}
	s, hasSpan := k.spans[k.Func.StaticObject(v.Args[0])]
	switch {
	case !hasSpan:
	case v.Op == ir.Clear:
		k.ssa.Set(s.end, k.Block, k.Const(ir.I32, 0))
	case v.Op == ir.Read:
		return k.read(v, s)
	default:
		k.write(v, s)
	}
	return v
}

// bytesOf returns where an access starts and ends. That is of no use unless its condition holds.
func (k *spanKeeper) bytesOf(access *ir.Value) (from, to *ir.Value) {
	from = k.Emit(ir.Trunc, ir.I32, access.Args[1])
	return from, k.OpConst(ir.Add, from, access.AccessType().Size())
}

func (k *spanKeeper) read(v *ir.Value, s span) *ir.Value {
	from, to := k.bytesOf(v)
	start, end := k.ssa.Get(s.start, k.Block), k.ssa.Get(s.end, k.Block)
	known := k.All(v.Args[2], k.Op(ir.ULe, start, from), k.Op(ir.ULe, to, end))
	rest := k.EmitInt(ir.Read, v.Type, v.Int|ir.Seldom, v.Args[0], v.Args[1], k.All(v.Args[2], k.Not(known)))
	return k.Select(known, k.Const(v.Type, v.Type.Mask()), rest)
}

func (k *spanKeeper) write(v *ir.Value, s span) {
	from, to := k.bytesOf(v)
	start, end := k.ssa.Get(s.start, k.Block), k.ssa.Get(s.end, k.Block)
	happens, bits := v.Args[2], v.Args[3]
	initialises := k.OpConst(ir.Eq, bits, bits.Type.Mask())
	changesNothing := k.All(initialises, k.Op(ir.ULe, start, from), k.Op(ir.ULe, to, end))
	v.Args[2] = k.All(happens, k.Not(changesNothing))
	v.Int |= ir.Seldom

	// An empty span moves to the write. Then it grows if the two touch.
	start = k.Select(k.NonZero(end), start, from)
	touches := k.All(happens, k.Op(ir.ULe, start, to), k.Op(ir.ULe, from, k.Op(ir.UMax, start, end)))
	k.ssa.Set(s.start, k.Block, k.Select(touches, k.Op(ir.UMin, start, from), start))
	grown := k.Select(touches, k.Op(ir.UMax, end, to), end)
	k.ssa.Set(s.end, k.Block, k.Select(k.All(happens, k.Not(initialises)), k.Const(ir.I32, 0), grown))
}
