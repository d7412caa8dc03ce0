package cl

// A discrete GPU has memory of its own, so each byte has one owner at a time: the host, a mapping, a pending command or
// the device. clinic shares all memory with the host, and would forgive a host that ignores this. These files check it:
//
//	hostbounds.go    a call's host pointer must lead to enough live memory
//	loans.go         the host must not free memory that a buffer or a command uses
//	hostarrays.go    the arrays of CL_MEM_USE_HOST_PTR must not overlap, and must be aligned
//	watches.go       the host must not touch what the device owns, or write what it has mapped for reading
//	awaitedmaps.go   nor use a mapping that it has not waited for
//	inflight.go      nor touch the memory of a transfer that it has not waited for
//	redzone.go       nor write past the end of a mapping
//	paddedrows.go    nor write between the rows of a mapped image
//	unwritten.go     bytes that nobody has written stay so when they change their owner
//
// This file has what they share.

import (
	"slices"
	"sync/atomic"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/opencl/hostmemory"
)

// ownership is the state of those checks.
type ownership struct {
	guards  []guard
	watches []*watch   // oldest first
	taken   []*storage // those that the running command uses, and that are watched again after it

	awaitedMaps []*mapping
	lastMapping *mapping // the newest that has a red zone, or nil

	loans     map[uint64]*loan // by the start of the block
	idleLoans []*loan          // those that no buffer holds, oldest first

	guarding, scanning allowance
	openUserEvents     int
	// sawError says that an error has been reported, which may explain why results are missing.
	sawError atomic.Bool
}

func (p *Platform) checksBounds() bool { return p.Options.Checks.Has(options.Bounds) }

// An allowance keeps work that grows with the size of memory from slowing a program down. Each place in the host gets
// that work for its first requests, and then only each time that the number of its requests has doubled.
type allowance map[finding.HostCall]*spending

type spending struct{ requests, bytes uint64 }

const (
	allowedBytes = 64 << 20
	// Each request counts with its size, within these bounds.
	leastRequest, mostRequest = 64 << 10, 16 << 20
)

// grants reports whether a request gets its work.
func (a *allowance) grants(at finding.HostCall, size uint64) bool {
	spent := (*a)[at]
	if spent == nil {
		if *a == nil {
			*a = allowance{}
		}
		spent = new(spending)
		(*a)[at] = spent
	}
	spent.requests++
	spent.bytes += min(max(size, leastRequest), mostRequest)
	return spent.bytes <= allowedBytes || spent.requests&(spent.requests-1) == 0
}

// A guard is a range of protected pages.
type guard struct {
	*hostmemory.Guard
	readable bool
	touched  func(hostmemory.Incident) // judges an access of the host's
	// displaced, unless nil, is called when the guard has had to make way for another, or for a command.
	displaced func()
}

// mayWatchHost reports whether memory may be guarded or compared from now on. A host with an open user event may still
// be preparing the memory of the commands that wait for it. With --on, the bytes may be on another device.
func (p *Platform) mayWatchHost() bool {
	return p.ownership.openUserEvents == 0 && p.Options.On == "" && !p.exiting
}

// addGuard protects some pages if it can, and otherwise returns nil. No running kernel may be using them.
func (p *Platform) addGuard(pages memory.Range, g guard) *hostmemory.Guard {
	p.liftGuardsWithin(pages, true)
	g.Guard = hostmemory.NewGuard(pages, g.readable)
	if g.Guard != nil {
		p.ownership.guards = append(p.ownership.guards, g)
	}
	return g.Guard
}

// liftGuard does nothing for a guard that is nil, or has been lifted already.
func (p *Platform) liftGuard(g *hostmemory.Guard) {
	o := &p.ownership
	if g == nil {
		return
	}
	if i := slices.IndexFunc(o.guards, func(other guard) bool { return other.Guard == g }); i >= 0 {
		g.Lift()
		p.takeIncidents()
		o.guards = slices.Delete(o.guards, i, i+1)
	}
}

// liftGuardsWithin lets clinic read some addresses, or also write them.
func (p *Platform) liftGuardsWithin(addresses memory.Range, write bool) {
	isInTheWay := func(g guard) bool { return g.Pages.Overlaps(addresses) && (write || !g.readable) }
	for {
		i := slices.IndexFunc(p.ownership.guards, isInTheWay)
		if i < 0 {
			return
		}
		g := p.ownership.guards[i]
		p.liftGuard(g.Guard)
		if g.displaced != nil {
			g.displaced()
		}
	}
}

// takeIncidents judges what the host has done to guarded pages and watched blocks since the last call.
func (p *Platform) takeIncidents() {
	if hostmemory.HasIncidents() {
		p.reportPanics("checking the host's accesses", p.judgeIncidents)
	}
}

func (p *Platform) judgeIncidents() {
	for _, incident := range hostmemory.TakeIncidents() {
		if incident.Act == hostmemory.Free {
			p.noteFree(incident)
			continue
		}
		for _, g := range p.ownership.guards {
			if g.Pages.Overlaps(incident.Bytes) {
				g.touched(incident)
			}
		}
	}
}

// returnAllToHost is called when the process begins to exit, as a leak checker may then look at all of its memory.
func (p *Platform) returnAllToHost() {
	o := &p.ownership
	p.takeIncidents()
	for len(o.watches) > 0 {
		p.expireWatch(o.watches[0])
	}
	p.liftGuardsWithin(memory.Range{End: highestAddress}, true)
	if p.scheduler.running == nil {
		for _, l := range o.loans {
			p.endLoan(l)
		}
	}
}

// hasSeen reports whether the host knows that a command has ended.
func (p *Platform) hasSeen(e *Event) bool { return e.ended() && p.races.host.Covers(e.stamp) }
