package cl

import (
	"fmt"
	"hash/maphash"
	"slices"

	"clinic/internal/core/finding"
)

// A loan is host memory that a non-blocking transfer owns, from its enqueueing until the host has
// seen it end. The host must not change it meanwhile, which a hash at each end shows. Commands may,
// the transfer itself included, so the loan is checked before each of those and hashed anew after it.
type loan struct {
	operand
	event  *Event
	device *store // the other side of the transfer

	hash      digest
	suspended bool // the running command may write the memory
	broken    bool // and reported
}

type digest struct {
	sum      uint64
	readable bool
}

// maxLoans bounds the work for each command. Beyond it the oldest loan ends early.
const maxLoans = 32

var loanSeed = maphash.MakeSeed()

func (l *loan) digest() (d digest) {
	d.readable = nil == guarded(func() error {
		for _, row := range l.box.eachRow() {
			d.sum = d.sum*31 + maphash.Bytes(loanSeed, l.row(row))
		}
		return nil
	})
	return d
}

// lend starts a loan of the host's side of a transfer.
func (p *Platform) lend(e *Event, host operand, sides []operand) {
	if !p.checksRaces() {
		return
	}
	l := &loan{operand: host, event: e}
	for _, side := range sides {
		if side.buffer != nil {
			l.device = side.buffer.store
		}
	}
	r := &p.races
	// A newer loan of the same memory takes over, so that a loop hashes it once a round.
	old := slices.IndexFunc(r.loans, func(old *loan) bool { return old.box == l.box })
	if old < 0 && len(r.loans) == maxLoans {
		old = 0
	}
	if old >= 0 {
		p.checkLoan(r.loans[old])
		r.loans = slices.Delete(r.loans, old, old+1)
	}
	running := p.scheduler.running
	if l.suspended = running != nil && running.work != nil && running.work.mayWrite(l.addresses()); !l.suspended {
		l.hash = l.digest()
	}
	r.loans = append(r.loans, l)
}

func (p *Platform) checkLoan(l *loan) {
	// Memory that was never readable fails the command instead.
	if l.suspended || l.broken || !l.hash.readable || l.digest() == l.hash {
		return
	}
	l.broken = true
	role := "source"
	if l.write {
		role = "destination"
	}
	p.report(finding.Finding{
		Kind: finding.CommandRace, Severity: finding.Error,
		Message: fmt.Sprintf("the host changed or freed the %s of a non-blocking %s before waiting for it", role, functionOf(l.event.created)),
		Detail:  fmt.Sprintf("the command owns those %s until the host has seen it complete", finding.Plural(l.box.width*l.box.rows*l.box.slices, "byte")),
		Hint:    "wait for the command's event before reusing the memory, or make the call blocking",
	}, l.event.created)
}

func (p *Platform) suspendLoans(w work) {
	for _, l := range p.races.loans {
		if w.mayWrite(l.addresses()) {
			p.checkLoan(l)
			l.suspended = true
		}
	}
}

func (p *Platform) resumeLoans() {
	for _, l := range p.races.loans {
		if l.suspended {
			l.hash, l.suspended = l.digest(), false
		}
	}
}

// renewWaitingLoans forgives changes made while a user event may have held the transfer back.
func (p *Platform) renewWaitingLoans() {
	for _, l := range p.races.loans {
		if l.event.status == Queued && !l.suspended {
			l.hash = l.digest()
		}
	}
}

// returnLoans ends the loans whose transfers the host has seen end.
func (p *Platform) returnLoans() {
	r := &p.races
	r.loans = slices.DeleteFunc(r.loans, func(l *loan) bool {
		over := l.event.ended() && r.host.Covers(l.event.stamp)
		if over {
			p.checkLoan(l)
		}
		return over
	})
}

// cancelLoans forgets the loans of a dying buffer's own memory, which the host had mapped.
// If a destructor callback tells the host of that end, the transfers to and from the buffer are over too.
func (p *Platform) cancelLoans(b *Buffer) {
	p.races.loans = slices.DeleteFunc(p.races.loans, func(l *loan) bool {
		return l.addresses().Overlaps(b.addresses()) || l.device == b.store && len(b.destructors) > 0
	})
}
