package cl

// Some hosts wait for a command by asking for its status in a loop. Handing a small command to the worker then takes
// many times as long as running it, all the more as the two threads fight for the lock. So a host that keeps asking
// runs the commands itself, as one that waits does. A query must not block, so it runs only those that will be brief.

import "time"

const (
	// patientPolls is how often the host asks before it counts as waiting. One that asks only once must still be
	// told that the command has not ended.
	patientPolls = 3
	// A brief launch is one of a kernel whose last launch took at most briefLaunch.
	briefLaunch   = 200 * time.Microsecond
	briefTransfer = 1 << 20 // bytes
)

// runWhilePolled is called when the host asks for the status of a command that has not ended.
func (p *Platform) runWhilePolled(e *Event) {
	s := &p.scheduler
	s.polled = true
	e.polls++
	if e.polls > patientPolls && s.canRun() && isBrief(s.ready[0].work) {
		p.runNext()
	}
}

func isBrief(w work) bool {
	switch w := w.(type) {
	case *launch:
		// A kernel that can see the host's writes might wait for them.
		return w.executable.brief[w.code] && !w.touchesHost()
	case *transfer:
		return w.operands[0].layout.size() <= briefTransfer
	case *freeCommand:
		return false // it may call the host
	}
	return true
}
