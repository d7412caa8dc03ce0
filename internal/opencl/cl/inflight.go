package cl

// This file finds a host that changes memory while a non-blocking transfer is using it:
//
//	clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, data, ...);
//	data[0] = 1; // the device may or may not get this value
//	clFinish(queue);
//
// clinic cannot see the host's writes. So it hashes the memory when the transfer is enqueued, and again when the host
// has seen the transfer end, and reports a difference. Commands may rightly write the memory in between, as a read
// does itself. The hash is therefore also compared before each such command, and taken anew after it.
//
// Hashing takes several times as long as the transfer does. So the whole pages of a large transfer get a guard in its
// place, if they lie in a block from malloc or in a mapped buffer. Should that guard have to go, they are hashed after
// all. The destination of a read must not even be read, so that gets a guard even if it is small. A block from malloc
// is also borrowed (see loans.go), so that freeing it is seen.

import (
	"fmt"
	"hash/maphash"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
	"clinic/internal/sys/pages"
)

// inFlightMemory is the host's side of a non-blocking transfer whose end the host has not yet seen.
type inFlightMemory struct {
	operand
	event  *Event
	device *storage     // the other side of the transfer
	extent memory.Range // its addresses

	hash      digest
	suspended bool // the running command may write the memory, so the hash means nothing until that command ends
	reported  bool

	guardable bool  // it has whole pages, which are to be guarded
	loan      *loan // of its block from malloc, or nil
	guard     *hostmemory.Guard
	unhashed  memory.Range // the pages that the hash leaves to the guard
}

// A digest is the hash of some of the host's memory, if that could be read.
type digest struct {
	sum      uint64
	readable bool
}

// maxInFlight bounds the work for each command. With more transfers than this, the oldest is no longer watched.
const maxInFlight = 32

var digestSeed = maphash.MakeSeed()

// leastUnhashed is the size from which a guard costs less than hashing does.
const leastUnhashed = 256 << 10

func (m *inFlightMemory) digest() digest {
	var sum uint64
	add := func(part memory.Range) {
		m.event.platform.liftGuardsWithin(part, false)
		sum = sum*31 + maphash.Bytes(digestSeed, Address(part.Start).Bytes(part.Size()))
	}
	err := catchFaults(func() error {
		if m.unhashed.Size() > 0 {
			add(memory.Range{Start: m.extent.Start, End: m.unhashed.Start})
			add(memory.Range{Start: m.unhashed.End, End: m.extent.End})
			return nil
		}
		for _, row := range m.layout.eachRow() {
			add(row)
		}
		return nil
	})
	return digest{sum: sum, readable: err == nil}
}

// watchInFlight starts to watch host, which is one of the sides of a transfer that is being enqueued.
func (p *Platform) watchInFlight(e *Event, host operand, sides []operand) {
	if !p.checksRaces() {
		return
	}
	host.layout = host.layout.joined()
	m := &inFlightMemory{operand: host, event: e, extent: host.addresses()}
	for _, side := range sides {
		if side.buffer != nil {
			m.device = side.buffer.storage
		}
	}
	r := &p.races
	// A newer transfer of the same memory takes the place of the older one, so that in a loop they do not pile up.
	old := slices.IndexFunc(r.inFlight, func(old *inFlightMemory) bool {
		return old.extent == m.extent && old.layout == m.layout
	})
	if old < 0 && len(r.inFlight) == maxInFlight {
		old = 0
	}
	if old >= 0 {
		p.checkUnchanged(r.inFlight[old])
		p.unguardInFlight(r.inFlight[old])
		r.inFlight = slices.Delete(r.inFlight, old, old+1)
	}
	running := p.scheduler.running
	m.suspended = running != nil && running.work != nil && running.work.mayWrite(m.extent)
	r.inFlight = append(r.inFlight, m)
	if !p.Caller.Stack.Contains(m.extent) {
		m.loan = p.borrow(m.extent.Start) // free may leave the bytes as they are, and a read would then spoil the heap
	}
	if p.wantsGuard(m) {
		m.guardable = m.loan != nil && m.loan.block.Contains(m.extent) || e.Context.hasMapped(m.extent)
	}
	if !m.suspended {
		p.beginWatchingInFlight(m)
	}
}

func (p *Platform) wantsGuard(m *inFlightMemory) bool {
	switch {
	case m.layout.hasGaps() || m.extent.Inner(pages.Size()).Size() == 0 || !p.mayWatchHost():
		return false
	case m.extent.Size() < leastUnhashed:
		return m.write && p.ownership.guarding.grants(m.event.created, m.extent.Size())
	}
	return m.write || !hostmemory.HostBypassesLibc() // a network card may want to write what it only reads
}

// hasMapped reports whether some addresses lie in a buffer that the host has mapped, as it does to get pinned memory.
func (c *Context) hasMapped(addresses memory.Range) bool {
	b := c.buffers.holding(Address(addresses.Start))
	return b != nil && b.storage.owner != nil && b.addresses().Contains(addresses)
}

// beginWatchingInFlight hashes and guards a transfer's memory, which no running command may be writing.
func (p *Platform) beginWatchingInFlight(m *inFlightMemory) {
	p.guardInFlight(m)
	m.unhashed = memory.Range{}
	if m.guard != nil {
		m.unhashed = m.guard.Pages
	}
	m.hash = m.digest()
}

// guardInFlight protects a transfer's whole pages, unless a running kernel may be using them.
func (p *Platform) guardInFlight(m *inFlightMemory) {
	m.guard = nil
	if !m.guardable || m.reported || !p.mayWatchHost() {
		return
	}
	if l := p.runningLaunch(); l != nil {
		if x := l.execution; l.touchesHost() || len(x.hostRegions)+len(x.foundBuffers) > 0 {
			return
		}
	}
	touched := func(incident hostmemory.Incident) {
		if incident.Act == hostmemory.Write {
			p.reportChanged(m, incident.At)
		} else {
			p.reportInFlight(m, "reads", incident.At)
		}
	}
	displaced := func() {
		if !p.exiting {
			p.checkUnchanged(m)
			m.unhashed = memory.Range{}
			m.hash = m.digest()
		}
	}
	m.guard = p.addGuard(m.extent.Inner(pages.Size()), guard{readable: !m.write, touched: touched, displaced: displaced})
}

func (p *Platform) unguardInFlight(m *inFlightMemory) {
	p.liftGuard(m.guard)
	p.giveBack(m.loan)
	m.loan = nil
}

// checkUnchanged reports, once for each transfer, that the host has changed its memory.
func (p *Platform) checkUnchanged(m *inFlightMemory) {
	p.liftGuard(m.guard)
	// Memory that was never readable is not reported here, as it fails the command.
	if !m.suspended && !m.reported && m.hash.readable && m.digest() != m.hash {
		p.reportChanged(m, m.event.created)
	}
}

func (p *Platform) reportChanged(m *inFlightMemory, at finding.HostCall) {
	p.reportInFlight(m, "changed or freed", at)
}

// reportInFlight reports what the host has done, at its own line if that is known, and otherwise at the transfer's.
func (p *Platform) reportInFlight(m *inFlightMemory, deed string, at finding.HostCall) {
	if m.reported {
		return
	}
	m.reported = true
	role := "source"
	if m.write {
		role = "destination"
	}
	f := finding.Finding{
		Kind: finding.CommandRace, Severity: finding.Error,
		Message: fmt.Sprintf("the host %s the %s of a non-blocking %s before waiting for it",
			deed, role, functionOf(m.event.created)),
		Detail: fmt.Sprintf("the command owns those %s until the host has seen it complete",
			finding.Plural(m.layout.size(), "byte")),
		Hint: "wait for the command's event before using the memory, or make the call blocking",
	}
	if at != m.event.created {
		f.Related = append(f.Related, related("other-access", "the command was enqueued", m.event.created))
	}
	p.report(f, at)
}

// checkCopiedSource reports a call that copies the destination of a read at once, though the read may still be pending.
func (p *Platform) checkCopiedSource(at finding.HostCall, source stridedRange) {
	for _, m := range p.races.inFlight {
		if _, found := m.layout.common(source); found && m.write {
			p.reportInFlight(m, "reads", at)
		}
	}
}

// suspendInFlight is called before a command runs. It checks the memory that the command may write.
func (p *Platform) suspendInFlight(w work) {
	for _, m := range p.races.inFlight {
		if w.mayWrite(m.extent) {
			p.checkUnchanged(m)
			m.suspended = true
		}
	}
}

// resumeInFlight is called after the command, and hashes that memory anew.
func (p *Platform) resumeInFlight() {
	for _, m := range p.races.inFlight {
		if m.suspended {
			m.suspended = false
			p.beginWatchingInFlight(m)
		}
	}
}

// rehashQueuedTransfers is called when the host ends a user event. A transfer that is still queued may have been
// waiting for that event, and then the host was free to change its memory until now.
func (p *Platform) rehashQueuedTransfers() {
	for _, m := range p.races.inFlight {
		if m.event.status == Queued && !m.suspended {
			m.hash = m.digest()
		}
	}
}

// endInFlight checks, for the last time, the memory of the transfers whose end the host has seen.
func (p *Platform) endInFlight() {
	p.forgetInFlightIf(func(m *inFlightMemory) bool {
		over := p.hasSeen(m.event)
		if over {
			p.checkUnchanged(m)
		}
		return over
	})
}

func (p *Platform) forgetInFlightIf(isOver func(*inFlightMemory) bool) {
	r := &p.races
	for i := 0; i < len(r.inFlight); {
		if m := r.inFlight[i]; isOver(m) {
			p.unguardInFlight(m)
			r.inFlight = slices.Delete(r.inFlight, i, i+1)
		} else {
			i++
		}
	}
}

// forgetInFlight is called when a buffer is destroyed. Its memory, which the host may have mapped and then passed to
// a transfer, can no longer be hashed. And if a destructor callback tells the host of the buffer's end, the host also
// knows that the transfers to and from the buffer are over.
func (p *Platform) forgetInFlight(b *Buffer) {
	p.forgetInFlightIf(func(m *inFlightMemory) bool {
		return m.extent.Overlaps(b.addresses()) || m.device == b.storage && len(b.destructors) > 0
	})
}
