package oracle

import "maps"

// This file follows the section "Happens before" of docs/memory-model.md. It gives each access a clock.

// A model is the rule, as it applies to one launch.
type model struct {
	grid
	legacy   bool // the kernel is in OpenCL C 1.x
	lockstep bool // --assume-lockstep
}

// threadOf returns the work-items that count as one with a work-item.
func (m model) threadOf(item int) span {
	if m.lockstep {
		return m.within(subGroupScope, item)
	}
	return m.within(workItemScope, item)
}

// inclusive reports whether each of two work-items lies within the scope of the other's operation.
func (m model) inclusive(a int, scopeOfA scope, b int, scopeOfB scope) bool {
	return m.within(scopeOfA, a).has(b) && m.within(scopeOfB, b).has(a)
}

// An instruction is a statement in one round of its loop.
type instruction struct {
	*statement
	round int
}

// An event is an instruction as one work-item runs it. A barrier is one event, of any work-item that takes part.
type event struct {
	instruction
	item                   int
	element, sourceElement int
	// An atomic operation has read one value and written another. A plain write has only the second.
	read, written int
	failed        bool                 // a compare-exchange has not written
	taken         map[instruction]bool // for each enclosing branch, whether its condition held
}

// A place is an element of an object. Each group has its own local memory.
type place struct {
	object         *object
	group, element int
}

func (g grid) placeOf(o *object, item, element int) place {
	if o.memory == local {
		return place{o, g.group(item), element}
	}
	return place{object: o, element: element}
}

// A version is a place while it holds one value. Every place has a version with the value 0 from the start.
type version struct {
	place
	value int
}

// An access is an event's part at one place.
type access struct {
	*event
	writes bool
	// The access happens before all that knows one of these epochs.
	epochs []epoch
	// before knows what happens before the access, in the relation of its memory.
	before clock
	// callers has, for a copy, what happens before each work-item's call. Before is what they have in common.
	callers map[*thread]clock
	// imageFences counts the fences and barriers for images that its thread has passed.
	imageFences int
}

// A thread is a work-item, or under --assume-lockstep a wavefront.
type thread struct {
	actor  int
	clocks map[memories]clock // what happens before its next event, in each relation

	releaseFences []releaseFence
	atomicReads   []atomicRead
	imageFences   int
	copies        map[string][]*asyncCopy // those that each event variable stands for
}

// A releaseFence is one that a thread has passed, with the thread's clocks at that time.
type releaseFence struct {
	item   int
	scope  scope
	flags  memories
	clocks map[memories]clock
	// bridges says that it works by way of an atomic object in any memory.
	bridges bool
}

// A head is a release at the start of a release sequence. It has clocks only for the memories that it is about.
type head struct {
	item   int
	scope  scope
	clocks map[memories]clock
}

// An atomicRead has read from the release sequences of some heads.
type atomicRead struct {
	memory memories // of its object
	heads  []head
}

type asyncCopy struct {
	epoch    epoch
	accesses []*access
}

// A groupInstruction names a copy.
type groupInstruction struct {
	instruction
	group int
}

// A history is what a trace has done so far.
type history struct {
	model
	actors   int
	threads  map[span]*thread
	copies   map[groupInstruction]*asyncCopy
	places   []place // in the order of their first accesses
	accesses map[place][]*access

	// sequences has each version that has been written, with the heads of the release sequences that it belongs to.
	sequences map[version][]head
	// continued has, for a place and a thread, the heads whose sequences a store of that thread would continue.
	continued map[place]map[*thread][]head
}

// follow returns the history of a trace. In the trace, each atomic read must come after the write of its value.
// A value must not be written to an atomic object twice, except by a write that leaves the value as it was.
func (m model) follow(trace []*event) *history {
	h := &history{
		model:     m,
		threads:   map[span]*thread{},
		copies:    map[groupInstruction]*asyncCopy{},
		accesses:  map[place][]*access{},
		sequences: map[version][]head{},
		continued: map[place]map[*thread][]head{},
	}
	for _, e := range trace {
		switch {
		case e.op.isAtomic():
			h.atomic(e)
		case e.op == fence:
			h.fence(e)
		case e.op.isBarrier():
			h.barrier(e)
		case e.op == startCopy:
			h.startCopy(e)
		case e.op == waitForCopies:
			h.waitForCopies(e)
		default:
			h.access(e, e.op == plainWrite)
		}
	}
	return h
}

func (h *history) newActor() int {
	h.actors++
	return h.actors - 1
}

func (h *history) thread(item int) *thread {
	items := h.threadOf(item)
	if h.threads[items] == nil {
		h.threads[items] = &thread{actor: h.newActor(), clocks: map[memories]clock{}, copies: map[string][]*asyncCopy{}}
	}
	return h.threads[items]
}

func (h *history) record(at place, a *access) {
	if h.accesses[at] == nil {
		h.places = append(h.places, at)
	}
	h.accesses[at] = append(h.accesses[at], a)
}

// access records a work-item's access. Its thread knows it from then on, which gives program order.
func (h *history) access(e *event, writes bool) *access {
	t := h.thread(e.item)
	before := t.clocks[e.object.memory]
	now := epoch{t.actor, before.time(t.actor) + 1}
	t.clocks[e.object.memory] = before.with(now)
	a := &access{event: e, writes: writes, epochs: []epoch{now}, before: before, imageFences: t.imageFences}
	h.record(h.placeOf(e.object, e.item, e.element), a)
	return a
}

func (h *history) atomic(e *event) {
	at := h.placeOf(e.object, e.item, e.element)
	_, writtenBefore := h.sequences[version{at, e.written}]
	silent := writtenBefore || e.written == 0 || e.op.isAtomicRead() && e.written == e.read
	a := h.access(e, e.op != atomicLoad) // this comes first, as the operation is checked before it acquires
	if e.op.isAtomicRead() {
		h.atomicRead(e, at)
	}
	if e.op != atomicLoad && !e.failed && !silent {
		h.atomicWrite(a, at)
	}
}

// aboutAtomic returns the memories that an atomic operation is about.
func aboutAtomic(o order, objectMemory memories) memories {
	if o == seqCst {
		return localAndGlobal
	}
	return objectMemory
}

// bridges reports whether a fence works by way of an atomic object in any memory.
func (m model) bridges(flags memories) bool {
	return m.legacy || flags&localAndGlobal == localAndGlobal
}

// aboutFence returns the memories that a fence is about, by way of an atomic object in one memory.
func aboutFence(flags memories, bridges bool, objectMemory memories) memories {
	if bridges {
		return flags & localAndGlobal
	}
	return flags & objectMemory
}

func (h *history) atomicRead(e *event, at place) {
	t := h.thread(e.item)
	heads := h.sequences[version{at, e.read}]
	t.atomicReads = append(t.atomicReads, atomicRead{e.object.memory, heads})
	o := e.order
	if e.failed {
		o = e.failure
	}
	switch {
	case h.legacy:
		h.acquire(e.item, deviceScope, localAndGlobal, heads)
	case o.acquires():
		h.acquire(e.item, e.scope, aboutAtomic(o, e.object.memory), heads)
	}
}

// acquire synchronises an acquire with some releases, as far as their scopes and their memories allow.
func (h *history) acquire(item int, s scope, about memories, heads []head) {
	t := h.thread(item)
	for _, released := range heads {
		if !h.inclusive(item, s, released.item, released.scope) {
			continue
		}
		for memory, known := range released.clocks {
			if about&memory != 0 {
				t.clocks[memory] = t.clocks[memory].join(known)
			}
		}
	}
}

func (h *history) atomicWrite(a *access, at place) {
	t := h.thread(a.item)
	own := h.headsAt(a)
	inherited := h.sequences[version{at, a.read}]
	if a.op == atomicStore {
		inherited = h.continued[at][t]
		h.continued[at] = map[*thread][]head{t: inherited} // the store ends the sequences of all other threads
	}
	if h.continued[at] == nil {
		h.continued[at] = map[*thread][]head{}
	}
	h.continued[at][t] = append(h.continued[at][t], own...)
	h.sequences[version{at, a.written}] = append(own, inherited...)
}

// headsAt returns the releases whose sequences start at an atomic write: the earlier fences, and the write itself.
func (h *history) headsAt(write *access) (heads []head) {
	t := h.thread(write.item)
	memory := write.object.memory
	// A fence releases the write too, but not what lies between the two. So the write needs an actor of its own.
	itself := epoch{h.newActor(), 1}
	write.epochs = append(write.epochs, itself)
	for _, f := range t.releaseFences {
		clocks := only(aboutFence(f.flags, f.bridges, memory), f.clocks)
		if known, isAbout := clocks[memory]; isAbout {
			clocks[memory] = known.with(itself)
		}
		heads = append(heads, head{f.item, f.scope, clocks})
	}
	if write.order.releases() {
		heads = append(heads, head{write.item, write.scope, only(aboutAtomic(write.order, memory), t.clocks)})
	}
	return heads
}

// only returns the clocks of some memories.
func only(about memories, clocks map[memories]clock) map[memories]clock {
	chosen := map[memories]clock{}
	for _, memory := range eachMemory {
		if about&memory != 0 {
			chosen[memory] = clocks[memory]
		}
	}
	return chosen
}

func (h *history) fence(e *event) {
	if e.order.acquires() {
		h.acquireFence(e.item, e.scope, e.flags)
	}
	if e.order.releases() {
		h.releaseFence(e.item, e.scope, e.flags)
	}
	if e.flags&images != 0 {
		h.thread(e.item).imageFences++
	}
}

func (h *history) acquireFence(item int, s scope, flags memories) {
	for _, read := range h.thread(item).atomicReads {
		h.acquire(item, s, aboutFence(flags, h.bridges(flags), read.memory), read.heads)
	}
}

func (h *history) releaseFence(item int, s scope, flags memories) {
	if h.legacy {
		s = deviceScope
	}
	t := h.thread(item)
	t.releaseFences = append(t.releaseFences, releaseFence{item, s, flags, maps.Clone(t.clocks), h.bridges(flags)})
}

func (h *history) barrier(e *event) {
	members := h.within(e.participants(), e.item)
	hasFences := !h.legacy && e.scope > e.participants()
	all := map[memories]clock{}
	for item := members.first; item < members.end; item++ {
		if hasFences {
			h.acquireFence(item, e.scope, e.flags)
		}
		for memory, known := range only(e.flags, h.thread(item).clocks) {
			all[memory] = all[memory].join(known)
		}
	}
	for item := members.first; item < members.end; item++ {
		t := h.thread(item)
		maps.Copy(t.clocks, all)
		if hasFences {
			h.releaseFence(item, e.scope, e.flags)
		}
		if h.legacy && e.participants() == groupScope { // the barrier is meant to publish for its whole group
			t.releaseFences = append(t.releaseFences, releaseFence{item, deviceScope, e.flags & global, maps.Clone(t.clocks), false})
		}
		if e.flags&images != 0 {
			t.imageFences++
		}
	}
}

// startCopy handles one work-item's call. What happens before the calls of all work-items happens before the copy.
func (h *history) startCopy(e *event) {
	t := h.thread(e.item)
	name := groupInstruction{e.instruction, h.group(e.item)}
	if h.copies[name] == nil {
		h.copies[name] = h.newCopy(e)
	}
	c := h.copies[name]
	for _, a := range c.accesses {
		memory := e.source.memory
		if a.writes {
			memory = e.object.memory
		}
		a.before = a.before.meet(t.clocks[memory])
		a.callers[t] = t.clocks[memory]
	}
	if !e.sharesEvent {
		t.copies[e.event] = nil
	}
	t.copies[e.event] = append(t.copies[e.event], c)
}

func (h *history) newCopy(e *event) *asyncCopy {
	c := &asyncCopy{epoch: epoch{h.newActor(), 1}}
	add := func(o *object, element int, writes bool) {
		a := &access{event: e, writes: writes, epochs: []epoch{c.epoch}, before: h.thread(e.item).clocks[o.memory]}
		a.callers = map[*thread]clock{}
		c.accesses = append(c.accesses, a)
		h.record(h.placeOf(o, e.item, element), a)
	}
	for i := range e.count {
		add(e.source, e.sourceElement+i, false)
		add(e.object, e.element+i, true)
	}
	return c
}

func (h *history) waitForCopies(e *event) {
	t := h.thread(e.item)
	for _, c := range t.copies[e.event] {
		t.clocks[local] = t.clocks[local].with(c.epoch)
		t.clocks[global] = t.clocks[global].with(c.epoch)
	}
}
