package race

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/race/order"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// This file receives the notices of notices.go, and passes them on to package order.

// A history is what the threads of a launch share.
type history struct {
	graphs  [orderableKinds]order.Graph
	members order.Arena[member]
	// completions has the order.Time at which each groupCopy was waited for.
	completions sync.Map
	used        atomic.Bool
}

type groupCopy struct{ group, number uint64 }

// Reset implements check.Reusable.
func (h *history) Reset() {
	if h.used.Swap(false) {
		for i := range h.graphs {
			h.graphs[i].Reset()
		}
		h.members.Reset()
		h.completions.Clear()
	}
}

// IsEmpty implements check.Reusable.
func (h *history) IsEmpty() bool { return !h.used.Load() }

// A follower is one thread's part in following a launch.
type follower struct {
	*history
	info    *check.LaunchInfo
	plan    *plan
	layouts [orderableKinds]layout
	threads [orderableKinds]*order.Thread

	newMembers  order.Allocator[member]
	freeMembers order.ID

	// wavefronts is used only with --assume-lockstep.
	wavefronts map[wavefrontKey]*wavefrontState

	// racing has the pairs of sites that are known to race.
	racing map[[2]*site]bool
	// warned says that the thread has reported an order which is not portable.
	warned bool

	item   order.WorkItem // the one whose notice is being handled
	stamps []uint64
}

var (
	historyKey  = check.NewKey[history]()  // in a launch
	followerKey = check.NewKey[follower]() // in a log
)

// followerOf returns the follower of a log's thread.
func followerOf(log *check.Log) *follower {
	f := followerKey.In(&log.Store)
	if f.history == nil {
		f.history = historyKey.In(&log.Info.Store)
		f.used.Store(true)
		f.info = log.Info
		f.plan = planOf(log.Info.Inserted)
		f.newMembers = f.members.NewAllocator()
		for memory := range orderableKinds {
			f.layouts[memory] = f.plan.layoutFor(f.info.Grid, memory)
		}
	}
	return f
}

func (f *follower) thread(memory memoryKind) *order.Thread {
	if f.threads[memory] == nil {
		f.threads[memory] = f.graphs[memory].NewThread(f.info.Grid, f.info.Wavefront)
	}
	return f.threads[memory]
}

func toTime(time uint64) order.Time { return order.Time(min(time, math.MaxUint32-1)) }

func toBounds(group, wavefront, item uint64) order.Bounds {
	return order.Bounds{Group: toTime(group), Wavefront: toTime(wavefront), Item: toTime(item)}
}

func (p *presentArgs) record() *itemRecord { return (*itemRecord)(p.Record) }

// tick advances the group's clock past the work-item's time.
func (p *presentArgs) tick() { *(*uint64)(p.Clock) = p.Now + 1 }

// workItem describes a work-item to package order. The result is valid until the next call.
func (f *follower) workItem(item engine.Item, p *presentArgs) *order.WorkItem {
	w := &f.item
	w.Item = item
	w.State = &p.record().state
	w.Now = toTime(p.Now)
	w.Bounds = toBounds(p.GroupBound, p.WavefrontBound, p.ItemBound)
	if f.plan.AssumeLockstep {
		w.State = &f.wavefrontOf(item, p).state
	}
	return w
}

// workItemWithFences is workItem for the operands of clock.presentAndFences. It also returns the words after those.
func (f *follower) workItemWithFences(item engine.Item, o *ordering, words []uint64) (*presentArgs, []uint64) {
	const presentWords = unsafe.Sizeof(presentArgs{}) / unsafe.Sizeof(uint64(0))
	present := (*presentArgs)(unsafe.Pointer(&words[:presentWords][0]))
	words = words[presentWords:]
	w := f.workItem(item, present)
	w.FenceKinds = o.fenceKinds
	for _, kind := range o.fenceKinds {
		w.Fences[kind] = toBounds(words[0], words[1], words[2])
		words = words[3:]
	}
	if f.plan.AssumeLockstep {
		f.wavefrontOf(item, present).shareFences(w)
	}
	return present, words
}

func onAtomic(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	f, op, args := followerOf(log), notify.Notice().Detail.(*atomicOperation), atomicTopic.Args(words)
	at := (*order.Location)(args.Location)
	at.Guard.Lock()
	defer at.Guard.Unlock()
	old := args.Old
	if !op.isMade {
		old = engine.Modify(unsafe.Slice((*byte)(args.Object), op.size), op.update, args.Operand, args.Expected)
	}
	objectMemory, widest := globalMemory, ir.DeviceScope
	if args.InLocalMemory != 0 {
		objectMemory, widest = localMemory, ir.GroupScope
	}
	made := order.Operation{
		Widest: widest, Scope: op.Scope,
		Reads: op.Kind != ir.AtomicStore, Changed: op.update(old, args.Operand, args.Expected) != old,
	}
	at.Begin(&made)
	failed := op.Kind == ir.AtomicCompareExchange && old != args.Expected
	rest := atomicTopic.Rest(words)
	for _, by := range op.orderings {
		var present *presentArgs
		present, rest = f.workItemWithFences(item, by.ordering, rest)
		present.record().answer = old
		made.Protocol = &by.Protocol
		made.Graph = int(by.memory)
		made.Bridges = by.memory != objectMemory
		made.Order = f.orderOf(op, failed, made.Bridges)
		made.Site = by.site
		made.FenceMayFollow = by.fenceMayFollow
		effect := f.thread(by.memory).Follow(&made, &f.item)
		if effect.Ticks {
			present.tick()
		}
		f.tellOfRelease(present.record(), by.memory, effect.Acquired)
	}
}

// orderOf returns the order that an atomic operation has for some memory. It bridges if its object lies in the other.
func (f *follower) orderOf(op *atomicOperation, failed, bridges bool) ir.Order {
	switch {
	case f.plan.legacy:
		return ir.Acquire
	case bridges && !op.Sequential:
		return ir.Relaxed
	case failed:
		return op.Failure
	}
	return op.Order
}

// tellOfRelease notes in the current work-item's record that it has acquired a release, which may be nil.
func (f *follower) tellOfRelease(record *itemRecord, memory memoryKind, release *order.Label) {
	if release == nil {
		return
	}
	releaser := engine.Item{Group: uint64(release.Group), Local: uint64(release.Local)}
	if f.needsWarning(releaser) {
		return // the kernel has to ask about the first conflict that such a release orders
	}
	layout := &f.layouts[memory]
	ownBound := uint64(max(release.Bounds.Item, release.Bounds.Wavefront))
	record.releaser = layout.identity(releaser) | ownBound<<layout.timeShift%foreignBit
	record.groupBound = uint64(release.Bounds.Group)
}

// needsWarning reports whether an order between the current work-item and another would be the first that is not portable.
func (f *follower) needsWarning(other engine.Item) bool {
	return f.plan.legacy && !f.warned && other.Group != f.item.Group
}

func onAcquireFence(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	f, fence := followerOf(log), notify.Notice().Detail.(*acquireFence)
	kind := order.KindOfFence(fence.scope, acquireFenceTopic.Args(words).Bridges != 0)
	present, _ := f.workItemWithFences(item, fence.ordering, acquireFenceTopic.Rest(words))
	if f.thread(fence.memory).PassAcquireFence(kind, fence.Sharing, &f.item) {
		present.tick()
	}
}

func onReleaseFence(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	followerOf(log).workItemWithFences(item, notify.Notice().Detail.(*ordering), words)
}

func onCopyComplete(log *check.Log, _ *ir.Value, item engine.Item, words []uint64) {
	args := copyCompleteTopic.Args(words)
	followerOf(log).completions.Store(groupCopy{item.Group, args.Number}, toTime(args.Time))
}

func onQuestion(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	f, q, args := followerOf(log), notify.Notice().Detail.(*question), questionTopic.Args(words)
	f.workItem(item, &args.presentArgs)
	layout := &f.layouts[q.memory]
	own := layout.decode(args.Own, item.Group)
	rivals := questionTopic.Rest(words)
	if args.Crowd != nil {
		rewritesValue := slices.ContainsFunc(rivals, func(stamp uint64) bool {
			return stamp != 0 && writeSameValue(own, layout.decode(stamp, item.Group))
		})
		f.stamps = f.appendMembers(f.stamps[:0], (*crowd)(args.Crowd), q.class, rewritesValue)
		f.stamps = slices.DeleteFunc(f.stamps, func(stamp uint64) bool {
			return !f.conflicts(q, layout.decode(stamp, item.Group))
		})
		f.stamps = append(f.stamps, rivals...)
		rivals = f.stamps
	}
	record := args.record()
	record.answer = 0
	for _, stamp := range slices.Backward(rivals) {
		if stamp == 0 {
			continue
		}
		other := layout.decode(stamp, item.Group)
		if !f.isOrdered(record, q.memory, own, other) {
			record.answer = stamp
			if !writeSameValue(own, other) {
				return
			}
		} else if f.needsWarning(other.item) {
			f.warned = true
			reportUnportable(log, args.MemoryArgs, race{own, other})
		}
	}
}

// conflicts reports whether a member of a crowd conflicts with the access in question, with no barrier between them.
func (f *follower) conflicts(q *question, other side) bool {
	beyond, conflicts := q.class.conflictsWith(classOf(other.site, q.memory))
	earlier := order.Access{Item: other.item, Time: toTime(other.time), Site: other.site.shortIndex()}
	return conflicts && !f.plan.within(beyond, other.item, f.item.Item) &&
		!f.thread(q.memory).PrecedesByBarriers(&earlier, &f.item)
}

// effortForKnownRace bounds the search for a release, once two sites are known to race and only their count is at stake.
const effortForKnownRace = 256

// isOrdered reports whether an access happens before that of the current work-item by way of a release.
func (f *follower) isOrdered(record *itemRecord, memory memoryKind, own, other side) bool {
	earlier := order.Access{Item: other.item, Time: toTime(other.time), Site: other.site.shortIndex()}
	if other.site.extent.Async {
		time, isComplete := f.completions.Load(groupCopy{other.item.Group, other.time})
		if !isComplete || other.item.Group == own.item.Group {
			return false
		}
		earlier.Time = time.(order.Time)
		earlier.ByCopy = true
	}
	sites := [2]*site{own.site, other.site}
	effort := order.Exhaustive
	if len(f.racing) > 0 && f.racing[sites] {
		effort = effortForKnownRace
	}
	release, ordered := f.thread(memory).Precedes(&earlier, &f.item, effort)
	f.tellOfRelease(record, memory, release)
	if !ordered && effort == order.Exhaustive && !writeSameValue(own, other) {
		if f.racing == nil {
			f.racing = map[[2]*site]bool{}
		}
		f.racing[sites] = true
	}
	return ordered
}
