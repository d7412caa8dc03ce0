package jit

import (
	"fmt"
	"math/bits"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// An access is a run of reads or writes, with the plan for making it in all lanes of a vector.
type access struct {
	*run
	addressing
	method method
}

// A method is a way to make an access. From the cheapest to the most costly, the methods are
// scalar, consecutive, inRegisters, streamed and scattered. An access gets the first that suits it.
type method interface{ String() string }

// scalar is the method of a read that gives the same value in all lanes, such as weights[k].
type scalar struct{}

// consecutive is the method of an access whose lanes lie close together at constant distances, such as a[id].
// It is a few loads or stores of whole vectors. Where the offset is only likely to be affine, or the
// lanes do not agree on the access's condition, the code falls back on the method scattered.
type consecutive struct {
	*covering
	// prefetches is the number of cache lines to ask for, the first of them at a distance of ahead bytes.
	prefetches, ahead uint64
}

// inRegisters is the method of a read from a small table, such as digits[x & 15].
// The first bytes of the object are loaded into registers, from which each lane picks its element.
type inRegisters struct{ bytes uint64 }

// streamed is the method of an access with which each lane walks through a range of its own in a loop, such as
// a[id*n + k]. The elements pass through a staging area in the scratch memory; see emit_stream.go.
type streamed struct {
	*stream
	// These are where the three arrays of a stagingArea start in the scratch memory.
	columnsAt, offsetsAt, writtenAt uint64
}

// scattered is the method of all other accesses: a gather or a scatter, with a pointer for each lane.
type scattered struct{}

func (scalar) String() string        { return "scalar" }
func (m inRegisters) String() string { return fmt.Sprintf("in registers, %d bytes", m.bytes) }
func (m streamed) String() string    { return fmt.Sprintf("streamed, step %d", m.step) }
func (scattered) String() string     { return "scattered" }

func (m consecutive) String() string {
	text := "consecutive, " + m.covering.String()
	if m.prefetches > 0 {
		text += fmt.Sprintf(", prefetch %d", m.prefetches)
	}
	return text
}

// These bound, for a whole kernel, what takes LLVM long to compile.
const (
	maxStreams    = 4
	maxPrefetches = 32
	// maxBytesInRegisters is the sum over all reads that have the method inRegisters. It holds back only reads of
	// words, as gathers of those are quick to compile.
	maxBytesInRegisters = 16 * maxLookup
)

// An accessPlanner chooses the methods of a kernel's accesses.
type accessPlanner struct {
	*plan
	lanes  int
	region *simd.Region // the one that is being planned

	// These count how much of each of the bounds above is used.
	streams, prefetches, bytesInRegisters uint64
}

// planAccesses returns the value of plan.accesses. It reserves scratch memory for the streams.
func planAccesses(p *plan) map[*ir.Value]*access {
	planner := &accessPlanner{plan: p, lanes: p.Layout.Lanes()}
	accesses := map[*ir.Value]*access{}
	for _, region := range p.Regions {
		planner.region = region
		for _, b := range region.CFG.Order {
			for v, r := range runsOf(region.Func, b) {
				a := &access{run: r, addressing: p.addressingOf(region, r.object())}
				a.method = planner.choose(a)
				accesses[v] = a
			}
		}
	}
	return accesses
}

func (p *accessPlanner) choose(a *access) method {
	if !a.writes() && p.region.Shape(a.members[0]).Uniform() {
		return scalar{}
	}
	if m, ok := p.tryConsecutive(a); ok {
		return m
	}
	if m, ok := p.tryInRegisters(a); ok {
		return m
	}
	if m, ok := p.tryStreamed(a); ok {
		return m
	}
	return scattered{}
}

func (p *accessPlanner) tryConsecutive(a *access) (consecutive, bool) {
	shape := p.region.Shape(a.offset())
	if shape.Kind == simd.Varying || a.startPerLane {
		return consecutive{}, false
	}
	distances := make([]int64, len(a.members))
	for member := range distances {
		distances[member] = a.distanceInMemory(member)
	}
	c := cover(p.lanes, a.offsetsInMemory(shape), distances, a.size())
	if c == nil {
		return consecutive{}, false
	}
	m := consecutive{covering: c}
	p.planPrefetches(a, &m)
	return m, true
}

// planPrefetches asks for the memory that later vectors will access in the same row of the grid. Processors
// do that by themselves, but neither past the end of a page nor along the many short rows of a group.
func (p *accessPlanner) planPrefetches(a *access, m *consecutive) {
	// These are the distances in bytes for groups of one row and of several rows.
	const aheadInOneRow, aheadInRows = 4096, 512
	const maxBytes = 512

	ascending := p.region.Shape(a.offset()).Offsets.At(1) > 0
	// In a loop, the next iteration matters more than the next vector.
	inLoop := p.region.CFG.LoopOf(a.members[0].Block) != nil
	// Lanes that run down a column would come to the prefetched memory only in the next row of groups.
	if a.owned || !ascending || inLoop || !p.Layout.RunsAlongRows() {
		return
	}
	m.ahead = aheadInOneRow
	if p.Layout.Local[1] > 1 {
		m.ahead = aheadInRows
	}
	bytes := min(m.span()*uint64(a.size()), maxBytes)
	m.prefetches = min(alignUp(bytes, cacheLine)/cacheLine, maxPrefetches-p.prefetches)
	p.prefetches += m.prefetches
}

const (
	// registerWords is the length of an AVX-512 register.
	registerWords = 16
	// pairSize is the number of bytes among which one instruction picks: those of two registers.
	pairSize = 2 * registerWords * wordSize
	// maxLookup is the most bytes among which picking is faster than a gather.
	maxLookup = 4 * pairSize
)

func (p *accessPlanner) tryInRegisters(a *access) (inRegisters, bool) {
	o := p.region.Func.StaticObject(a.object())
	size := uint64(a.size())
	switch {
	case !p.features.avx512 || p.lanes < registerWords,
		a.writes() || len(a.members) > 1,
		o == nil || a.laneOffsets != nil, // the lanes must share one table
		size > wordSize || !isAligned(a.members[0]),
		size < wordSize && !p.features.nativeMasks,
		size == wordSize && p.bytesInRegisters >= maxBytesInRegisters:
		return inRegisters{}, false
	}
	reach := min(analysis.UpperBound(a.offset()), maxLookup) + size
	if s := p.storage[o]; s != nil {
		reach = min(reach, s.size)
	} else if o.Size > 0 {
		reach = min(reach, o.Size)
	}
	if reach > maxLookup {
		return inRegisters{}, false
	}
	bytes := max(uint64(1)<<bits.Len64(reach-1), pairSize)
	p.bytesInRegisters += bytes
	return inRegisters{bytes}, true
}

func (p *accessPlanner) tryStreamed(a *access) (streamed, bool) {
	hasMaskedStore := p.features.nativeMasks || p.features.avx2 && a.size() >= wordSize
	if !a.small || p.lanes < rowSize/wordSize || p.streams == maxStreams || a.writes() && !hasMaskedStore {
		return streamed{}, false
	}
	s := findStream(p.region.Func, p.region.CFG, a.run)
	if s == nil {
		return streamed{}, false
	}
	p.streams++
	lanes := uint64(p.lanes)
	return streamed{
		stream:    s,
		columnsAt: p.scratch.reserve(lanes * rowSize),
		offsetsAt: p.scratch.reserve(lanes * wordSize),
		writtenAt: p.scratch.reserve(lanes * wordSize),
	}, true
}
