package model

import "clinic/internal/compiler/ir"

// A lookup takes the sectors of one request, in rising order, through the TLB and the caches.
type lookup struct {
	*run
	step   int
	stream *stream
	tally  *tally
	traced bool

	// The latest of each, which further sectors in it need not look up again.
	page, line, burst uint64
	burstHit          bool
}

// lookUpAll serves a request's sectors. Those that the L1 cache lacks arrive at the given cycle of the group.
// It returns that at which all are there.
func (r *run) lookUpAll(step int, sectors []uint64, arrival float32, traced bool) (complete float32) {
	l := lookup{run: r, step: step, stream: r.caches.ofStep[step], tally: &r.tallies[step], traced: traced}
	reads, near := r.code.Steps[step].Access.Mode == ir.Reads, 0
	// Stores and atomic operations go to the L2 cache, and leave nothing in the L1 cache unless it is the group's own memory.
	cached := l.stream.mode == ir.Reads || l.stream.mode == ir.Reads|ir.Writes
	for _, sector := range sectors {
		address, e, hit := sector*r.hardware.Sector, &entry{}, false
		l.translate(address)
		if cached {
			e, hit = r.caches.lookUp(l1, l.stream, sector, l.tally)
		}
		if hit && reads {
			complete, near = max(complete, e.ready), near+1
			continue
		}
		if complete = max(complete, arrival); reads {
			e.ready = arrival
		}
		l.goFar(address, cached && !hit)
	}
	if l.tally[nearSectors] += float64(near); near < len(sectors) {
		l.tally[farRequests]++
	}
	if traced {
		r.tracer.sectors(r, step, len(sectors), near)
	}
	return complete
}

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

// goFar takes a sector to the L2 cache. Fills says that it gets a place in the L1 cache, which has room for whole lines only.
func (l *lookup) goFar(address uint64, fills bool) {
	if line := address &^ (l.hardware.Line - 1); line != l.line {
		l.line = line
		if l.tally[farLines]++; fills {
			l.caches.levels[l1].made++
		}
	}
	if c := &l.caches.levels[l2]; address>>c.granuleBits != l.burst {
		l.burst = address >> c.granuleBits
		if _, l.burstHit = l.caches.lookUp(l2, l.stream, l.burst, l.tally); !l.burstHit {
			c.made++
		}
	}
	if !l.burstHit {
		l.tally[burstSectors]++
	}
}
