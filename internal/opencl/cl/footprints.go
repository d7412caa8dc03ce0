package cl

// To find races between commands, clinic must know which bytes a launch touches: its footprint. Recording that is
// slow, and it is needed only if the launch has a rival: a command that nothing orders with it, and with which it
// shares a buffer that one of the two may write. But the rival may be enqueued after the launch has run.
//
// So most launches run without a record, and are only listed with their buffers as untraced. When a rival is about to
// run, they are retraced from their arguments (see kernel.Retrace). That misses the accesses which depend on contents
// that are lost by then. A kernel that overwrites such contents itself therefore records its footprints as it runs, if
// its context allows rivals at all, until it has gone without a rival for long.

import (
	"slices"

	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/cl/order"
)

// A claim is a part of a buffer's storage that a command may touch.
type claim struct {
	storage *storage
	bytes   memory.Range
	write   bool
}

func (c claim) conflictsWith(other claim) bool {
	return (c.write || other.write) && c.bytes.Overlaps(other.bytes)
}

// claimants is what a storage knows of the commands that have claimed it.
type claimants struct {
	// A command that follows these has no rival here, which spares most commands a search.
	all, writers order.Clock
	untraced     []untracedClaim // oldest first
	changed      uint64          // the value of scheduler.started for the last command that may have written it
}

// An untracedClaim is that of a launch which has run without recording its footprint.
type untracedClaim struct {
	claim
	launch *launch
}

// maxUntraced bounds the untraced claims on a storage. Beyond it the older half is forgotten.
const maxUntraced = 512

// findRivals returns the untraced launches that are rivals of a command, and whether it has any rival at all.
func findRivals(e *Event, claims []claim) (untraced []*launch, found bool) {
	for _, c := range claims {
		s := &c.storage.claimants
		if e.clock.CoversAll(s.writers) && (!c.write || e.clock.CoversAll(s.all)) {
			continue
		}
		found = found || c.storage.history.MayRace(c.bytes, c.write, e.clock)
		for _, old := range s.untraced {
			if old.launch.untraced && !e.clock.Covers(old.launch.event.stamp) && old.conflictsWith(c) {
				old.launch.untraced = false
				untraced = append(untraced, old.launch)
				found = true
			}
		}
	}
	return untraced, found
}

// meetRivals is called before a command runs, and so before it destroys what its rivals have read. It retraces them.
func (p *Platform) meetRivals(e *Event) error {
	if !p.checksRaces() {
		return nil
	}
	r := &p.races
	r.claims = e.work.appendClaims(r.claims[:0])
	untraced, found := findRivals(e, r.claims)
	e.hasRival = found
	for _, l := range untraced {
		l.executable.recorded[l.code] = 0
		footprints, err := l.retrace()
		if err != nil {
			return err
		}
		// Any access that races with the launch would have had it retraced.
		l.eachAccess(footprints, func(history *order.History[commandInfo], a access) { history.Insert(a) })
	}
	for _, c := range r.claims {
		s := &c.storage.claimants
		s.all.Add(e.stamp)
		if c.write {
			s.writers.Add(e.stamp)
			s.changed = p.scheduler.started
		}
	}
	return nil
}

// leaveUntraced lists a launch that has just run with the storage that it has claimed.
func (l *launch) leaveUntraced() {
	r := &l.event.platform.races
	l.untraced = true
	for _, c := range r.claims {
		s := &c.storage.claimants
		over := 0
		for over < len(s.untraced) && r.settled.Covers(s.untraced[over].launch.event.stamp) {
			over++
		}
		if len(s.untraced) == maxUntraced {
			over = max(over, maxUntraced/2)
		}
		s.untraced = append(slices.Delete(s.untraced, 0, over), untracedClaim{c, l})
	}
}

// hasLost reports whether the buffer of an argument may have changed since the launch started.
func (l *launch) hasLost(param int) bool {
	b := l.args[param].buffer
	if b == nil || b.storage == nil || b.isBlock || b.Flags&UseHostPtr != 0 {
		return true
	}
	return b.storage.claimants.changed >= l.number ||
		slices.ContainsFunc(b.storage.mappings, func(m *mapping) bool { return m.write })
}

// retrace finds the footprints of a launch that has run. It lets go of the lock meanwhile.
func (l *launch) retrace() (footprints []kernel.Footprint, err error) {
	again := kernel.Launch{Grid: l.grid}
	lost := make([]bool, len(l.args))
	for i, arg := range l.args {
		again.Args = append(again.Args, arg.withoutMemory())
		b := arg.buffer
		if b == nil {
			continue
		}
		view := b.releasedView()
		lost[i] = l.hasLost(i)
		switch {
		case arg.released:
		case b.storage == nil:
			view.Allocation = memory.Placeholder(b.storageAddress)
		case lost[i]:
			view.Allocation = memory.Placeholder(b.storage.Address())
		default:
			view.Allocation = b.storage.Allocation
			use(b)
			defer endUse(b)
		}
		again.Args[i].Buffer = &view
	}
	err = l.event.platform.unlocked(func() (err error) {
		footprints, err = l.code.Retrace(&again, func(param int) bool { return lost[param] })
		return err
	})
	return footprints, err
}

// A kernel that cannot be retraced records its footprints until its launches without a rival have used up this
// allowance. Each counts with the bytes that it claims, within these bounds.
const (
	recordingAllowance = 512 << 20
	leastRecordingCost = recordingAllowance / 1024
	mostRecordingCost  = recordingAllowance / 8
)

// mustRecord decides whether a launch that is about to run records its footprint.
func (l *launch) mustRecord() bool {
	e := &l.event
	if !e.hasRival && !l.unordered && !e.Context.allowsUnorderedCommands() {
		return false
	}
	if !l.isRetraceable() {
		return true
	}
	if l.code.CanRetrace(&l.execution.Launch, l.hasLost) {
		return false
	}
	spent := l.executable.recorded
	if e.hasRival {
		spent[l.code] = 0
		return true
	}
	if spent[l.code] >= recordingAllowance {
		return false
	}
	var cost uint64
	for _, c := range e.platform.races.claims {
		cost += c.bytes.End - c.bytes.Start
	}
	spent[l.code] += min(max(cost, leastRecordingCost), mostRecordingCost)
	return true
}

// isRetraceable reports whether the arguments of a running launch can be bound again later. That is not so for a
// pointer into the host's own memory or into a freed block.
func (l *launch) isRetraceable() bool {
	for i, arg := range l.args {
		if arg.host != 0 || arg.buffer != nil && !arg.released && l.execution.Args[i].Buffer.Allocation == nil {
			return false
		}
	}
	return true
}

// eachAccess passes on what the footprints say of each argument, with the history that it belongs in.
func (l *launch) eachAccess(footprints []kernel.Footprint, visit func(*order.History[commandInfo], access)) {
	who := l.event.commandInfo()
	who.kernel = l.code.Name
	for i, footprint := range footprints {
		b := l.args[i].buffer
		if len(footprint.Read)+len(footprint.Written) == 0 || b != nil && b.storage == nil {
			continue
		}
		var start uint64
		if b != nil {
			start = b.bounds().offset
		} else {
			start = l.execution.Args[i].Buffer.Allocation.Address()
		}
		who.parameter = l.code.Params[i].Name
		who.buffer = b
		history := l.event.platform.historyOf(b)
		written, read := shifted(footprint.Written, start), shifted(footprint.Read, start)
		if len(written) > 0 {
			visit(history, access{Who: who, Stamp: l.event.stamp, Write: true, Bytes: written})
		}
		if !written.Contains(read) {
			visit(history, access{Who: who, Stamp: l.event.stamp, Bytes: read})
		}
	}
}

// shifted adds an offset to sorted ranges.
func shifted(ranges []memory.Range, by uint64) (set order.Bytes) {
	for _, r := range ranges {
		set.Add(memory.Range{Start: r.Start + by, End: r.End + by})
	}
	return set
}
