package race

import (
	"slices"

	"clinic/internal/check/race/order"
	"clinic/internal/compiler/ir"
)

// Following an atomic operation costs far more than making it. But it can order two accesses only if one of them may
// come before a release, and the other after an acquire of the same object. This file looks for such paths in a kernel's
// control flow. In most kernels with atomic operations there are none, or the prover has removed the accesses on them.

// An ordering says how atomic operations may order a kernel's accesses to one kind of memory.
type ordering struct {
	memory memoryKind
	order.Protocol

	// followed has the atomic operations that the host must follow, and beforeAcquireFence those after which a fence may
	// acquire what they have read.
	followed           map[*ir.Value]bool
	beforeAcquireFence valueSet
	// releaseFences and acquireFences have the fences, and the barriers that count as such, which may take effect.
	releaseFences, acquireFences map[*ir.Value]bool
	fenceKinds                   []order.FenceKind // of the release fences

	// asks has the placeholders whose conflicts may be ordered, so that the host must decide.
	asks map[*ir.Value]bool
	// beforeRelease has the values after which a work-item may release without passing a barrier first.
	beforeRelease valueSet
	// asking has, for each object, the classes of the placeholders that ask.
	asking map[*ir.Object][]class
}

// An orderingFinder holds the inputs of findOrdering.
type orderingFinder struct {
	*uses
	memory memoryKind
	legacy bool
	// The fences that may release or acquire anything in the memory.
	isReleaseFence, isAcquireFence func(*ir.Value) bool
}

// findOrdering returns nil if no atomic operation can order any two placeholders of the memory.
func (p *plan) findOrdering(u *uses, memory memoryKind) *ordering {
	isStamp := func(v *ir.Value) bool {
		access := placeholderOf(v)
		return access != nil && access.memory == memory
	}
	if len(u.atomics) == 0 || !slices.ContainsFunc(u.placeholders, isStamp) {
		return nil
	}
	finder := newOrderingFinder(u, memory, p.legacy)
	releases, acquires := finder.findReleases(), finder.findAcquires()
	finder.keepPairs(releases, acquires)
	// A release passes on accesses, and what its work-item has acquired. An acquire serves accesses, and releases.
	// An atomic operation that releases covers its own stamp, which stands just before it.
	hasNews := follows(u.f, func(v *ir.Value) bool { return isStamp(v) || acquires[v] }, nil)
	hasUse := precedes(u.f, func(v *ir.Value) bool { return isStamp(v) || releases[v] }, nil)
	for _, v := range u.atomics {
		releases[v] = releases[v] && hasNews.has(v)
		acquires[v] = acquires[v] && hasUse.has(v)
	}
	objects := finder.keepPairs(releases, acquires)

	o := &ordering{memory: memory, followed: map[*ir.Value]bool{}}
	o.findQuestions(u, isStamp, releases, acquires)
	if len(o.asks) == 0 {
		return nil
	}
	for _, v := range u.atomics {
		// A store ends the release sequence of its object, whatever its order.
		isStore := v.AccessMode()&ir.Reads == 0
		endsSequence := isStore && slices.ContainsFunc(u.targets[v], func(o *ir.Object) bool { return objects[o] })
		o.followed[v] = releases[v] || acquires[v] || endsSequence
	}
	finder.describe(o, releases, acquires)
	o.InWavefront = o.InWavefront || p.AssumeLockstep
	o.AssumesLockstep = p.AssumeLockstep
	isByCopy := func(v *ir.Value) bool { return isStamp(v) && placeholderOf(v).class.byCopy }
	o.HasCopies = slices.ContainsFunc(u.placeholders, isByCopy)
	return o
}

func newOrderingFinder(u *uses, memory memoryKind, legacy bool) *orderingFinder {
	finder := &orderingFinder{uses: u, memory: memory, legacy: legacy}
	isFence := func(v *ir.Value, wanted ir.Order) bool {
		if v.Op != ir.Fence || v.IsWavefrontBarrier() {
			return false
		}
		a := v.Aux.(ir.Atomicity)
		return a.Order&wanted != 0 && a.Scope != ir.ItemScope && mayFence(v, memory)
	}
	finder.isReleaseFence = func(v *ir.Value) bool {
		// A barrier orders its own group by itself, so as a fence it matters only between groups.
		return isFence(v, ir.Release) || legacy && v.Op == ir.Barrier && memory == globalMemory && mayFence(v, memory)
	}
	finder.isAcquireFence = func(v *ir.Value) bool { return !legacy && isFence(v, ir.Acquire) }
	return finder
}

// mayBridge reports whether a fence may work by way of atomic objects in another memory.
func (p *orderingFinder) mayBridge(fence *ir.Value) bool {
	return fence.Op == ir.Fence && (p.legacy || mayFenceBoth(fence))
}

// mayBeInMemory reports whether the object of an atomic operation may lie in the memory that is to be ordered.
func (p *orderingFinder) mayBeInMemory(v *ir.Value) bool {
	return slices.ContainsFunc(p.targets[v], func(o *ir.Object) bool { return memoryOf(o) == p.memory })
}

// ownOrder returns the order that an atomic operation may have for the memory, without any fence.
func (p *orderingFinder) ownOrder(v *ir.Value) ir.Order {
	a := atomicityOf(v)
	switch {
	case p.legacy:
		return ir.Acquire
	case a.Sequential || p.mayBeInMemory(v):
		return a.Order | a.Failure
	}
	return ir.Relaxed
}

// findReleases returns the atomic operations that may release, by their own order or after a fence.
func (p *orderingFinder) findReleases() map[*ir.Value]bool {
	return p.findOrdered(ir.Writes, ir.Release, follows, p.isReleaseFence)
}

// findAcquires returns the atomic operations that may acquire, by their own order or before a fence.
func (p *orderingFinder) findAcquires() map[*ir.Value]bool {
	return p.findOrdered(ir.Reads, ir.Acquire, precedes, p.isAcquireFence)
}

func (p *orderingFinder) findOrdered(
	mode ir.Mode, wanted ir.Order,
	spread func(f *ir.Function, seed, stop func(*ir.Value) bool) valueSet, isFence func(*ir.Value) bool,
) map[*ir.Value]bool {
	fenced := spread(p.f, isFence, nil)
	bridged := spread(p.f, func(v *ir.Value) bool { return isFence(v) && p.mayBridge(v) }, nil)
	found := map[*ir.Value]bool{}
	for _, v := range p.atomics {
		isOrdered := p.ownOrder(v)&wanted != 0 || bridged.has(v) || fenced.has(v) && p.mayBeInMemory(v)
		found[v] = v.AccessMode()&mode != 0 && isOrdered
	}
	return found
}

// keepPairs drops the releases to objects that nobody acquires, and the reverse. It returns the objects that have both.
func (p *orderingFinder) keepPairs(releases, acquires map[*ir.Value]bool) (objects map[*ir.Object]bool) {
	released := p.objectsOf(func(v *ir.Value) bool { return releases[v] })
	acquired := p.objectsOf(func(v *ir.Value) bool { return acquires[v] })
	objects = map[*ir.Object]bool{}
	for o := range released {
		objects[o] = acquired[o]
	}
	for _, v := range p.atomics {
		isPaired := slices.ContainsFunc(p.targets[v], func(o *ir.Object) bool { return objects[o] })
		releases[v] = releases[v] && isPaired
		acquires[v] = acquires[v] && isPaired
	}
	return objects
}

// objectsOf returns the objects that share memory with the targets of some placeholders or atomic operations.
func (u *uses) objectsOf(chosen func(*ir.Value) bool) map[*ir.Object]bool {
	objects := map[*ir.Object]bool{}
	for v, targets := range u.targets {
		if chosen(v) {
			for _, o := range u.objectsSharing(targets) {
				objects[o] = true
			}
		}
	}
	return objects
}

// findQuestions finds the placeholders that may follow an acquire, and whose objects have one that a release may follow.
func (o *ordering) findQuestions(u *uses, isStamp func(*ir.Value) bool, releases, acquires map[*ir.Value]bool) {
	beforeRelease := precedes(u.f, func(v *ir.Value) bool { return releases[v] }, nil)
	afterAcquire := follows(u.f, func(v *ir.Value) bool { return acquires[v] }, nil)
	released := u.objectsOf(func(v *ir.Value) bool { return isStamp(v) && beforeRelease.has(v) })
	o.asks, o.asking = map[*ir.Value]bool{}, map[*ir.Object][]class{}
	for _, v := range u.placeholders {
		isReleased := slices.ContainsFunc(u.targets[v], func(o *ir.Object) bool { return released[o] })
		if !isStamp(v) || !afterAcquire.has(v) || !isReleased {
			continue
		}
		o.asks[v] = true
		for _, object := range u.objectsSharing(u.targets[v]) {
			if c := placeholderOf(v).class; !slices.Contains(o.asking[object], c) {
				o.asking[object] = append(o.asking[object], c)
			}
		}
	}
}

// describe fills in what the code and the host need to know of the kernel's fences, barriers and atomic operations.
func (p *orderingFinder) describe(o *ordering, releases, acquires map[*ir.Value]bool) {
	beforeWrite := precedes(p.f, func(v *ir.Value) bool { return releases[v] && p.needsFence(v, ir.Release) }, nil)
	afterRead := follows(p.f, func(v *ir.Value) bool { return acquires[v] && p.needsFence(v, ir.Acquire) }, nil)
	o.releaseFences, o.acquireFences = map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for v := range p.f.Values {
		switch {
		case o.followed[v]:
			a := atomicityOf(v)
			if p.ownOrder(v) != ir.Relaxed {
				o.Narrowest = max(o.Narrowest, a.Scope)
			}
			isRelaxedStore := a.Kind == ir.AtomicStore && p.needsFence(v, ir.Release)
			o.HasRelaxedStores = o.HasRelaxedStores || isRelaxedStore && !p.legacy
		case v.IsWavefrontBarrier():
			o.InWavefront = o.InWavefront || mayFence(v, p.memory)
		case v.Op == ir.Barrier:
			o.InGroup = o.InGroup || mayFence(v, p.memory)
		}
		if p.isReleaseFence(v) && beforeWrite.has(v) {
			o.releaseFences[v] = true
			o.addFenceKinds(scopeOfFence(v, p.legacy), p.mayBridge(v))
		}
		if p.isAcquireFence(v) && afterRead.has(v) {
			o.acquireFences[v] = true
		}
		if o.releaseFences[v] || o.acquireFences[v] {
			o.Narrowest = max(o.Narrowest, scopeOfFence(v, p.legacy))
		}
	}
	o.beforeAcquireFence = precedes(p.f, func(v *ir.Value) bool { return o.acquireFences[v] }, nil)
	// In OpenCL C 1.x a barrier is a release fence too, and so takes the place of any fence before it.
	releasesAlone := func(v *ir.Value) bool { return releases[v] || !p.legacy && o.releaseFences[v] }
	o.beforeRelease = precedes(p.f, releasesAlone, func(v *ir.Value) bool {
		return v.Op == ir.Barrier && v.Args[0].Op == ir.Const && mayFence(v, p.memory)
	})
}

// needsFence reports whether a fence of some order may add anything to an atomic operation.
func (p *orderingFinder) needsFence(v *ir.Value, wanted ir.Order) bool {
	a := atomicityOf(v)
	if wanted == ir.Acquire && a.Kind == ir.AtomicCompareExchange {
		a.Order &= a.Failure
	}
	mayBeElsewhere := slices.ContainsFunc(p.targets[v], func(o *ir.Object) bool { return memoryOf(o) != p.memory })
	return a.Order&wanted == 0 || a.Scope != ir.DeviceScope || mayBeElsewhere && !a.Sequential
}

// addFenceKinds adds the kind of a release fence. One that bridges also works as one that does not.
func (o *ordering) addFenceKinds(scope ir.Scope, mayBridge bool) {
	for _, bridges := range []bool{false, mayBridge} {
		if kind := order.KindOfFence(scope, bridges); !slices.Contains(o.fenceKinds, kind) {
			o.fenceKinds = append(o.fenceKinds, kind)
		}
	}
}

// scopeOfFence returns the scope that the rule gives to a fence, or to a barrier that counts as one.
func scopeOfFence(v *ir.Value, legacy bool) ir.Scope {
	if legacy {
		return ir.DeviceScope
	}
	if a := v.Aux.(ir.Atomicity); a.Explicit {
		return a.Scope
	}
	return ir.GroupScope // that of mem_fence
}

// keepsCrowd reports whether a granule must remember all unordered accesses like a placeholder's; see crowd.go.
func (o *ordering) keepsCrowd(u *uses, placeholder *ir.Value, c class) bool {
	if o == nil || c.isExclusive() || c.byCopy {
		return false
	}
	return slices.ContainsFunc(u.targets[placeholder], func(object *ir.Object) bool {
		return slices.ContainsFunc(o.asking[object], func(asking class) bool {
			_, conflicts := c.conflictsWith(asking)
			return conflicts
		})
	})
}
