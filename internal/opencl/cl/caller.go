package cl

import (
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A Caller says who has made the call that holds the lock. It is valid until that call first lets go of the lock.
type Caller struct {
	At     finding.HostCall
	Thread Thread
	Stack  memory.Range // the part of the thread's stack that the host is using, if that is known
	// InCallback says that the thread is running a callback for an event, or for the end of a memory object.
	InCallback bool
}

// SetCaller is the first step of each call.
func (p *Platform) SetCaller(caller Caller) {
	p.Caller = caller
	if !caller.InCallback {
		p.judgeSleepers()
	}
}

// A Thread is the number of one of the host's threads. No number is used twice.
type Thread uint32

// warning returns a finding about a use of the API that the platform accepts, but that may fail on another.
func warning(message, hint string, places ...finding.Related) finding.Finding {
	return finding.Finding{
		Kind: finding.APIMisuse, Severity: finding.Warning, Message: message, Hint: hint, Related: places,
	}
}

// noteBlockingCall reports the current call, which waits for commands, if a callback has made it.
func (p *Platform) noteBlockingCall() {
	if p.Caller.InCallback {
		p.report(finding.Finding{
			Kind: finding.APIMisuse, Severity: finding.Error,
			Message: functionOf(p.Caller.At) + " blocks in a callback, which is undefined, and hangs on some drivers",
			Hint: "enqueue without blocking, call clFlush, and go on in a callback of that command; " +
				"or hand the work to a thread of the host's",
		}, p.Caller.At)
	}
}

// noteExpensiveCall reports the current call, which builds a program or creates a context or a queue, if a callback has
// made it.
func (p *Platform) noteExpensiveCall() {
	if p.Caller.InCallback {
		p.report(warning(functionOf(p.Caller.At)+" is called in a callback, where its behaviour is undefined",
			"make the call beforehand, or hand the work to a thread of the host's"), p.Caller.At)
	}
}
