package order

import "clinic/internal/compiler/ir"

// Graphs is how many graphs may follow the operations on one object: one for local memory and one for global.
const Graphs = 2

// A Location is the state of one atomic object. It starts as zeros, and lives in a shadow.
type Location struct {
	// Guard must be held from before an operation is made until it has been followed.
	Guard Lock
	// sequence counts the stores, each of which starts a new release sequence.
	sequence uint32
	// last has, for each graph, the last release in the current sequence that all who can reach the object may acquire.
	last [Graphs]ID
}

// Begin must be called once for each operation, before any graph follows it.
func (l *Location) Begin(op *Operation) {
	op.location = l
	op.sequence = l.sequence
	if op.Changed && !op.Reads {
		l.sequence++
	}
}

// A narrowKey names the releases to one location by one group, wavefront or work-item, for some scope.
type narrowKey struct {
	location     *Location
	group, local uint64
	scope        ir.Scope
}

// A narrowRelease is the last release of a group or a wavefront that its own work-items may acquire.
type narrowRelease struct {
	last     ID
	sequence uint32
}

// A source is the point in a work-item's life that a release publishes: the atomic write itself, or an earlier fence.
type source struct {
	bounds   Bounds
	acquired ID // by the work-item itself
}

// A directRelease is one that an atomic write has made by its own order.
type directRelease struct {
	source
	sequence uint32
}

// A Protocol is what the graph needs to know of all of a kernel's atomic operations and fences.
type Protocol struct {
	Sharing
	// Narrowest is the narrowest scope of any release or acquire.
	Narrowest ir.Scope
	// HasRelaxedStores says that a work-item may continue its own release sequence with a store that is no release.
	HasRelaxedStores bool
	// AssumesLockstep says that any work-item of its wavefront may do so.
	AssumesLockstep bool
	// HasCopies says that the kernel has asynchronous copies. The whole group makes a copy, so program order alone does
	// not put a work-item's access before it. An atomic operation then also acquires its own release, so that the
	// access counts as ordered whichever work-item copies the element.
	HasCopies bool
}

// An Operation is an atomic operation that has just been made.
type Operation struct {
	*Protocol
	location *Location
	sequence uint32 // the one that the operation has found
	// Graph is the index of the graph that follows it.
	Graph int

	// Widest is the scope of those who can reach the object. It is ir.GroupScope for local memory.
	Widest ir.Scope
	// Bridges says that the object lies in another memory than the one which the graph is about.
	Bridges bool

	// Order is the operation's own, as far as it applies to the graph's memory.
	Order ir.Order
	Scope ir.Scope
	Site  uint16 // or 0 if the operation leaves no stamp

	Reads, Changed bool
	// FenceMayFollow says that an acquire fence may come later.
	FenceMayFollow bool
}

// An Effect is what following an operation has done.
type Effect struct {
	// Ticks says that the group's clock must now advance, so that later events can be told from this one.
	Ticks bool
	// Acquired is the label of a release that the work-item has just acquired, or nil.
	Acquired *Label
}

// Follow records what an atomic operation releases and acquires.
//
// A release of some scope may be acquired by an operation of any scope that holds both work-items. So for each scope
// there is a separate list of releases, which the device, each group or each wavefront has to itself. An operation
// takes part in the lists of its own scope and of all narrower ones.
func (t *Thread) Follow(op *Operation, by *WorkItem) (effect Effect) {
	// The widest scope comes first, so that the releases to narrower ones pass on what the operation has acquired.
	for scope := op.Widest; scope <= max(op.Widest, op.Narrowest); scope++ {
		found := t.lastAt(op, by, scope) // the last release before the operation
		left := found                    // and the last one after it
		if op.Changed {
			left = t.write(op, by, scope, found)
			t.setLastAt(op, by, scope, left)
			// Even a release that adds nothing now may be continued by a later store, and must not cover what lies between.
			effect.Ticks = effect.Ticks || left != found || op.HasRelaxedStores
		}
		if op.HasCopies && found == 0 {
			found = left
		}
		if !op.Reads || found == 0 {
			continue
		}
		if op.FenceMayFollow {
			t.learn(&by.State.unfenced[KindOfFence(scope, op.Bridges)], found, nil)
		}
		// The operation's own release adds only what the work-item knows. Acquiring that one saves a join.
		if op.Order&ir.Acquire != 0 && op.Scope <= scope && t.acquire(by, left, op.Sharing) {
			effect.Ticks = true
			effect.Acquired = &t.nodes.At(found).Label
		}
	}
	return effect
}

func (t *Thread) narrowKey(op *Operation, by *WorkItem, scope ir.Scope) narrowKey {
	key := narrowKey{location: op.location, group: by.Group, scope: scope}
	if scope == ir.WavefrontScope {
		key.local = by.Local >> t.wavefrontShift
	}
	return key
}

// lastAt returns the last release in the operation's release sequence that a work-item may acquire with a scope.
func (t *Thread) lastAt(op *Operation, by *WorkItem, scope ir.Scope) ID {
	if scope == op.Widest {
		return op.location.last[op.Graph]
	}
	if release := t.narrow[t.narrowKey(op, by, scope)]; release.sequence == op.sequence {
		return release.last
	}
	return 0
}

func (t *Thread) setLastAt(op *Operation, by *WorkItem, scope ir.Scope, last ID) {
	switch {
	case scope == op.Widest:
		op.location.last[op.Graph] = last
	case last != 0:
		if t.narrow == nil {
			t.narrow = map[narrowKey]narrowRelease{}
		}
		t.narrow[t.narrowKey(op, by, scope)] = narrowRelease{last, op.location.sequence}
	}
}

// write follows the writing half of an operation for one scope. It takes the last release that the operation has found
// in its sequence, and returns the one that it leaves.
func (t *Thread) write(op *Operation, by *WorkItem, scope ir.Scope, found ID) ID {
	from, releases := t.sourceOf(op, by, scope)
	if !releases {
		if op.Reads {
			return found
		}
		return 0
	}
	known := t.rootsAt(by, from.bounds, from.acquired)
	// A store drops the releases before it. If its work-item knows them, as the holder of a lock does, the chain goes on.
	if !op.Reads && !t.anyIncludes(known, found) {
		found = 0
	}
	from.bounds.Item = min(from.bounds.Item, by.Bounds.Item)
	return t.release(by, from.bounds, op.Site, known, found)
}

// sourceOf returns the latest point that a write publishes to a scope, if there is any.
func (t *Thread) sourceOf(op *Operation, by *WorkItem, scope ir.Scope) (from source, releases bool) {
	key := narrowKey{op.location, by.Group, by.Local, scope}
	if op.AssumesLockstep {
		key.local >>= t.wavefrontShift
	}
	if op.Order&ir.Release != 0 && op.Scope <= scope {
		from = source{by.Bounds, by.State.acquired.node()}
		from.bounds.Item = by.Now + 1
	} else if op.HasRelaxedStores && !op.Reads {
		if own, found := t.direct[key]; found && own.sequence == op.sequence {
			from = own.source
		}
	}
	isDirect := from.bounds.Item > 0
	for _, kind := range by.FenceKinds {
		applies := kind.Scope() <= scope && (kind.Bridges() || !op.Bridges)
		if fence := &by.Fences[kind]; applies && fence.Item >= from.bounds.Item {
			from = source{*fence, by.acquiredAtFence(kind)}
		}
	}
	if op.HasRelaxedStores && isDirect {
		if t.direct == nil {
			t.direct = map[narrowKey]directRelease{}
		}
		t.direct[key] = directRelease{from, op.location.sequence}
	}
	return from, from.bounds.Item > 0
}

func (g *Graph) anyIncludes(known roots, part ID) bool {
	for root := range known.all {
		if g.plainlyIncludes(root, part) {
			return true
		}
	}
	return false
}

// release adds a release after the last one at a location, and returns it. If the release would add nothing, as in a
// loop that only counts its tries, the last one stays.
func (t *Thread) release(by *WorkItem, bounds Bounds, site uint16, known roots, last ID) ID {
	var news knowledge
	for root := range known.all {
		if !t.addsNothing(root, last) {
			t.learn(&news, root, nil)
		}
	}
	coversItem := site != 0 || bounds.Item > 0 && !t.repeats(ofItem, by, bounds, last)
	coversGroup := bounds.Wavefront > 0 && !t.repeats(ofGroup, by, bounds, last)
	if news == 0 && !coversItem && !coversGroup {
		return last
	}
	id, n := t.addNode(last, news.node(), true)
	n.Group, n.Local = uint32(by.Group), uint16(by.Local)
	n.site, n.time = site, by.Now
	n.Bounds = bounds
	if coversItem {
		t.prepend(ofItem, by.Item, id, n)
	}
	if coversGroup {
		t.prepend(ofGroup, by.Item, id, n)
	}
	t.link(id, n)
	return id
}

// addsNothing reports whether the last release at a location plainly includes a node, or both parents of a join.
func (g *Graph) addsNothing(known, last ID) bool {
	if g.plainlyIncludes(last, known) {
		return true
	}
	n := g.nodes.At(known)
	return n.Label == Label{} && g.plainlyIncludes(last, n.parents[0]) && g.plainlyIncludes(last, n.parents[1])
}

// repeats reports whether the head of a list is an earlier release to the same location, and covers as much.
func (g *Graph) repeats(list int, by *WorkItem, bounds Bounds, last ID) bool {
	if last == 0 {
		return false
	}
	headID := g.lastRelease(list, by.Item)
	if headID == 0 {
		return false
	}
	head := g.nodes.At(headID)
	switch {
	case !head.inChainOf(g.nodes.At(last)):
		return false
	case list == ofItem:
		return bounds.Item <= head.Bounds.Item
	case bounds.Wavefront == bounds.Group:
		return bounds.Group <= head.Bounds.Group
	}
	sameWavefront := uint64(head.Local)>>g.wavefrontShift == by.Local>>g.wavefrontShift
	return sameWavefront && bounds.Wavefront <= head.Bounds.Wavefront && bounds.Group <= head.Bounds.Group
}

// PassAcquireFence makes a work-item acquire what its atomic reads have seen. It reports whether the clock must advance.
func (t *Thread) PassAcquireFence(fence FenceKind, sharing Sharing, by *WorkItem) (ticks bool) {
	for kind := range FenceKinds {
		if seen := &by.State.unfenced[kind]; fence.Scope() <= kind.Scope() && (fence.Bridges() || !kind.Bridges()) {
			ticks = t.acquire(by, seen.node(), sharing) || ticks
		}
	}
	return ticks
}
