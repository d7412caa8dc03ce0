// Package order works out which accesses happen before which, where atomic operations and fences order them.
// docs/memory-model.md has the rule. The race check asks only about two accesses that conflict, and that no barrier
// separates:
//
//	data = 1;                    // a work-item writes,
//	atomic_store(&flag, 1);      // and releases
//
//	while (!atomic_load(&flag)); // another acquires,
//	x = data;                    // and reads: does the write happen before this?
//
// Vector clocks would answer that, but they grow with the square of the work-items that draw a ticket from one counter.
// So the relation is kept as a graph (graph.go). Each release adds a node, whose label says which accesses it covers:
// those of its work-item up to some time, and those of its wavefront and its group up to their last barriers. The node's
// parents are the release before it at the same location, and what the work-item had acquired. All that somebody has
// acquired is thus one node and its ancestors (knowledge.go), and an access happens before the present if one of those
// covers it (search.go). atomics.go decides what each operation releases and acquires.
//
// Times are those of the work-group's clock, which the kernel keeps. Only times of one group are ever compared.
//
// Threads share the graph without a lock. A node never changes once others can reach it, apart from a hint for the
// search, and only the operations on one atomic location exclude each other.
package order

import (
	"math/bits"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A Time is a reading of a work-group's clock.
type Time = uint32

// Bounds say which accesses of a group lie before some point in a work-item's life. Such an access has a time below Item
// if it is the work-item's own, below Wavefront if it is its wavefront's, and otherwise below Group.
type Bounds struct{ Group, Wavefront, Item Time }

// An Access is one that a work-item made earlier.
type Access struct {
	Item engine.Item
	Time Time
	// Site names the instruction. It is never 0.
	Site uint16
	// ByCopy says that an asynchronous copy made the access. Time is then that of the wait for the copy.
	ByCopy bool
}

// A Graph is the happens-before relation of one kind of memory in one launch.
type Graph struct {
	wavefrontShift int // the logarithm of a wavefront's size
	nodes          Arena[node]
	epochs         Arena[epoch]
	rows           Arena[row]
	directory      directory

	open sync.Once
}

// Reset prepares the graph for another launch. It keeps some of its memory.
func (g *Graph) Reset() {
	g.nodes.Reset()
	g.epochs.Reset()
	g.rows.Reset()
	g.directory.free()
	g.open = sync.Once{}
}

// A Thread is one thread's access to a graph. All work-items of a group must use the same.
type Thread struct {
	*Graph
	newNodes  Allocator[node]
	newEpochs Allocator[epoch]
	newRows   Allocator[row]

	// narrow has the releases that only a part of those who can reach a location may acquire.
	narrow map[narrowKey]narrowRelease
	// direct has each work-item's last release by an atomic operation's own order; see Operation.HasRelaxedStores.
	direct map[narrowKey]directRelease
	// learnt remembers some of what each knowledge includes; see Thread.learn.
	learnt map[lesson]uint32
	search search
}

// NewThread is for a launch with the given grid, and size of wavefronts.
func (g *Graph) NewThread(grid *engine.Grid, wavefront uint64) *Thread {
	g.open.Do(func() {
		g.wavefrontShift = bits.TrailingZeros64(wavefront)
		g.directory = newDirectory(grid, g.wavefrontShift)
	})
	return &Thread{
		Graph: g, newNodes: g.nodes.NewAllocator(), newEpochs: g.epochs.NewAllocator(), newRows: g.rows.NewAllocator(),
	}
}

// A WorkItem is the one on whose behalf a Thread is called.
type WorkItem struct {
	engine.Item
	State *ItemState
	// Now is the group's time. The bounds are those of the work-item's last barriers, and for its own accesses they
	// are just after the last that has left a stamp.
	Now    Time
	Bounds Bounds
	// Fences has the bounds that the work-item had at its last release fence of each kind. The work-item's own bound is
	// 0 if it has passed none.
	Fences [FenceKinds]Bounds
	// FenceKinds lists those that the kernel has.
	FenceKinds []FenceKind
}

// An ItemState is what a work-item keeps from one call to the next. It starts as zeros, and holds no pointers, so that
// it can live in the work-item's private memory.
type ItemState struct {
	acquired knowledge
	// acquiredUntil is just after the time of the last acquire. A release fence before that time does not pass on all
	// that is acquired, but only the node that atFence has for its kind.
	acquiredUntil Time
	atFence       [FenceKinds]ID
	// unfenced is what atomic reads have seen, and a later acquire fence of each kind would acquire.
	unfenced [FenceKinds]knowledge
}

// A FenceKind is all about a fence that decides which others it can synchronise with.
type FenceKind uint8

// FenceKinds is the number of kinds.
const FenceKinds = 2 * FenceKind(ir.ItemScope)

// KindOfFence returns the kind for a scope. A fence bridges if it also works by way of atomic objects that lie in
// another memory than the one which it orders.
func KindOfFence(scope ir.Scope, bridges bool) FenceKind {
	if bridges {
		return FenceKind(scope)*2 + 1
	}
	return FenceKind(scope) * 2
}

// Scope returns the scope of such fences.
func (k FenceKind) Scope() ir.Scope { return ir.Scope(k / 2) }

// Bridges is explained at KindOfFence.
func (k FenceKind) Bridges() bool { return k%2 == 1 }
