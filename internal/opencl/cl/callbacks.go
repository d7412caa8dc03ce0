package cl

import "time"

// callbacks holds those of the host's callbacks that are due. They always run without the lock.
//
// A callback that a call of the host's causes runs on the host's thread, just before that call returns. Callbacks that
// commands cause run in order on a goroutine of their own. So commands go on even while a callback waits, whether for
// the host or for another command.
type callbacks struct {
	due     []func() // caused by whoever holds the lock
	sent    []func() // waiting for the goroutine
	running bool     // the goroutine exists
}

func (c *callbacks) add(callback func()) { c.due = append(c.due, callback) }

func (c *callbacks) take() (due []func()) {
	due, c.due = c.due, nil
	return due
}

// sendCallbacks gives the callbacks that are due to their goroutine.
func (p *Platform) sendCallbacks() {
	c := &p.callbacks
	if len(c.due) > 0 {
		c.sent = append(c.sent, c.take()...)
	}
	if len(c.sent) > 0 && !c.running && !p.scheduler.paused {
		c.running = true
		go p.runCallbacks()
	}
}

func (p *Platform) runCallbacks() {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.callbacks
	for len(c.sent) > 0 && !p.scheduler.paused {
		batch := c.sent
		c.sent = nil
		p.mu.Unlock()
		for _, callback := range batch {
			p.reportPanics("calling the host back", callback)
		}
		p.mu.Lock()
	}
	c.running = false
	p.changed.Broadcast()
}

// maxCallbackWait bounds how long a wait for commands also waits for their callbacks. On most drivers those have run
// by then, and many programs count on it. But the wait must end, as a callback may need a lock that the waiter holds.
const maxCallbackWait = 50 * time.Millisecond

func (p *Platform) awaitCallbacks() {
	p.sendCallbacks()
	if p.callbacks.running {
		p.waitAtMost(maxCallbackWait, func() bool { return !p.callbacks.running })
	}
}
