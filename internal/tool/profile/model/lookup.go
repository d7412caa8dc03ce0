package model

import "clinic/internal/compiler/ir"

// A lookup takes the sectors of one request, in rising order, through the TLB and the caches.
type lookup struct {
	*run
	step   int
	stream *stream
	tally  *tally
	traced bool

	// The page, line and burst of the previous sector. Further sectors in the same ones need no new lookup.
	page, line, burst uint64
	burstHit          bool
}

// lookUpAll takes a request's sectors through the caches, and returns the cycle at which they are all there. Those that
// the L1 cache lacks come at the cycle arrival. Cycles count from the start of the group.
func (r *run) lookUpAll(step int, sectors []uint64, arrival float32, traced bool) (complete float32) {
	l := lookup{run: r, step: step, stream: r.caches.ofStep[step], tally: &r.tallies[step], traced: traced}
	reads := r.code.Steps[step].Access.Mode == ir.Reads
	l1Hits := 0
	// Stores and atomic operations go to the L2 cache. They leave nothing in the L1 cache, unless the memory is local
	// or private.
	cached := l.stream.mode == ir.Reads || l.stream.mode == ir.Reads|ir.Writes
	for _, sector := range sectors {
		address := sector * r.hardware.Sector
		l.translate(address)
		e, hit := &entry{}, false
		if cached {
			e, hit = r.caches.lookUp(l1, l.stream, sector, l.tally)
		}
		if hit && reads {
			complete = max(complete, e.ready)
			l1Hits++
			continue
		}
		complete = max(complete, arrival)
		if reads {
			e.ready = arrival
		}
		l.lookUpL2(address, cached && !hit)
	}
	l.tally[l1HitSectors] += float64(l1Hits)
	if l1Hits < len(sectors) {
		l.tally[l2Requests]++
	}
	if traced {
		r.tracer.sectors(r, step, len(sectors), l1Hits)
	}
	return complete
}

// translate looks up the page of an address in the TLB.
func (l *lookup) translate(address uint64) {
	c := &l.caches.levels[tlb]
	if address>>c.granuleBits == l.page {
		return
	}
	l.page = address >> c.granuleBits
	_, hit := l.caches.lookUp(tlb, l.stream, l.page, l.tally)
	if !hit {
		c.made++
	}
	if l.traced {
		l.tracer.translation(l.run, l.step, address, hit)
	}
}

// lookUpL2 takes a sector to the L2 cache. Fills says that the sector then takes a place in the L1 cache, which
// allocates whole lines.
func (l *lookup) lookUpL2(address uint64, fills bool) {
	if line := address &^ (l.hardware.Line - 1); line != l.line {
		l.line = line
		l.tally[l2Lines]++
		if fills {
			l.caches.levels[l1].made++
		}
	}
	if c := &l.caches.levels[l2]; address>>c.granuleBits != l.burst {
		l.burst = address >> c.granuleBits
		_, l.burstHit = l.caches.lookUp(l2, l.stream, l.burst, l.tally)
		if !l.burstHit {
			c.made++
		}
	}
	if !l.burstHit {
		l.tally[l2MissSectors]++
	}
}
