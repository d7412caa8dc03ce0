package model

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/profile/model/code"
)

const (
	wordSize = 4 // the bytes that a bank serves in one pass
	// linesPerPass is how many lines the L1 cache looks up at once.
	linesPerPass = 4
	// atomicGranule is the size of the blocks of memory that each have one atomic unit of the L2 cache.
	atomicGranule = 512
)

var requestsTo = [...]metric{ir.Global: globalRequests, ir.Local: localRequests, ir.Private: privateRequests}

// A request holds the addresses that the lanes of one access use in one address space.
type request struct {
	space     ir.Space
	byLane    [interp.MaxWidth]uint64
	addresses []uint64 // sorted
	passes    int
}

// access counts one access of a wavefront, and appends the sectors that it needs to the wavefront's list. It returns
// how many passes the access takes.
func (r *run) access(
	w *wavefront, number, step int, lanes uint64, objects, offsets *[interp.MaxWidth]uint64,
) (total int) {
	a := r.code.Steps[step].Access
	t := &r.tallies[step]
	q := &r.request
	for lanes != 0 { // this repeats only if the lanes of a generic pointer point into several address spaces
		q.space = r.region(objects[bits.TrailingZeros64(lanes)]).space
		q.addresses = q.addresses[:0]
		for rest := lanes; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros64(rest)
			in := r.region(objects[lane])
			if in.space != q.space {
				continue
			}
			lanes &^= 1 << lane
			q.byLane[lane] = 0
			if offsets[lane] < in.size {
				q.byLane[lane] = r.address(in, offsets[lane], a.Size, number, lane)
				q.addresses = append(q.addresses, q.byLane[lane])
			}
		}
		slices.Sort(q.addresses)
		t[requestsTo[q.space]]++
		if q.space == ir.Local && r.hardware.UnitLocal > 0 {
			r.countLocal(a, t)
		} else {
			r.countGlobal(w, a, t)
		}
		t[passes] += float64(q.passes)
		total += q.passes
	}
	return total
}

// bankPasses returns how many passes the request needs, given that each bank serves one word in a pass. It also returns
// the fewest passes that so many words could need. With 32 banks, 32 consecutive words take one pass, but every other
// word of 64 takes two. Lanes that want the same word share one pass, unless takeTurns is set.
func (r *run) bankPasses(size uint64, takeTurns bool) (needed, least int) {
	var words [64]int // by bank
	var total uint64
	var next uint64 // the first word that has not been counted
	banks := uint64(r.hardware.Banks)
	for _, address := range r.request.addresses {
		if takeTurns {
			next = 0
		}
		for word := max(next, address/wordSize); word*wordSize < address+size; word++ {
			words[word&(banks-1)]++
			needed = max(needed, words[word&(banks-1)])
			total++
			next = word + 1
		}
	}
	return needed, int(ceilDiv(total, banks))
}

// setPasses sets the request's passes, and counts the excess. The path from the banks to the lanes carries only the
// given number of words for each bank in a pass, so a wide access takes several passes even if all lanes share one
// address.
func (r *run) setPasses(a *code.Access, t *tally, needed, least int, carried uint64) {
	fewest := int(ceilDiv(a.Size*uint64(r.device.WavefrontSize), uint64(r.hardware.Banks)*wordSize*carried))
	r.request.passes = max(needed, fewest)
	t[excessPasses] += float64(r.request.passes - max(least, fewest))
}

func (r *run) countLocal(a *code.Access, t *tally) {
	needed, least := r.bankPasses(a.Size, false)
	t[bankConflicts] += float64(needed - least)
	if a.Mode&ir.Atomically != 0 {
		t[atomicConflicts] += float64(r.request.repeats())
		if combined := a.Uniform || a.Increments && r.hardware.CombinesIncrements; !combined {
			needed, _ = r.bankPasses(a.Size, true)
		}
		needed = int(float64(needed)*r.hardware.LocalAtomicCycles + 0.5)
		least = int(float64(least)*r.hardware.LocalAtomicCycles + 0.5)
	}
	r.setPasses(a, t, needed, least, 2)
}

// repeats returns how many lanes have the same address as an earlier lane.
func (q *request) repeats() (n int) {
	for i := 1; i < len(q.addresses); i++ {
		if q.addresses[i] == q.addresses[i-1] {
			n++
		}
	}
	return n
}

func (r *run) countGlobal(w *wavefront, a *code.Access, t *tally) {
	d := r.hardware
	sectorBits := bits.TrailingZeros64(d.Sector)
	var used, sectors, lines uint64     // how many distinct bytes, sectors and lines the request touches
	var end, nextSector, lineEnd uint64 // the first byte, sector and line's address that are not yet counted
	for _, address := range r.request.addresses {
		used += address + a.Size - max(address, end)
		end = address + a.Size
		for sector := max(nextSector, address>>sectorBits); sector<<sectorBits < end; sector++ {
			w.sectors = append(w.sectors, sector)
			sectors++
			nextSector = sector + 1
			if start := sector << sectorBits; start >= lineEnd {
				lines++
				lineEnd = start&^(d.Line-1) + d.Line
			}
		}
	}
	t[transactions] += float64(sectors)
	t[leastTransactions] += float64(ceilDiv(used, d.Sector))
	t[usedBytes] += float64(used)
	needed, least := r.bankPasses(a.Size, false)
	r.setPasses(a, t, max(needed, int(ceilDiv(lines, linesPerPass))), least, 1)
	if a.Mode&ir.Atomically != 0 {
		t[atomicConflicts] += float64(r.request.repeats())
		r.countGlobalAtomics(a, t)
	}
}

// countGlobalAtomics counts the passes of the atomic units. A pass serves one sector, and one lane for each address in
// it. So a sector takes as many passes as the most lanes that share one of its addresses.
func (r *run) countGlobalAtomics(a *code.Access, t *tally) {
	addresses := r.request.addresses
	for len(addresses) > 0 {
		n := 1 // the lanes in this sector
		same, most := 1, 1
		for ; n < len(addresses) && addresses[n]/r.hardware.Sector == addresses[0]/r.hardware.Sector; n++ {
			same++
			if addresses[n] != addresses[n-1] || a.Uniform {
				same = 1
			}
			most = max(most, same)
		}
		t[atomicPasses] += float64(most)
		r.caches.addAtomicPasses(addresses[0]/atomicGranule, most)
		addresses = addresses[n:]
	}
}
