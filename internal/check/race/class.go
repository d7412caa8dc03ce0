package race

import "clinic/internal/compiler/ir"

// A class is the accesses that conflict with the same others. A granule keeps the stamps of each class apart, so that
// no access can push out the stamp of one that would have conflicted with more.
type class struct {
	writes, atomic bool
	scope          ir.Scope // of an atomic operation
	byCopy         bool     // an asynchronous copy makes the access
}

var plainWrite = class{writes: true}

// classes lists them all.
var classes = []class{
	plainWrite, {writes: true, byCopy: true}, {}, {byCopy: true},
	{writes: true, atomic: true}, {atomic: true},
	{writes: true, atomic: true, scope: ir.GroupScope}, {atomic: true, scope: ir.GroupScope},
	{writes: true, atomic: true, scope: ir.WavefrontScope}, {atomic: true, scope: ir.WavefrontScope},
}

func classOf(s *site, memory memoryKind) class {
	mode := s.extent.Mode
	c := class{writes: mode&ir.Writes != 0, atomic: mode&ir.Atomically != 0, scope: s.scope, byCopy: s.extent.Async}
	if memory == localMemory && c.scope == ir.GroupScope {
		c.scope = ir.DeviceScope // either holds all who can reach the memory
	}
	return c
}

// isExclusive reports whether any two accesses of the class conflict. A granule then needs only the last.
func (c class) isExclusive() bool { return c.writes && !c.atomic }

// conflictsWith reports whether accesses of two classes can conflict. They do if the two work-items are not within one
// instance of the scope that is returned.
func (c class) conflictsWith(other class) (beyond ir.Scope, conflicts bool) {
	beyond = ir.ItemScope
	if c.atomic && other.atomic {
		beyond = max(c.scope, other.scope)
	}
	return beyond, (c.writes || other.writes) && beyond != ir.DeviceScope
}

// A slot is the place of one stamp for each granule. The slots that most kernels use have a shadow each, so that
// neighbouring work-items reach them with one vector, and so that a slot which stays empty takes no memory.
type slot struct {
	field ir.Field
	// The shadow has count stamps for each granule, and this is number index.
	index, count uint64
}

// The shadows that hold stamps.
var (
	lastWriter    = newStampField("writer")
	otherWriter   = newStampField("otherwriter")
	earlierWriter = newStampField("earlierwriter")
	firstReader   = newStampField("reader")
	// OtherReader is written only when a second work-item reads a granule with no barrier in between.
	OtherReader   = newStampField("otherreader")
	updaters      = newStampField("updaters")
	loaders       = newStampField("loaders")
	narrowAtomics = newStampField("narrowatomics")
	copiers       = newStampField("copiers")
)

func newStampField(name string) ir.Field {
	return ir.NewShadowField(ir.ShadowKind{Name: name, ShowsOrder: true, Storage: ir.SharedByAliases, Packable: true})
}

// earlierSlot is explained in writes.go.
var earlierSlot = slot{earlierWriter, 0, 1}

// slots returns the two slots of a class. slots.go and writes.go say what they hold.
func (c class) slots() (first, second slot) {
	var pair uint64 // the place of the two in a shadow that holds those of several classes
	if c.writes {
		pair = 1
	}
	pairOf := func(field ir.Field, pair, pairs uint64) (slot, slot) {
		return slot{field, 2 * pair, 2 * pairs}, slot{field, 2*pair + 1, 2 * pairs}
	}
	switch {
	case c.byCopy:
		return pairOf(copiers, pair, 2)
	case c.scope != ir.DeviceScope:
		return pairOf(narrowAtomics, 2*uint64(c.scope-ir.GroupScope)+pair, 4)
	case c.atomic && c.writes:
		return pairOf(updaters, 0, 1)
	case c.atomic:
		return pairOf(loaders, 0, 1)
	case c.writes:
		return slot{lastWriter, 0, 1}, slot{otherWriter, 0, 1}
	}
	return slot{firstReader, 0, 1}, slot{OtherReader, 0, 1}
}
