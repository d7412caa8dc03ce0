package cl

// This file finds a host that frees a block from malloc while a buffer or a command uses it. Such a block is watched,
// so that free tells of it and leaves the memory alone. Commands can then go on, and the block is freed after them.

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
)

// A loan is a block from malloc that the platform uses.
type loan struct {
	block   memory.Range
	holders int              // the buffers and transfers that use it
	freed   finding.HostCall // nil until the host frees it

	// lastUse is the last launch or transfer that has been enqueued with it, or nil.
	lastUse *Event
	// communicates says that this command is a kernel that may tell the host of its end by atomic operations.
	communicates func() bool
}

// maxIdleLoans bounds the loans that last only because the host has not waited for their commands.
const maxIdleLoans = 64

// borrow returns the loan of the block that holds an address, with one more holder, or nil.
func (p *Platform) borrow(address uint64) *loan {
	o := &p.ownership
	block, found := hostmemory.WatchableBlock(address)
	if !found || p.exiting {
		return nil
	}
	l := o.loans[block.Start]
	switch {
	case l == nil:
		if o.loans == nil {
			o.loans = map[uint64]*loan{}
		}
		l = &loan{block: block}
		o.loans[block.Start] = l
		hostmemory.Watch(block)
	case l.holders == 0:
		o.idleLoans = slices.DeleteFunc(o.idleLoans, func(idle *loan) bool { return idle == l })
	}
	l.holders++
	return l
}

// giveBack undoes borrow. The loan, which may be nil, lasts until the host has seen its last command end.
func (p *Platform) giveBack(l *loan) {
	if l == nil {
		return
	}
	l.holders--
	if l.holders == 0 {
		p.ownership.idleLoans = append(p.ownership.idleLoans, l)
		p.endIdleLoans()
	}
}

func (p *Platform) endIdleLoans() {
	o := &p.ownership
	excess := len(o.idleLoans) - maxIdleLoans
	o.idleLoans = slices.DeleteFunc(o.idleLoans, func(l *loan) bool {
		over := l.lastUse == nil || p.hasSeen(l.lastUse) || excess > 0 && l.lastUse.ended()
		if over {
			excess--
			p.endLoan(l)
		}
		return over
	})
}

func (p *Platform) endLoan(l *loan) {
	if p.ownership.loans[l.block.Start] == l {
		delete(p.ownership.loans, l.block.Start)
		hostmemory.Unwatch(l.block)
	}
}

func (p *Platform) noteFree(incident hostmemory.Incident) {
	l := p.ownership.loans[incident.Bytes.Start]
	if l == nil {
		return
	}
	l.freed = incident.At
	for _, m := range p.races.inFlight {
		if m.loan == l {
			p.reportChanged(m, incident.At)
		}
	}
	e := l.lastUse
	if e == nil || p.hasSeen(e) || l.communicates != nil && l.communicates() {
		return
	}
	p.report(finding.Finding{
		Kind: finding.UseAfterFree, Severity: finding.Error,
		Message: "the host frees a block from malloc before it has waited for a command that uses it",
		Detail:  fmt.Sprintf("the block has %s", finding.Plural(l.block.Size(), "byte")),
		Related: []finding.Related{related("other-access", "the command was enqueued", e.created)},
		Hint: "releasing a buffer does not wait for its commands: call clFinish first, " +
			"or free the memory in a callback from clSetMemObjectDestructorCallback",
	}, incident.At)
}

// borrowFor keeps the block at an address for a launch that reaches it as shared virtual memory.
func (l *launch) borrowFor(address uint64) {
	borrowed := l.event.platform.borrow(address)
	if borrowed == nil {
		return
	}
	l.loans = append(l.loans, borrowed)
	borrowed.lastUse = &l.event
	borrowed.communicates = l.hasAtomics
}

func (l *launch) hasAtomics() bool {
	for extent := range l.code.Accesses {
		if extent.Mode&ir.Atomically != 0 {
			return true
		}
	}
	return false
}

// borrowedBlock returns the block that the launch has kept around an address, which the host may have freed since.
func (l *launch) borrowedBlock(address uint64) (hostmemory.Region, bool) {
	for _, borrowed := range l.loans {
		if borrowed.block.Start <= address && address < borrowed.block.End {
			return hostmemory.Region{Range: borrowed.block, Exact: true}, true
		}
	}
	return hostmemory.Region{}, false
}
