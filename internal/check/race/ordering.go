package race

import (
	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Stamps know only of barriers. Where a kernel may also order accesses through atomic operations, the host
// follows every access to the space in question, and works out what happens before what. These are its notices.
var (
	accessTopic  = ir.NewTopic[accessArgs]("access")
	fenceTopic   = ir.NewTopic[fenceArgs]("fence")
	releaseTopic = ir.NewTopic[atomicArgs]("release") // before an atomic write
	acquireTopic = ir.NewTopic[atomicArgs]("acquire") // after an atomic read
	// followedTopic is that of a race which the follower has found. The event's Detail is the *race.
	followedTopic = ir.NewTopic[accessArgs]("race")
)

// orderArgs end the arguments of a fence and of an atomic operation.
type orderArgs struct {
	Order, Scope            uint64 // an ir.Order and an ir.Scope
	LocalEpoch, GlobalEpoch uint64
}

type fenceArgs struct {
	Flags uint64
	orderArgs
}

type atomicArgs struct {
	check.MemoryArgs
	orderArgs
}

func onAccess(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	f := followerOf(log)
	if f.access(item, accessTopic.Args(words)) {
		notice := ir.Notice{Topic: followedTopic.Topic}
		log.Report(check.Event{Notice: notice, Pos: notify.Pos, Item: item, Args: words, Detail: &f.found})
	}
}

func onFence(log *check.Log, _ *ir.Value, item engine.Item, words []uint64) {
	followerOf(log).fence(item, fenceTopic.Args(words))
}

func onRelease(log *check.Log, _ *ir.Value, item engine.Item, words []uint64) {
	followerOf(log).release(item, releaseTopic.Args(words))
}

func onAcquire(log *check.Log, _ *ir.Value, item engine.Item, words []uint64) {
	followerOf(log).acquire(item, acquireTopic.Args(words))
}

// orderedSpaces returns the fence flags of the spaces in which more than barriers may order accesses.
// See inPlaceOfAtomics for asAtomic, and awaitedObjects for a kernel that waits.
func orderedSpaces(f *ir.Function, accesses []*check.Access, asAtomic map[*ir.Value]bool, waits bool) (flags uint64) {
	const both = ir.FenceLocal | ir.FenceGlobal
	atomics := false
	for _, a := range accesses {
		atomics = atomics || a.Op == ir.Update || asAtomic[a.Value]
		if a.Op != ir.Update {
			continue
		}
		atomicity := a.Aux.(ir.Atomicity)
		if atomicity.Order != ir.Relaxed || atomicity.Scope == ir.WavefrontScope {
			return both
		}
		if atomicity.Scope == ir.GroupScope && a.Extent.Space != ir.Local {
			flags |= ir.FenceGlobal // it is not atomic for other groups
		}
	}
	for v := range f.Values {
		if waits && isGlobalBarrier(v) {
			flags |= ir.FenceGlobal
		}
		if v.Op == ir.Fence && atomics || v.IsWavefrontBarrier() {
			fenced, known := analysis.Constant(v.Args[0])
			if !known {
				return both
			}
			flags |= fenced
		}
	}
	return flags & both
}

// announceOrdering emits the notices of v, if it is a fence or counts as an atomic operation.
func (r *pass) announceOrdering(v *ir.Value) {
	if v.Op != ir.Fence && v.Op != ir.Update && !r.asAtomic[v] {
		return
	}
	announce := func(topic *ir.Topic, condition *ir.Value, args ...*ir.Value) {
		// If no access that the host follows can race, their order does not matter.
		needed := r.EmitAux(ir.MayRace, ir.I1, ir.Extent{}, r.Func.NoObject(), r.Const(ir.I64, 0), condition)
		atomicity, _ := v.Aux.(ir.Atomicity)
		args = append(args, r.Const(ir.I8, uint64(atomicity.Order)), r.Const(ir.I8, uint64(atomicity.Scope)))
		args = append(args, r.epoch(ir.FenceLocal), r.epoch(ir.FenceGlobal))
		topic.Emit(r.Builder, needed, args...)
	}
	if v.Op == ir.Fence {
		announce(fenceTopic.Topic, r.Func.Bool(true), v.Args[0])
		return
	}
	a := &check.Access{Value: v}
	if a.Mode()&ir.Writes != 0 {
		announce(releaseTopic.Topic, a.Inside(), a.Object(), a.Offset())
	}
	r.Append(v)
	if a.Mode()&ir.Reads != 0 {
		announce(acquireTopic.Topic, a.Inside(), a.Object(), a.Offset())
	}
}
