package oracle

import (
	"cmp"
	"slices"
)

// Each recipe makes the steps of an experiment. With few exceptions they are free of races, provided that work-items
// with lower ids run first.

// relay passes some data along a row of teams.
func (e *experiment) relay() {
	extent := pick(e.generator, subGroupScope, groupScope, groupScope, deviceScope, deviceScope, deviceScope)
	region := e.region(extent)
	teams := make([]*team, pick(e.generator, 2, 2, 2, 3, 3, 4))
	for i := range teams {
		teams[i] = e.teamIn(region)
	}
	if e.chance(92) {
		slices.SortFunc(teams, func(a, b *team) int { return cmp.Compare(a.first, b.first) })
	}
	memory := global
	if e.narrowestScope(teams...) <= groupScope && e.chance(50) {
		memory = local
	}
	e.passAlong(teams, memory, e.link)
}

// phases has whole groups or sub-groups exchange data between barriers.
func (e *experiment) phases() {
	e.id = pick(e.generator, localID, localID, e.id)
	region := e.region(pick(e.generator, groupScope, groupScope, subGroupScope))
	teams := []*team{{span: region}, {span: region}, e.teamIn(region)}
	e.passAlong(teams[:e.between(2, 3)], pick(e.generator, local, global), e.barrier)
}

// pixels passes data through an image, to other work-items or to the writer itself.
func (e *experiment) pixels() {
	region := e.region(pick(e.generator, subGroupScope, groupScope))
	if e.chance(60) {
		link := pick(e.generator, e.barrier, e.barrier, e.barrier, e.link)
		e.passAlong([]*team{e.teamIn(region), e.teamIn(region)}, images, link)
		return
	}
	t := e.teamIn(region)
	image := e.newObject("image", images, t.count())
	e.add(t, e.access(plainWrite, image, e.rank(t)))
	if e.chance(70) {
		e.add(t, &statement{op: fence, flags: images, order: acqRel, scope: workItemScope})
	} else {
		e.barrier(t, t, images)
	}
	e.add(t, e.access(plainRead, image, e.rank(t)))
}

// lanes passes data within a wavefront with nothing but lockstep, at times between the two sides of a branch.
func (e *experiment) lanes() {
	region := e.region(pick(e.generator, subGroupScope, subGroupScope, subGroupScope, groupScope))
	memory := pick(e.generator, local, global)
	if e.chance(70) {
		e.passAlong([]*team{e.teamIn(region), e.teamIn(region)}, memory, func(_, _ *team, _ memories) {})
		return
	}
	data := e.newObject("data", memory, 1)
	chosen := e.between(region.first, region.end-1)
	e.add(&team{span: region}, &statement{
		op: branch, condition: apply(e.id, "==", chosen),
		body:      []*statement{e.access(pick(e.generator, plainWrite, plainWrite, plainRead), data, constant(0))},
		otherwise: []*statement{e.access(plainRead, data, constant(0))},
	})
}

// passAlong lets teams access one object in turn, with a link from each team to the next.
func (e *experiment) passAlong(teams []*team, memory memories, link func(from, to *team, memory memories)) {
	kinds := e.kindsOfAccess(len(teams), memory)
	oneValue := e.chance(12) && !slices.ContainsFunc(kinds, op.isAtomic)
	width := 1
	for i, t := range teams {
		if kinds[i] == plainWrite && !oneValue {
			width = max(width, t.count())
		}
	}
	data := e.newObject("data", memory, width)
	if e.rounds > 1 && e.narrowestScope(teams...) <= groupScope && e.chance(70) {
		e.reused = data
	}
	for i, t := range teams {
		if i > 0 {
			link(teams[i-1], t, memory)
		}
		if i > 0 && i < len(teams)-1 && e.chance(60) {
			continue // this team only passes the order on
		}
		s := e.access(kinds[i], data, e.element(t, width))
		if oneValue && s.op == plainWrite {
			s.value = constant(pick(e.generator, 7, 7, 7, 7, 7, 8))
		}
		e.add(t, s)
	}
	if e.reused != nil {
		e.barrier(teams[len(teams)-1], teams[0], memory)
	}
}

// kindsOfAccess returns an access for each of some teams. The first and the last conflict.
func (e *experiment) kindsOfAccess(teams int, memory memories) []op {
	pairs := [][2]op{
		{plainWrite, plainRead}, {plainWrite, plainRead}, {plainWrite, plainRead},
		{plainRead, plainWrite}, {plainRead, plainWrite}, {plainWrite, plainWrite}, {plainWrite, plainWrite},
	}
	if memory != images && e.chance(40) {
		pairs = append(pairs, [][2]op{
			{plainWrite, atomicAdd}, {atomicAdd, plainRead}, {atomicAdd, plainWrite}, {plainRead, atomicAdd},
		}...)
		if !e.legacy {
			pairs = append(pairs, [2]op{atomicLoad, plainWrite}, [2]op{plainWrite, atomicLoad})
		}
	}
	pair := pick(e.generator, pairs...)
	kinds := []op{pair[0]}
	for range teams - 2 {
		kinds = append(kinds, pick(e.generator, plainRead, plainRead, plainWrite))
	}
	return append(kinds, pair[1])
}

// element deals some elements to the work-items of a team. They get different ones if there are enough.
func (e *experiment) element(t *team, width int) expr {
	switch {
	case width == 1:
		return constant(0)
	case t.count() == 1:
		return constant(pick(e.generator, 0, 0, e.IntN(width)))
	case t.count() <= width && e.chance(55):
		return e.rank(t)
	}
	return apply(apply(e.rank(t), "+", pick(e.generator, 0, 1, e.IntN(width))), "%", width)
}

// tickets has work-items write their elements and draw tickets. Then the last reads another's element, or each reads
// that of a neighbour.
func (e *experiment) tickets() {
	region := e.region(pick(e.generator, subGroupScope, groupScope, deviceScope))
	t := pick(e.generator, &team{span: region}, &team{span: span{region.first, min(region.first+10, region.end)}})
	memory, counterMemory := e.memoriesFor(t)
	data := e.newObject("data", memory, t.count())
	draw := e.access(atomicAdd, e.newObject("counter", counterMemory, 1), constant(0))
	draw.scope = e.atomicScope(t)
	e.add(t, e.access(plainWrite, data, e.rank(t)))
	e.makeRelease(t, draw, memory, t)
	e.add(t, draw)
	e.makeAcquire(t, draw, memory, t)
	if e.chance(50) {
		t.proviso = apply(draw.result, "==", t.count()-1)
		e.add(t, e.access(plainRead, data, constant(e.IntN(t.count()))))
		return
	}
	// The next ticket's holder has not released yet, even if it is the next lane of the same instruction.
	neighbour := apply(draw.result, "+", pick(e.generator, t.count()-1, t.count()-1, 1))
	t.proviso = apply(draw.result, "!=", 0)
	e.add(t, e.access(plainRead, data, apply(neighbour, "%", t.count())))
}

// lock has work-items try once in each round to take a lock. Its value is odd while it is held.
func (e *experiment) lock() {
	t := &team{span: e.region(pick(e.generator, groupScope, deviceScope))}
	memory, lockMemory := e.memoriesFor(t)
	data := e.newObject("data", memory, 1)
	lock := e.newObject("lock", lockMemory, 1)
	look := e.onlyRead(lock, constant(0))
	take := e.access(compareExchange, lock, constant(0))
	take.expected = look.result
	take.value = apply(look.result, "+", 1)
	update := e.access(plainWrite, data, constant(0))
	free := e.access(pick(e.generator, e.storeOp(), atomicAdd), lock, constant(0))
	for _, s := range []*statement{look, take, free} {
		s.scope = e.atomicScope(t)
	}
	if e.id != localID {
		for _, s := range []*statement{look, take, update, free} {
			s.index = constant(0) // all rounds use one lock
		}
	}
	e.add(t, look)
	t.proviso = apply(apply(look.result, "%", 2), "==", 0)
	e.add(t, take)
	t.proviso = both(t.proviso, operation{take.result, "==", look.result})
	e.makeAcquire(t, take, memory, t)
	take.failure = relaxed
	e.add(t, update)
	e.makeRelease(t, free, memory, t)
	e.add(t, free)
}

// memoriesFor returns a memory for data that a team shares, and one for the atomic object that guards it.
func (e *experiment) memoriesFor(t *team) (data, atomic memories) {
	data = global
	if e.narrowestScope(t) <= groupScope {
		data = pick(e.generator, local, global)
	}
	return data, e.flagMemory(data, t)
}

// copies has each group copy between a tile and its slice of a buffer, with accesses before and after.
func (e *experiment) copies() {
	e.id = localID
	width := e.between(1, e.groupSize)
	tile := e.newObject("tile", local, width)
	buffer := e.newObject("buffer", global, width)
	to, from := tile, buffer
	if e.chance(50) {
		to, from = buffer, tile
	}
	group := &team{span: e.everyone()}
	if e.chance(60) {
		t, memory := e.touchCopied(to, from)
		pick(e.generator, e.barrier, e.barrier, e.barrier, e.signal)(t, &team{span: group.span}, memory)
	}
	first := e.copy(to, from)
	events := []string{first.event}
	switch e.IntN(6) {
	case 0: // A second copy from the same source is in flight too.
		second := e.copy(e.newObject("second", to.memory, width), from)
		to = pick(e.generator, to, second.object)
		events = append(events, second.event)
		if e.chance(50) {
			second.sharesEvent = true
			second.event = first.event
			events = events[:1]
		}
	case 1: // A second copy takes the data further.
		e.add(nil, &statement{op: waitForCopies, event: first.event})
		to, from = e.newObject("second", from.memory, width), to
		events = []string{e.copy(to, from).event}
	case 2:
		e.barrier(group, group, to.memory)
	}
	for _, event := range events {
		e.add(nil, &statement{op: waitForCopies, event: event})
	}
	if to.memory == global && e.groups > 1 && e.rounds == 1 && e.chance(50) {
		e.publishSlice(to)
	} else {
		e.touchCopied(to, from)
	}
}

func (e *experiment) copy(to, from *object) *statement {
	s := &statement{
		op: startCopy, count: e.widths[to], event: e.newName("copied"),
		object: to, index: e.index(to, constant(0)), source: from, sourceIndex: e.index(from, constant(0)),
	}
	e.add(nil, s)
	return s
}

// touchCopied adds an access that conflicts with a copy. It returns its team and its memory.
func (e *experiment) touchCopied(to, from *object) (*team, memories) {
	t := e.teamIn(span{0, e.widths[to]})
	s := e.access(plainWrite, pick(e.generator, to, from), e.rank(t))
	if e.chance(50) {
		s = e.access(plainRead, to, e.rank(t))
	}
	e.add(t, s)
	return t, s.object.memory
}

// publishSlice has a work-item of the last group read what the first group has copied.
func (e *experiment) publishSlice(buffer *object) {
	e.id = globalID
	from := e.teamIn(e.within(groupScope, 0))
	to := e.teamIn(e.within(groupScope, e.items()-1))
	e.signal(from, to, global)
	e.add(to, e.access(plainRead, buffer, constant(e.IntN(e.widths[buffer]))))
}
