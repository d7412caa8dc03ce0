package jit

import (
	"encoding/binary"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// code is one compiled function, and what a runner must know about it.
type code struct {
	entry       uintptr
	stack       uint64 // see llvm.Code
	unoptimised string // see Program.Unoptimised
	description string // see Program.String

	layout simd.Layout
	// laneItems has each lane's work-item, counted from the first lane's.
	laneItems []engine.Item
	// vectorItems has the local number of each vector's first work-item.
	vectorItems []uint64

	scratch         scratchLayout
	statesPerVector uint64
	// barriers has the barrier after which each region starts, and nil for the first region.
	barriers []*ir.Value
	// yields has the position of each ir.Yield, by its Int.
	yields map[uint64]*ir.Pos
	sites  []site

	counting map[countedArguments]*countingRoutine // guarded by the program's mutex
}

// newCode describes the function for a plan. The first four fields remain to be set.
func newCode(p *plan, sites []site) *code {
	c := &code{layout: p.Layout, scratch: p.scratch, statesPerVector: statesPerVector(p.Plan), sites: sites}
	c.counting = map[countedArguments]*countingRoutine{}
	for lane := range p.Layout.Lanes() {
		item, _ := p.Layout.Item(0, 0, lane)
		c.laneItems = append(c.laneItems, item)
	}
	for vector := range p.Layout.Vectors() {
		first, _ := p.Layout.Item(0, vector, 0)
		c.vectorItems = append(c.vectorItems, first.Local)
	}
	for _, region := range p.Regions {
		c.barriers = append(c.barriers, region.Barrier)
	}
	c.yields = yieldPositions(p)
	return c
}

// A site is a place where generated code calls its runner. A call passes the site's callee, the numbers of the group
// and the vector, and one word. Further arguments go through the scratch memory.
type site struct {
	kind siteKind
	// value is the Notify or Find, or the jump that closes the loop.
	value     *ir.Value
	arguments []argument
	// varying has those arguments of a Notify that differ between lanes.
	varying []varyingArgument
	// region is the index of the region that has the loop.
	region int
}

// A siteKind says what the code wants of the runner.
type siteKind uint8

const (
	// notifyLanes delivers an ir.Notify. The word is the mask of the lanes.
	notifyLanes siteKind = iota
	// findObjects answers an ir.Find. The word is the mask of the lanes. Each lane's answer replaces its argument.
	findObjects
	// chooseRegion returns the state that is due next; see barrierPhase. The word is the state that was due last.
	chooseRegion
	// stopInLoop says that the code is about to return from within a loop. The word is the mask of the active lanes.
	stopInLoop
	// stopAtBarrier says that the code is about to return between two regions.
	stopAtBarrier
)

// An argument says where the lanes of one argument of a call are in the scratch memory.
// The zero argument is 0 in all lanes.
type argument struct {
	start int
	// stride is 0 if the lanes share one value.
	stride int
	// mask has the bits of the argument's type.
	mask uint64
}

// A varyingArgument is an argument with its position among those of the call.
type varyingArgument struct {
	argument
	position int
}

// at returns a lane's value. It can load a whole word, as each lane has room for one.
func (a *argument) at(scratch []byte, lane int) uint64 {
	return binary.LittleEndian.Uint64(scratch[a.start+lane*a.stride:]) & a.mask
}
