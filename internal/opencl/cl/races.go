package cl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/opencl/cl/order"
)

// races is the state of the check for races between commands. Two commands race if they touch the same bytes, one of
// them writes, and nothing orders them: neither a queue, nor a wait list, nor the host's waiting for the first before
// it enqueues the second. Package order decides that, whichever of them clinic happened to run first.
//
// All the host's threads count as one, as clinic cannot see how they synchronise. So when one thread has waited for a
// command, all of them count as having waited.
type races struct {
	timeline order.Timeline
	host     order.Clock // the commands whose end the host has seen
	settled  order.Clock // those that every pending and future command follows

	hostMemory order.History[commandInfo] // accesses to the host's own memory, by address
	inFlight   []*inFlightMemory          // oldest first
	claims     []claim                    // those of the command that is running
}

// A commandInfo is what a finding says of a command. It is kept after the command is gone.
type commandInfo struct {
	at        finding.HostCall
	serial    uint64
	queue     uint64 // the serial number of its queue
	kernel    string // of a launch
	parameter string
	buffer    *Buffer // through which it made an access, or nil for the host's memory
	assumed   bool    // the access may not have been made; see omissions.go
}

func (e *Event) commandInfo() commandInfo {
	return commandInfo{at: e.created, serial: e.serial, queue: e.Queue.serial}
}

func (a commandInfo) String() string {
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
	p.endInFlight()
	p.handOverMaps()
	if len(p.ownership.idleLoans) > 0 {
		p.endIdleLoans()
	}
}

func (p *Platform) checksRaces() bool { return p.Options.Checks.Has(options.Races) }

func (p *Platform) recordOperand(e *Event, o operand) {
	if p.checksRaces() {
		who := e.commandInfo()
		who.buffer = o.buffer
		own := access{Who: who, Stamp: e.stamp, Write: o.write, Bytes: o.layout.byteSet()}
		p.recordAccess(e, p.historyOf(o.buffer), own)
	}
}

type access = order.Access[commandInfo]

// historyOf returns the history of a buffer's storage, or that of the host's memory if b is nil.
func (p *Platform) historyOf(b *Buffer) *order.History[commandInfo] {
	if b == nil {
		return &p.races.hostMemory
	}
	return &b.storage.history
}

// recordAccess checks an access of the command that has just run.
func (p *Platform) recordAccess(e *Event, history *order.History[commandInfo], own access) {
	found := history.Add(own, e.clock, p.races.settled)
	for _, race := range found {
		if race.With.Who.assumed {
			isKnown := func(other order.Race[commandInfo]) bool {
				return !other.With.Who.assumed && other.With.Who.serial == race.With.Who.serial
			}
			if !slices.ContainsFunc(found, isKnown) {
				p.reportAssumedRace(own, race)
			}
			continue
		}
		// The finding belongs to the command that was enqueued later, whichever ran first.
		later, earlier := own, race.With
		if later.Who.serial < earlier.Who.serial {
			later, earlier = earlier, later
		}
		p.report(commandRace(later, earlier, race.Bytes), later.Who.at)
	}
}

func commandRace(later, earlier access, common memory.Range) finding.Finding {
	f := finding.Finding{
		Kind: finding.CommandRace, Severity: finding.Error, Kernel: later.Who.kernel,
		Related: []finding.Related{related("other-access", "the other command was enqueued", earlier.Who.at)},
		Hint:    "the commands are in different queues: put the event of one in the wait list of the other",
	}
	if later.Who.queue == earlier.Who.queue {
		f.Hint = "the queue is out of order: put the event of one command in the wait list of the other, " +
			"or a barrier between them"
	}
	what := "host memory"
	// The two commands may use different sub-buffers. Taking the later one's makes the finding the same in every run.
	if b := later.Who.buffer; b != nil {
		what = b.Kind().withArticle()
		name := cmp.Or(later.Who.parameter, earlier.Who.parameter)
		f.Object = &finding.Object{Name: name, Space: "global", Size: b.Size}
		f.Detail = "both touch " + describeBytes(common)
		if b.Parent != nil {
			b = b.root()
			f.Detail += " of the parent " + b.Kind().Noun
		}
		f.Related = append(f.Related, creation(b))
	}
	if later.Who.parameter != "" {
		what = fmt.Sprintf("argument '%s'", later.Who.parameter)
	}
	earlierDeed := verb(earlier.Write)
	if earlier.Who.assumed {
		earlierDeed = "may " + strings.TrimSuffix(earlierDeed, "s")
	}
	f.Message = fmt.Sprintf("%s %s %s, which %s %s, and nothing orders the two commands",
		later.Who, verb(later.Write), what, earlier.Who, earlierDeed)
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
