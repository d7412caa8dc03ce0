package cl

// To find races between commands, clinic must know which bytes a launch touches: its footprint. Recording that is
// slow, and it is needed only if the launch has a rival: a command that nothing orders with it, and with which it
// shares a buffer that one of the two may write. But the rival may be enqueued after the launch has run.
//
// So most launches run without a record, and are only listed with their buffers as untraced. When a rival is about to
// run, the prover narrows down what each launch can touch, which is enough if they work on different chunks of a
// buffer. Otherwise they are retraced from their arguments (see kernel.Retrace).
//
// That misses the accesses which depend on contents that have changed by then. So if a context allows rivals at all,
// a kernel with such accesses has its footprints found without delay, until it has gone without a rival for long.
// From then on that is done only if a rival is already waiting. Should one come later all the same, the user is told
// what could not be checked; see omissions.go.

import (
	"slices"

	"clinic/internal/check/footprint"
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
	return c.storage == other.storage && (c.write || other.write) && c.bytes.Overlaps(other.bytes)
}

// wholeClaim returns a claim on all that a kernel may access through the buffer.
func (b *Buffer) wholeClaim(write bool) claim {
	bounds := b.bounds()
	return claim{bounds.storage, memory.Range{Start: bounds.offset, End: bounds.offset + bounds.Size}, write}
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
	stamp  order.Stamp
	launch *launch
}

// maxUntraced bounds the untraced claims on a storage. Beyond it the older half is forgotten.
const maxUntraced = 512

// findRivals returns the untraced launches whose claims conflict with those of a command that they do not precede.
// It also reports whether that goes for any command whose accesses are known.
func findRivals(e *Event, claims []claim) (untraced []*launch, traced bool) {
	for _, c := range claims {
		s := &c.storage.claimants
		if e.clock.CoversAll(s.writers) && (!c.write || e.clock.CoversAll(s.all)) {
			continue
		}
		traced = traced || c.storage.history.MayRace(c.bytes, c.write, e.clock)
		for _, old := range s.untraced {
			if !e.clock.Covers(old.stamp) && old.conflictsWith(c) && old.launch.untraced && old.launch.mayTouch(c) {
				untraced = append(untraced, old.launch)
			}
		}
	}
	return untraced, traced
}

// mayTouch reports whether a launch's narrowed claims, if it has any yet, conflict with a claim.
func (l *launch) mayTouch(c claim) bool {
	return l.narrowed == nil || slices.ContainsFunc(l.narrowed, c.conflictsWith)
}

// retraceRivals makes sure that the histories have the accesses of all the rivals of a command.
// It reports whether there is any rival.
func retraceRivals(e *Event, claims []claim) (found bool, err error) {
	untraced, found := findRivals(e, claims)
	if l, isLaunch := e.work.(*launch); isLaunch && (found || len(untraced) > 0) {
		if err := l.narrow(); err != nil {
			return false, err
		}
		claims = l.narrowed
		untraced, found = findRivals(e, claims)
	}
	retraced, err := retraceConflicting(untraced, claims)
	return found || retraced, err
}

// retraceConflicting retraces the launches that may touch any of the claims, and reports whether there is one.
func retraceConflicting(untraced []*launch, claims []claim) (found bool, err error) {
	for _, l := range untraced {
		if err := l.narrow(); err != nil {
			return false, err
		}
		if !l.untraced || !slices.ContainsFunc(claims, l.mayTouch) {
			continue
		}
		found = true
		l.untraced = false
		l.executable.traced[l.code] = 0
		var omissions footprint.Omissions
		footprints, err := l.askKernel(func(again *kernel.Launch, lost footprint.Lost) ([]kernel.Footprint, error) {
			omissions = l.code.Omissions(again, lost)
			return l.code.Retrace(again, lost)
		})
		if err != nil {
			return false, err
		}
		l.assumeOmitted(omissions)
		// Any access that races with the launch would have had it retraced before now.
		l.eachAccess(footprints, func(history *order.History[commandInfo], a access) { history.Insert(a) })
	}
	return found, nil
}

// meetRivals is called before a command runs, and so before it overwrites what its rivals have read.
func (p *Platform) meetRivals(e *Event) (err error) {
	if !p.checksRaces() {
		return nil
	}
	r := &p.races
	r.claims = e.work.appendClaims(r.claims[:0])
	if e.hasRival, err = retraceRivals(e, r.claims); err != nil {
		return err
	}
	p.addClaims(e, r.claims)
	return nil
}

// meetRivalsOfFound is meetRivals for the buffers that a launch has reached through stored pointers. Those are known
// only once it has run.
func (l *launch) meetRivalsOfFound() error {
	e, x := &l.event, l.execution
	if len(x.foundBuffers) == 0 || x.tracing == untraceable || !l.expectsRivals() {
		return nil
	}
	var claims []claim
	for _, b := range x.foundBuffers {
		claims = append(claims, b.wholeClaim(l.code.WritesFound()))
	}
	untraced, traced := findRivals(e, claims)
	e.platform.addClaims(e, claims)
	if x.tracing == retracedIfNeeded {
		l.foundClaims = claims
	}
	retraced, err := retraceConflicting(untraced, claims)
	if traced || retraced {
		l.executable.traced[l.code] = 0
	} else if x.tracing == recorded {
		l.executable.traced[l.code] += tracingCost(claims)
	}
	return err
}

// addClaims tells each storage of a command that claims it.
func (p *Platform) addClaims(e *Event, claims []claim) {
	for _, c := range claims {
		s := &c.storage.claimants
		s.all.Add(e.stamp)
		if c.write {
			s.writers.Add(e.stamp)
			s.changed = p.scheduler.started
		}
	}
}

// leaveUntraced lists a launch that has just run with the storage that it has claimed.
func (l *launch) leaveUntraced() {
	r := &l.event.platform.races
	l.untraced = true
	r.claims = append(r.claims, l.foundClaims...)
	for _, c := range r.claims {
		s := &c.storage.claimants
		over := 0
		for over < len(s.untraced) && r.settled.Covers(s.untraced[over].stamp) {
			over++
		}
		if len(s.untraced) == maxUntraced {
			over = max(over, maxUntraced/2)
		}
		s.untraced = append(slices.Delete(s.untraced, 0, over), untracedClaim{c, l.event.stamp, l})
	}
}

// hasLost reports whether the buffer of an argument may have changed since the launch started.
func (l *launch) hasLost(param int) bool {
	b := l.args[param].buffer
	if b == nil || b.storage == nil || b.isBlock || b.Flags&UseHostPtr != 0 {
		return true
	}
	hasStarted := l.number != 0
	return hasStarted && b.storage.claimants.changed >= l.number ||
		slices.ContainsFunc(b.storage.mappings, func(m *mapping) bool { return m.write })
}

// narrow sets a launch's narrowed claims. They are its whole arguments if the kernel cannot be retraced.
func (l *launch) narrow() error {
	if l.narrowed != nil {
		return nil
	}
	extents, err := l.askKernel(func(again *kernel.Launch, lost footprint.Lost) ([]kernel.Footprint, error) {
		if slices.ContainsFunc(l.args, argument.isHostPointer) || !l.code.CanRetrace(again, lost) {
			return nil, nil
		}
		return l.code.Extents(again, lost)
	})
	l.narrowed = []claim{}
	if extents == nil {
		l.narrowed = append(l.appendClaims(l.narrowed), l.foundClaims...)
		return err
	}
	l.eachAccess(extents, func(_ *order.History[commandInfo], a access) {
		l.narrowed = append(l.narrowed, claim{a.Who.buffer.storage, a.Bytes[0], a.Write})
	})
	return nil
}

// askKernel passes a launch that is not running to a function such as kernel.Retrace. It lets go of the lock meanwhile.
func (l *launch) askKernel(
	ask func(*kernel.Launch, footprint.Lost) ([]kernel.Footprint, error),
) (footprints []kernel.Footprint, err error) {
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
			l.event.platform.liftGuardsWithin(b.storage.addresses(), false)
			use(b)
			defer endUse(b)
		}
		again.Args[i].Buffer = &view
	}
	err = l.event.platform.unlocked(func() (err error) {
		footprints, err = ask(&again, func(param int) bool { return lost[param] })
		return err
	})
	return footprints, err
}

// A tracing says how the footprint of a launch is found.
type tracing uint8

const (
	untraceable      tracing = iota
	retracedIfNeeded         // when a rival comes
	retracedAtOnce           // as soon as it has run
	recorded                 // while it runs
)

func (l *launch) expectsRivals() bool {
	return l.event.hasRival || l.unordered || l.event.Context.allowsUnorderedCommands()
}

// chooseTracing is called when a launch has bound its arguments.
func (l *launch) chooseTracing() tracing {
	e, bound := &l.event, &l.execution.Launch
	expectsRivals := l.expectsRivals()
	switch {
	case !e.platform.checksRaces() || bound.Unchecked:
		return untraceable
	case !l.isRetraceable() && expectsRivals:
		return recorded
	case !l.isRetraceable():
		return untraceable
	case !expectsRivals:
		return retracedIfNeeded
	case e.hasRival:
		l.executable.traced[l.code] = 0
	case l.code.CanRetrace(bound, func(int) bool { return true }):
		return retracedIfNeeded
	case !l.spendAllowance() && !e.platform.hasWaitingRival():
		return retracedIfNeeded
	}
	if l.code.CanRetrace(bound, l.hasLost) {
		return retracedAtOnce
	}
	return recorded
}

// maxSearchedCommands bounds the search for a waiting rival.
const maxSearchedCommands = 64

// hasWaitingRival reports whether a pending command conflicts with the claims of the running one, and surely does not
// wait for that. Those are the commands that are ready, and those that wait for nothing but one of them.
func (p *Platform) hasWaitingRival() bool {
	ready := p.scheduler.ready
	unordered := slices.Clone(ready[:min(len(ready), maxSearchedCommands)])
	var claims []claim
	for searched := 0; len(unordered) > 0 && searched < maxSearchedCommands; searched++ {
		e := unordered[0]
		unordered = unordered[1:]
		if e.work != nil {
			claims = e.work.appendClaims(claims)
		}
		for _, next := range e.dependents {
			if next.event.unmetDependencies == 1 {
				unordered = append(unordered, next.event)
			}
		}
	}
	isContested := func(own claim) bool { return slices.ContainsFunc(claims, own.conflictsWith) }
	return slices.ContainsFunc(p.races.claims, isContested)
}

// A kernel's footprints are found without need until its launches have used up this allowance, which a rival renews.
// Each launch counts with the bytes that it claims, within these bounds.
const (
	tracingAllowance = 512 << 20
	leastTracingCost = tracingAllowance / 1024
	mostTracingCost  = tracingAllowance / 8
)

// spendAllowance counts a running launch against its kernel's allowance, and reports whether any of that was left.
func (l *launch) spendAllowance() bool {
	if l.executable.traced[l.code] >= tracingAllowance {
		return false
	}
	l.executable.traced[l.code] += tracingCost(l.event.platform.races.claims)
	return true
}

func tracingCost(claims []claim) uint64 {
	var cost uint64
	for _, c := range claims {
		cost += c.bytes.Size()
	}
	return min(max(cost, leastTracingCost), mostTracingCost)
}

// isRetraceable reports whether the arguments of a running launch can be bound again later. That is not so for a
// pointer into the host's own memory or into a freed block.
func (l *launch) isRetraceable() bool {
	for i, arg := range l.args {
		if arg.isHostPointer() || arg.buffer != nil && !arg.released && l.execution.Args[i].Buffer.Allocation == nil {
			return false
		}
	}
	return true
}

func (arg argument) isHostPointer() bool { return arg.host != 0 }

// eachAccess passes on what the footprints say of each buffer, with the history that it belongs in.
func (l *launch) eachAccess(footprints []kernel.Footprint, visit func(*order.History[commandInfo], access)) {
	who := l.event.commandInfo()
	who.kernel = l.code.Name
	for i, touched := range footprints {
		if len(touched.Read)+len(touched.Written) == 0 {
			continue
		}
		var b *Buffer
		if i < len(l.args) {
			b = l.args[i].buffer
			who.parameter = l.code.Params[i].Name
		} else {
			b = l.event.Context.bufferHolding(touched.Address)
			who.parameter = ""
		}
		if b != nil && b.storage == nil {
			continue
		}
		start := touched.Address
		if b != nil {
			start = b.bounds().offset
		} else if i < len(l.args) {
			start = l.execution.Args[i].Buffer.Allocation.Address()
		}
		who.buffer = b
		history := l.event.platform.historyOf(b)
		written, read := memory.Shifted(touched.Written, start), memory.Shifted(touched.Read, start)
		if len(written) > 0 {
			visit(history, access{Who: who, Stamp: l.event.stamp, Write: true, Bytes: written})
		}
		if !written.Contains(read) {
			visit(history, access{Who: who, Stamp: l.event.stamp, Bytes: read})
		}
	}
}
