package async

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A group is what the host knows of the copies and waits of a work-group that is running.
type group struct {
	number uint64
	// items has the work-items that give notices, by linear local id. Those beyond the range only announce their end.
	items   []progress
	callers uint64 // how many of them must make each call
	ended   int

	copies []groupCopy // in order, but without those that all have made and someone has waited for
	made   uint64      // how many copies there have been
	wait   groupWait   // the latest

	faultyCopy bool // a copy has been reported, so the later calls may be out of step
	// badEvent is the first fault with an event. It is held back until the group ends, as a faulty copy may explain it.
	badEvent *check.Event
}

// A progress says how far one work-item has come.
type progress struct {
	copies, waits uint64   // how many it has made
	events        []uint64 // those that it has given to its current wait
}

// A call is a place, and a work-item that has called a function there.
type call struct {
	pos  *ir.Pos
	item engine.Item
}

// A groupCopy is one copy, with the call of the first work-item that made it.
type groupCopy struct {
	call
	number uint64 // counted from 1; a copy that is given no event returns this
	args   builtins.CopyArgs
	rounds []uint64

	callers         uint64
	awaited, faulty bool
}

// A groupWait is one wait, with the call of the first work-item that made it.
type groupWait struct {
	call
	number uint64 // counted from 1
	events []uint64
}

// groups has a thread's running groups, and the memory of those that have ended.
type groups struct{ running, spare []*group }

var groupsKey = check.NewKey[groups]()

func groupOf(log *check.Log, item engine.Item) *group {
	all := groupsKey.In(&log.Store)
	for _, g := range slices.Backward(all.running) {
		if g.number == item.Group {
			return g
		}
	}
	g := new(group)
	if last := len(all.spare) - 1; last >= 0 {
		g = all.spare[last]
		all.spare = all.spare[:last]
	}
	items, callers := uint64(1), uint64(1)
	if !*firstSpeaksKey.In(&log.Info.Inserted.Store) {
		items, callers = log.Info.Grid.GroupSize(), log.Info.GroupSize(item.Group)
	}
	*g = group{
		number:  item.Group,
		items:   append(g.items[:0], make([]progress, items)...),
		callers: callers,
		copies:  g.copies[:0],
	}
	all.running = append(all.running, g)
	return g
}

// latestCopy returns the last copy that a work-item has made.
func (g *group) latestCopy(item engine.Item) *groupCopy {
	byNumber := func(c groupCopy, number uint64) int { return cmp.Compare(c.number, number) }
	i, _ := slices.BinarySearchFunc(g.copies, g.items[item.Local].copies, byNumber)
	return &g.copies[i]
}

func onCopy(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	args, own := builtins.CopyTopic.Args(words), call{notify.Pos, item}
	g := groupOf(log, item)
	g.checkEvent(own, args.PassedEvent)
	g.items[item.Local].copies++
	if g.items[item.Local].copies > g.made {
		g.made++
		g.copies = append(g.copies, groupCopy{call: own, number: g.made, args: *args, callers: 1})
		return
	}
	c := g.latestCopy(item)
	c.callers++
	switch argument := firstDifference(&c.args, args); {
	case check.ComparePlaces(c.pos, notify.Pos) != 0:
		g.reportDifference(log, c, own, "make different asynchronous copies", "some skipped this one")
	case argument != "":
		g.reportDifference(log, c, own, "give an asynchronous copy different arguments", "they differ in the "+argument)
	}
}

// firstDifference names the first argument in which two calls differ, or is empty.
func firstDifference(a, b *builtins.CopyArgs) string {
	switch {
	case a.Destination != b.Destination:
		return "destination"
	case a.Source != b.Source:
		return "source"
	case a.Count != b.Count:
		return "number of elements"
	case a.Stride != b.Stride:
		return "stride"
	case a.PassedEvent != b.PassedEvent:
		return "event"
	}
	return ""
}

func onRounds(log *check.Log, notify *ir.Value, item engine.Item, rounds []uint64) {
	g := groupOf(log, item)
	switch c := g.latestCopy(item); {
	case c.item == item:
		c.rounds = slices.Clone(rounds)
	case !slices.Equal(c.rounds, rounds):
		const verb = "make an asynchronous copy in different iterations of a loop"
		g.reportDifference(log, c, call{notify.Pos, item}, verb, "")
	}
}

// reportDifference reports that another call is unlike the first of a copy, unless that copy has been reported.
func (g *group) reportDifference(log *check.Log, c *groupCopy, other call, verb, detail string) {
	if c.faulty {
		return
	}
	c.faulty = true
	g.faultyCopy = true
	log.Report(c.differsFrom(other, fault{
		message: "work-items of one group " + verb,
		detail:  detail,
		hint:    "the whole group makes one copy: give every work-item the same arguments",
	}))
}

// checkEvent tests that an event is 0, or one that a copy of the caller's has returned.
func (g *group) checkEvent(own call, event uint64) {
	if event > g.items[own.item.Local].copies {
		g.holdBack(own.event(fault{
			message: "this call is given an event that no asynchronous copy has returned",
			hint:    "pass only the events that the group's own copies have returned",
		}))
	}
}

func (g *group) holdBack(e check.Event) {
	if g.badEvent == nil {
		g.badEvent = &e
	}
}

func onWait(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	event := builtins.WaitTopic.Args(words).Event
	g := groupOf(log, item)
	own := &g.items[item.Local]
	g.checkEvent(call{notify.Pos, item}, event)
	if len(g.items) > 1 {
		own.events = append(own.events, event)
	}
	for i := range g.copies {
		if c := &g.copies[i]; c.number <= own.copies && c.args.ReturnedEvent == event {
			c.awaited = true
		}
	}
	g.copies = slices.DeleteFunc(g.copies, func(c groupCopy) bool { return c.awaited && c.callers == g.callers })
}

// onListed compares the events of a wait. A wait has a barrier, so the group has only one at a time, and the barrier
// check reports work-items that come to different ones.
func onListed(log *check.Log, notify *ir.Value, item engine.Item, _ []uint64) {
	g := groupOf(log, item)
	own, first := &g.items[item.Local], &g.wait
	own.waits++
	switch {
	case own.waits > first.number:
		*first = groupWait{call{notify.Pos, item}, own.waits, append(first.events[:0], own.events...)}
	case own.waits == first.number && first.pos == notify.Pos && !slices.Equal(first.events, own.events):
		problem := fault{
			message: "work-items of one group give wait_group_events different arguments",
			detail:  "they differ in the events",
			hint:    "the whole group waits as one: give every work-item the same events",
		}
		if len(first.events) != len(own.events) {
			problem.detail = "they differ in the number of events"
		}
		g.holdBack(first.differsFrom(call{notify.Pos, item}, problem))
	}
	own.events = own.events[:0]
}

func onEnd(log *check.Log, _ *ir.Value, item engine.Item, _ []uint64) {
	g := groupOf(log, item)
	g.ended++
	if g.ended < len(g.items) {
		return
	}
	all := groupsKey.In(&log.Store)
	all.running = slices.DeleteFunc(all.running, func(other *group) bool { return other == g })
	all.spare = append(all.spare, g)
	if !g.faultyCopy {
		g.reportLeftovers(log)
	}
}

// reportLeftovers reports what only shows when a group has ended.
func (g *group) reportLeftovers(log *check.Log) {
	madeByAll := true
	for _, c := range g.copies {
		switch {
		case c.callers < g.callers:
			madeByAll = false
			log.Report(c.event(fault{
				message: "only some work-items of the group make this asynchronous copy",
				detail:  fmt.Sprintf("%d of %d did", c.callers, g.callers),
				hint:    "the whole group makes one copy: move the call out of the branch",
			}))
		case !c.awaited && g.badEvent == nil:
			log.Report(c.event(fault{
				message: "the kernel ends without waiting for this asynchronous copy",
				hint:    "pass the event that it returns to wait_group_events",
			}))
		}
	}
	if madeByAll && g.badEvent != nil {
		log.Report(*g.badEvent)
	}
}

// event returns the event for a fault of the call.
func (c call) event(problem fault) check.Event {
	return check.Event{Notice: ir.Notice{Topic: faultTopic.Topic}, Pos: c.pos, Item: c.item, Detail: problem}
}

// differsFrom returns the event for a fault that lies in the difference between two calls.
func (c call) differsFrom(other call, problem fault) check.Event {
	problem.hasOtherCall = true
	e := c.event(problem)
	e.Other = check.Counterpart{Pos: other.pos, Item: other.item}
	return e
}
