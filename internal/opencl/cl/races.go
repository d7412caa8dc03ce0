package cl

import (
	"cmp"
	"fmt"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/opencl/cl/order"
)

// races holds what the check for races between commands knows. All the host's threads count as
// one, as clinic cannot see how they synchronise: what one has waited for, all have.
type races struct {
	timeline order.Timeline
	host     order.Clock // the commands whose end the host has seen
	settled  order.Clock // those that every pending and future command follows

	hostMemory order.History[actor] // by address
	loans      []*loan
}

// An actor is a command, as a finding describes it.
type actor struct {
	at        finding.HostCall
	serial    uint64
	queue     uint64 // its serial
	kernel    string // of a launch
	parameter string
}

func (e *Event) actor() actor { return actor{at: e.created, serial: e.serial, queue: e.Queue.serial} }

func (a actor) String() string {
	if a.kernel != "" {
		return fmt.Sprintf("kernel '%s'", a.kernel)
	}
	return functionOf(a.at)
}

// observe notes that the host has seen an event end. All that it enqueues from now on follows that event.
func (p *Platform) observe(e *Event) {
	r := &p.races
	r.host.Join(e.clock)
	if p.scheduler.pending == 0 {
		r.settled.Join(r.host)
	}
	p.returnLoans()
}

func (p *Platform) checksRaces() bool { return p.Options.Checks.Has(options.Races) }

func (p *Platform) recordOperand(e *Event, o operand) {
	if p.checksRaces() {
		p.recordAccess(e, e.actor(), o.buffer, o.box.bytes(), o.write)
	}
}

type access = order.Access[actor]

// recordAccess checks what a command did to a buffer's store, or to the host's memory if b is nil.
func (p *Platform) recordAccess(e *Event, who actor, b *Buffer, bytes order.Bytes, write bool) {
	history := &p.races.hostMemory
	if b != nil {
		history = &b.store.history
	}
	own := access{Who: who, Stamp: e.stamp, Write: write, Bytes: bytes}
	for _, race := range history.Add(own, e.clock, p.races.settled) {
		// The finding belongs to the command that was enqueued later, whichever ran first.
		later, earlier := own, race.With
		if later.Who.serial < earlier.Who.serial {
			later, earlier = earlier, later
		}
		p.report(commandRace(later, earlier, b, race.Bytes), later.Who.at)
	}
}

func commandRace(later, earlier access, b *Buffer, common memory.Range) finding.Finding {
	f := finding.Finding{
		Kind: finding.CommandRace, Severity: finding.Error, Kernel: later.Who.kernel,
		Related: []finding.Related{related("other-access", "the other command was enqueued", earlier.Who.at)},
		Hint:    "the commands are in different queues: put the event of one in the wait list of the other",
	}
	if later.Who.queue == earlier.Who.queue {
		f.Hint = "the queue is out of order: put the event of one command in the wait list of the other, or a barrier between them"
	}
	what := "host memory"
	if b != nil {
		what = b.Kind().withArticle()
		name := cmp.Or(later.Who.parameter, earlier.Who.parameter)
		f.Object = &finding.Object{Name: name, Space: "global", Size: b.Size}
		f.Detail = "both touch " + describeBytes(common)
		if b.Parent != nil {
			for b.Parent != nil {
				b = b.Parent
			}
			f.Detail += " of the parent " + b.Kind().Noun
		}
		f.Related = append(f.Related, creation(b))
	}
	if later.Who.parameter != "" {
		what = fmt.Sprintf("argument '%s'", later.Who.parameter)
	}
	f.Message = fmt.Sprintf("%s %s %s, which %s %s, and nothing orders the two commands",
		later.Who, verb(later.Write), what, earlier.Who, verb(earlier.Write))
	return f
}

func verb(write bool) string {
	if write {
		return "writes"
	}
	return "reads"
}

func describeBytes(r memory.Range) string {
	if r.End-r.Start == 1 {
		return fmt.Sprintf("byte %d", r.Start)
	}
	return fmt.Sprintf("bytes %d to %d", r.Start, r.End-1)
}
