// Package race finds data races: two accesses to the same memory by different work-items, of which
// at least one writes and at least one is not atomic, and of which neither happens before the other.
//
// It has two methods, and chooses one for each address space of a kernel:
//
//   - Where only barriers order accesses, the kernel's own code keeps stamps in shadows, which say
//     who accessed each granule of memory last (stamps.go).
//   - Where fences or atomic operations may order them too, the kernel tells the host of every access, and
//     a follower there works out what happens before what (ordering.go, follower.go, history.go, knowledge.go).
//
// Either way an access is guarded by an ir.MayRace, which the prover turns into false for most accesses.
package race

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
)

// Check is the check that --checks calls races.
var Check = &check.Check{
	Name:    "race",
	Phase:   check.KeepRecords,
	Enabled: check.WhenChosen(options.Races),
	Insert:  insert,
	Expand:  expandStamps,
	Listeners: []check.Listener{
		{Topic: accessTopic.Topic, Listen: onAccess},
		{Topic: fenceTopic.Topic, Listen: onFence},
		{Topic: releaseTopic.Topic, Listen: onRelease},
		{Topic: acquireTopic.Topic, Listen: onAcquire},
	},
	Rules: []check.Rule{
		{Topic: ConflictTopic.Topic, Classify: classifyConflict, Explain: explain},
		{Topic: followedTopic.Topic, Classify: classifyFollowed, Explain: explain},
	},
}

// A plan is what the pass has learnt of a kernel.
type plan struct {
	// sites are the accesses that may race. Stamps and notices name them by index, and site 0 stands for none.
	sites    []site
	siteBits uint64 // the width of such an index
	waits    bool   // see awaitedObjects
}

var planKey = check.NewKey[plan]()

func planOf(inserted *check.Inserted) *plan { return planKey.In(&inserted.Store) }

// A site is an access in the source that may race.
type site struct {
	pos    *ir.Pos
	extent ir.Extent
	scope  ir.Scope // of an atomic operation
	object uint32   // or 0 if that varies
	// barriers are those that a work-item may have passed last. Nil stands for the kernel's start.
	barriers []*barrier
}

func (s *site) equal(other *site) bool {
	return s.pos == other.pos && s.extent == other.extent && s.scope == other.scope && s.object == other.object &&
		slices.Equal(s.barriers, other.barriers)
}

type barrier struct {
	pos   *ir.Pos
	flags uint64
}

// fenceFlag returns the flag that fences a space.
func fenceFlag(space ir.Space) uint64 {
	if space == ir.Local {
		return ir.FenceLocal
	}
	return ir.FenceGlobal
}
