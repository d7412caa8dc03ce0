package oracle

import "slices"

// A link orders what one team has done to a memory before what another team does next.

func (e *experiment) link(from, to *team, memory memories) {
	if memory != images && e.narrowestScope(from, to) <= groupScope && e.chance(30) {
		e.barrier(from, to, memory)
	} else {
		e.signal(from, to, memory)
	}
}

// barrier links two teams of one group.
func (e *experiment) barrier(from, to *team, memory memories) {
	s := &statement{op: groupBarrier, flags: e.flagsWith(memory), scope: groupScope}
	if e.legacy {
		e.add(nil, s)
		return
	}
	var guard expr
	if e.narrowestScope(from, to) == subGroupScope && e.chance(65) {
		s.op = subGroupBarrier
		if e.chance(30) {
			guard = apply(apply(localID, "/", e.wavefrontSize), "==", from.first%e.groupSize/e.wavefrontSize)
		}
	}
	s.scope = s.participants()
	if e.chance(10) {
		s.flags |= images
	}
	if s.flags&images == 0 && e.chance(30) {
		s.scope = pick(e.generator, subGroupScope, groupScope, deviceScope, allDevicesScope)
	}
	e.steps = append(e.steps, step{guard, s})
}

// flagsWith returns flags that name a memory, and sometimes more.
func (e *experiment) flagsWith(memory memories) memories {
	return memory | pick(e.generator, 0, 0, 0, localAndGlobal)
}

// signal links two teams through an atomic object: a flag, a counter, or a flag for each pair of work-items.
func (e *experiment) signal(from, to *team, memory memories) {
	if memory == images {
		memory = global // which does not help
	}
	var sent, received expr = constant(0), constant(0)
	width, senders := 1, from.count()
	if from.count() > 1 && from.count() == to.count() && e.chance(60) {
		sent, received = e.rank(from), e.rank(to)
		width, senders = from.count(), 1
	}
	flag := e.newObject("flag", e.flagMemory(memory, from, to), width)
	send := e.access(atomicAdd, flag, sent)
	if senders == 1 {
		kind := pick(e.generator, e.storeOp(), e.storeOp(), atomicAdd, atomicMax, atomicExchange, compareExchange)
		send = e.access(kind, flag, sent)
	}
	receive := e.onlyRead(flag, received)
	isDetour := from.count() == 1 && e.rounds == 1 && !e.legacy && e.chance(35)
	if isDetour {
		send = e.access(atomicStore, flag, sent)
	} else if senders == 1 && to.count() == width && e.chance(30) {
		receive = e.access(pick(e.generator, atomicAdd, atomicExchange), flag, received)
	}
	send.scope = e.atomicScope(from, to)
	receive.scope = e.atomicScope(from, to)
	touchesFlag := from.count() == 1 && to.count() == 1 && !isDetour && e.chance(20)
	if touchesFlag && e.chance(30) {
		e.add(from, e.access(plainRead, flag, sent))
	}

	e.makeRelease(from, send, memory, to)
	e.add(from, send)
	if isDetour {
		e.detour(from, to, send)
	}
	e.add(to, receive)
	if e.chance(65) {
		to.proviso = both(to.proviso, apply(receive.result, ">=", senders))
	}
	e.makeAcquire(to, receive, memory, from)
	if touchesFlag {
		e.add(to, e.access(pick(e.generator, plainRead, plainWrite), flag, received))
	}
}

// detour adds writes to a flag that continue the release sequence of a store, or end it, or leave the value as it is.
func (e *experiment) detour(from, to *team, send *statement) {
	write := func(kind op) *statement { return e.access(kind, send.object, constant(0)) }
	between := e.between(min(from.first, to.first), max(from.first, to.first))
	other := &team{span: span{between, between + 1}}
	variant := e.IntN(7)
	switch variant {
	case 0, 1:
		e.add(from, write(atomicStore))
		return
	case 2:
		e.add(other, write(pick(e.generator, atomicAdd, atomicExchange)))
		return
	case 3: // The flag has its value from the start, so the release writes nothing new.
		early := write(atomicStore)
		early.value = send.value
		e.steps = slices.Insert(e.steps, 0, step{e.guard(&team{span: from.span}), early})
		return
	}
	look := write(atomicLoad)
	store := write(atomicStore)
	e.add(other, look)
	other.proviso = apply(look.result, "!=", 0)
	e.add(other, store)
	switch variant {
	case 4:
		store.value = look.result
	case 5: // The releasing work-item stores again, after the other has ended its sequence.
		lookAgain := write(atomicLoad)
		e.add(nil, &statement{op: groupBarrier, scope: groupScope})
		e.add(from, lookAgain)
		changed := both(apply(lookAgain.result, "!=", 0), operation{lookAgain.result, "!=", send.value})
		e.add(&team{from.span, changed}, write(atomicStore))
	}
}

// flagMemory returns a memory for an atomic object that some teams share. It is mostly that of their data.
func (e *experiment) flagMemory(data memories, teams ...*team) memories {
	if e.narrowestScope(teams...) > groupScope {
		return global
	}
	return pick(e.generator, data, data, local, global)
}

func (e *experiment) storeOp() op {
	if e.legacy {
		return atomicExchange
	}
	return atomicStore
}

// onlyRead returns an atomic operation that changes nothing: a load, a sum with 0, or a compare-exchange that fails.
func (e *experiment) onlyRead(o *object, element expr) *statement {
	kinds := []op{atomicAdd, compareExchange}
	if !e.legacy {
		kinds = append(kinds, atomicLoad, atomicLoad, atomicLoad)
	}
	s := e.access(pick(e.generator, kinds...), o, element)
	switch s.op {
	case atomicAdd:
		s.value = constant(0)
	case compareExchange:
		s.expected = constant(notLogged)
	}
	return s
}

// atomicScope returns a scope that takes in some teams. It is often the narrowest.
func (e *experiment) atomicScope(teams ...*team) scope {
	if e.legacy {
		return deviceScope
	}
	narrowest := e.narrowestScope(teams...)
	return pick(e.generator, narrowest, narrowest, deviceScope, scope(e.between(int(narrowest), int(allDevicesScope))))
}

// makeRelease lets a team's atomic write release a memory to another team. The caller adds the write next.
func (e *experiment) makeRelease(t *team, write *statement, memory memories, other *team) {
	e.strengthen(t, write, release, memory, other)
}

// makeAcquire lets a team's atomic read acquire a memory from another team. The caller has just added the read.
func (e *experiment) makeAcquire(t *team, read *statement, memory memories, other *team) {
	if e.legacy && e.chance(60) {
		return
	}
	e.strengthen(t, read, acquire, memory, other)
	if read.op == compareExchange {
		read.failure = strongestFailure(read.order)
	}
}

// strengthen gives an atomic operation an order, or adds a fence or a barrier that has the same effect.
func (e *experiment) strengthen(t *team, atomic *statement, needed order, memory memories, other *team) {
	crosses := atomic.object.memory != memory
	flags := e.flagsWith(memory)
	if crosses && !e.legacy {
		flags = localAndGlobal
	}
	switch form := e.IntN(10); {
	case e.legacy && form < 7:
		e.add(t, &statement{op: fence, flags: flags, order: pick(e.generator, needed, acqRel), scope: groupScope})
	case e.legacy:
		e.add(nil, &statement{op: groupBarrier, flags: flags, scope: groupScope})
	case form < 5 && (crosses || atomic.order == seqCst || e.chance(25)):
		atomic.order = seqCst
	case form < 5 && atomic.order == relaxed:
		atomic.order = needed
	case form < 5:
		atomic.order = acqRel
	case form < 9:
		o := pick(e.generator, needed, needed, acqRel, seqCst)
		e.add(t, &statement{op: fence, flags: flags, order: o, scope: e.atomicScope(t, other)})
	default:
		kind := pick(e.generator, groupBarrier, subGroupBarrier)
		e.add(nil, &statement{op: kind, flags: flags, scope: e.atomicScope(t, other)})
	}
}

// strongestFailure returns the strongest order that a compare-exchange may have for failure.
func strongestFailure(success order) order {
	switch {
	case success == seqCst:
		return seqCst
	case success.acquires():
		return acquire
	}
	return relaxed
}
