package check

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Stamps know only of barriers. Where a kernel may also order accesses through atomic operations, the host
// follows every access to the space in question, and works out what happens before what.
var (
	accessTopic  = ir.NewVariadicTopic[struct{}]("access").Topic  // the object, the granule's offset, the site, the epoch, and the value written
	fenceTopic   = ir.NewVariadicTopic[struct{}]("fence").Topic   // no object, the flags, the order, the scope, and the local and the global epoch
	releaseTopic = ir.NewVariadicTopic[struct{}]("release").Topic // before an atomic write: the object, the offset, and the same
	acquireTopic = ir.NewVariadicTopic[struct{}]("acquire").Topic // likewise after an atomic read
)

// orderedSpaces returns the fence flags of the spaces that more than barriers may order. See awaitedObjects for a kernel that waits.
func orderedSpaces(f *ir.Function, accesses []*access, lenient map[*ir.Value]bool, waits bool) (flags uint64) {
	const both = ir.FenceLocal | ir.FenceGlobal
	atomics := false
	for _, a := range accesses {
		if atomics = atomics || lenient[a.Value]; a.Op != ir.Update {
			continue
		}
		atomicity := a.Aux.(ir.Atomicity)
		if atomics = true; atomicity.Order != ir.Relaxed || atomicity.Scope == ir.WavefrontScope {
			return both
		}
		if atomicity.Scope == ir.GroupScope && a.extent.Space != ir.Local {
			flags |= ir.FenceGlobal // it is not atomic for other groups
		}
	}
	for v := range f.Values {
		if waits && isGlobalBarrier(v) {
			flags |= ir.FenceGlobal
		}
		if v.Op == ir.Fence && atomics || v.IsWavefrontBarrier() {
			fenced, known := analysis.Constant(v.Args[0])
			if flags |= fenced; !known {
				return both
			}
		}
	}
	return flags & both
}

func (r *racePass) announceOrdering(v *ir.Value) {
	if v.Op != ir.Fence && v.Op != ir.Update && !r.lenient[v] {
		return
	}
	announce := func(topic *ir.Topic, condition, object, second *ir.Value) {
		atomicity, _ := v.Aux.(ir.Atomicity)
		needed := r.EmitAux(ir.MayRace, ir.I1, ir.Extent{}, r.Func.NoObject(), r.Const(ir.I64, 0), condition)
		notify(r.Builder, needed, ir.Notice{Topic: topic}, object, second, r.Const(ir.I8, uint64(atomicity.Order)),
			r.Const(ir.I8, uint64(atomicity.Scope)), r.epoch(ir.FenceLocal), r.epoch(ir.FenceGlobal))
	}
	if v.Op == ir.Fence {
		announce(fenceTopic, r.Func.Bool(true), r.Func.NoObject(), v.Args[0])
		return
	}
	a := &access{Value: v}
	if a.mode()&ir.Writes != 0 {
		announce(releaseTopic, a.inside(), a.object(), a.offset())
	}
	r.Append(v)
	if a.mode()&ir.Reads != 0 {
		announce(acquireTopic, a.inside(), a.object(), a.offset())
	}
}
