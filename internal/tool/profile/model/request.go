package model

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/profile/model/code"
)

const (
	wordSize = 4 // of a bank
	// linesPerPass is how many lines the L1 cache looks up at once.
	linesPerPass = 4
	// atomicGranule is the bytes that share an atomic unit of the L2 cache.
	atomicGranule = 512
)

var requestsTo = [...]metric{ir.Global: globalRequests, ir.Local: localRequests, ir.Private: privateRequests}

// A request is what the lanes of an access ask of one kind of memory.
type request struct {
	space     ir.Space
	byLane    [interp.MaxWidth]uint64
	addresses []uint64 // sorted
	passes    int
}

// access counts a wavefront's access, and appends the sectors that it needs. It returns its passes.
func (r *run) access(w *wavefront, number, step int, lanes uint64, objects, offsets *[interp.MaxWidth]uint64) (total int) {
	a, t, q := r.code.Steps[step].Access, &r.tallies[step], &r.request
	for lanes != 0 { // more than once only for a generic pointer into several spaces
		q.space, q.addresses = r.region(objects[bits.TrailingZeros64(lanes)]).space, q.addresses[:0]
		for rest := lanes; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros64(rest)
			in := r.region(objects[lane])
			if in.space != q.space {
				continue
			}
			lanes &^= 1 << lane
			if q.byLane[lane] = 0; offsets[lane] < in.size {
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

// bankPasses returns how many passes the request needs, as a bank serves one word in each, and the fewest that so many words could need.
// Lanes that want the same word share it, unless they must take turns.
func (r *run) bankPasses(size uint64, takeTurns bool) (needed, least int) {
	var words [64]int
	banks, total, next := uint64(r.hardware.Banks), uint64(0), uint64(0)
	for _, address := range r.request.addresses {
		if takeTurns {
			next = 0
		}
		for word := max(next, address/wordSize); word*wordSize < address+size; word++ {
			words[word&(banks-1)]++
			needed, total, next = max(needed, words[word&(banks-1)]), total+1, word+1
		}
	}
	return needed, int(ceilDiv(total, banks))
}

// setPasses allows for the path to the lanes, which carries some words for each bank in a pass, even if they are all the same.
func (r *run) setPasses(a *code.Access, t *tally, needed, least int, carried uint64) {
	floor := int(ceilDiv(a.Size*uint64(r.device.WavefrontSize), uint64(r.hardware.Banks)*wordSize*carried))
	r.request.passes = max(needed, floor)
	t[excessPasses] += float64(r.request.passes - max(least, floor))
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

// repeats returns how many lanes have the address of another.
func (q *request) repeats() (n int) {
	for i := 1; i < len(q.addresses); i++ {
		if q.addresses[i] == q.addresses[i-1] {
			n++
		}
	}
	return n
}

func (r *run) countGlobal(w *wavefront, a *code.Access, t *tally) {
	d, sectorBits := r.hardware, bits.TrailingZeros64(r.hardware.Sector)
	var used, sectors, lines, end, nextSector, lineEnd uint64
	for _, address := range r.request.addresses {
		used, end = used+address+a.Size-max(address, end), address+a.Size
		for sector := max(nextSector, address>>sectorBits); sector<<sectorBits < end; sector++ {
			w.sectors, sectors, nextSector = append(w.sectors, sector), sectors+1, sector+1
			if start := sector << sectorBits; start >= lineEnd {
				lines, lineEnd = lines+1, start&^(d.Line-1)+d.Line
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

// countGlobalAtomics counts the passes of atomic units. One serves a sector at a time, and each address in it once.
func (r *run) countGlobalAtomics(a *code.Access, t *tally) {
	addresses := r.request.addresses
	for len(addresses) > 0 {
		n, same, most := 1, 1, 1
		for ; n < len(addresses) && addresses[n]/r.hardware.Sector == addresses[0]/r.hardware.Sector; n++ {
			if same++; addresses[n] != addresses[n-1] || a.Uniform {
				same = 1
			}
			most = max(most, same)
		}
		t[atomicPasses] += float64(most)
		r.caches.noteAtomics(addresses[0]/atomicGranule, most)
		addresses = addresses[n:]
	}
}
