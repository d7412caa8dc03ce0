package cl

import "time"

// callbacks holds those of the host's callbacks that are due. The ones that a call causes
// run on its thread, as it returns. The ones that a command causes run in order on a goroutine
// of their own, so that one which waits for the host, or for a command, stops no command.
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
			p.survive("calling the host back", callback)
		}
		p.mu.Lock()
	}
	c.running = false
	p.changed.Broadcast()
}

// callbackPatience bounds how long a wait for commands also waits for their callbacks. Many
// programs count on those having run, as on most drivers; but one may need a lock that the waiter holds.
const callbackPatience = 50 * time.Millisecond

func (p *Platform) awaitCallbacks() {
	if p.sendCallbacks(); p.callbacks.running {
		p.waitAtMost(callbackPatience, func() bool { return !p.callbacks.running })
	}
}
