// Package race finds data races: two accesses to the same memory that conflict, and of which neither happens before the
// other. docs/memory-model.md has the rule.
//
// The kernel's own code does nearly all the work. Each access leaves a stamp in a shadow, which says who made it and
// when, and compares that with the stamps that it finds there. Those are its rivals. If barriers do not order it with
// one of them, there is a conflict. In most kernels that is a race. Only if atomic operations may order the two does
// the kernel ask the host, which has followed those operations, whether one happens before the other.
//
// The files follow the life of a kernel:
//
//   - pass.go gives each access a site, and leaves a placeholder that is guarded by an ir.MayRace. The prover turns that
//     into false for most accesses. idioms.go finds the plain accesses that count as atomic, granules.go chooses
//     how many bytes share a stamp, and objects.go adds the shadows.
//   - expand.go turns the remaining placeholders into code. ordering.go finds the atomic operations and fences that may
//     order any of them.
//   - That code keeps time (clock.go, copies.go), makes stamps (stamp.go), stores them (class.go, slots.go, writes.go),
//     and compares them (rivals.go, lockstep.go).
//   - Where atomic operations matter, it has the host make them and answer its questions (notices.go, host.go, crowd.go,
//     wavefronts.go and package order).
//   - report.go, hints.go and suspects.go make findings.
package race

import (
	"math"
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
	Expand:  expand,
	Listeners: []check.Listener{
		{Topic: atomicTopic.Topic, Listen: onAtomic},
		{Topic: acquireFenceTopic.Topic, Listen: onAcquireFence},
		{Topic: releaseFenceTopic.Topic, Listen: onReleaseFence},
		{Topic: copyCompleteTopic.Topic, Listen: onCopyComplete},
		{Topic: crowdTopic.Topic, Listen: onCrowd},
		{Topic: questionTopic.Topic, Listen: onQuestion},
	},
	Rules: []check.Rule{
		{Topic: ConflictTopic.Topic, Classify: classifyConflict, Explain: explainConflict},
		{Topic: unportableTopic.Topic, Classify: classifyUnportable, Explain: explainUnportable},
	},
}

// A plan is what the pass has learnt of a kernel.
type plan struct {
	check.Options

	// sites are the accesses that may race. Stamps name them by index, and site 0 stands for none.
	sites    []*site
	siteBits uint64 // the width of such an index
	// paths is that of the source.
	paths func() *paths

	// legacy says that the kernel uses none of the orders and scopes of OpenCL C 2.0.
	legacy bool
	waits  bool // see awaitedObjects

	records records
}

var planKey = check.NewKey[plan]()

func planOf(inserted *check.Inserted) *plan { return planKey.In(&inserted.Store) }

// hasExplicitOrders reports whether a kernel has an atomic operation or a fence of OpenCL C 2.0's memory model.
func hasExplicitOrders(f *ir.Function) bool {
	for v := range f.Values {
		if a, ok := v.Aux.(ir.Atomicity); ok && a.Explicit && a.Scope != ir.ItemScope {
			return true
		}
	}
	return false
}

// A site is an access in the source that may race.
type site struct {
	index  uint64
	access int // the ID that its first Read, Write or Update has in check.Inserted.Source
	pos    *ir.Pos
	extent ir.Extent
	scope  ir.Scope // of an atomic operation
	object uint32   // or 0 if that varies
	inLoop bool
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

// A memoryKind is memory that has a happens-before relation of its own.
type memoryKind uint8

const (
	localMemory memoryKind = iota
	globalMemory
	imageMemory
	memoryKinds
	// Atomic operations can order only the kinds before this one.
	orderableKinds = imageMemory
)

func memoryOf(o *ir.Object) memoryKind {
	switch {
	case o.Space == ir.Local:
		return localMemory
	case o.Param != nil && o.Param.Kind == ir.ImageParam:
		return imageMemory
	}
	return globalMemory
}

// flag returns the flag of the barriers and fences that order the memory.
func (m memoryKind) flag() uint64 {
	return [...]uint64{localMemory: ir.FenceLocal, globalMemory: ir.FenceGlobal, imageMemory: ir.FenceImages}[m]
}

// flagName returns what OpenCL C calls the flag.
func (m memoryKind) flagName() string {
	return [...]string{
		localMemory: "CLK_LOCAL_MEM_FENCE", globalMemory: "CLK_GLOBAL_MEM_FENCE", imageMemory: "CLK_IMAGE_MEM_FENCE",
	}[m]
}

// isShared reports whether all groups see the same memory.
func (m memoryKind) isShared() bool { return m != localMemory }

// shortIndex returns the site as an order.Access has it.
func (s *site) shortIndex() uint16 { return uint16(s.index%math.MaxUint16 + 1) }
