package check

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

var (
	endTopic   = ir.NewVariadicTopic[struct{}]("end").Topic // a work-item of a kernel that copies asynchronously has ended
	asyncTopic = ir.NewVariadicTopic[struct{}]("async").Topic
)

// insertSync completes the notices that the built-in functions give, or removes them if nobody listens.
func insertSync(f *ir.Function, wanted bool) {
	copies := false
	for v := range f.Values {
		copying := notifies(builtins.CopyTopic.Topic)(v) || notifies(builtins.WaitTopic.Topic)(v)
		if copies = copies || copying; !wanted && (copying || notifies(builtins.SubGroupTopic.Topic)(v)) {
			v.Args[0] = f.Bool(false)
		}
	}
	if !copies || !wanted {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Return {
			notify(b, f.Bool(true), ir.Notice{Topic: endTopic})
		}
		return v
	})
}

// groupCopies is the asynchronous copies of a group that is running.
type groupCopies struct {
	copies  []asyncCopy
	made    []int // how many each work-item has made
	ended   uint64
	settled int // how many at the start have been awaited
}

// An asyncCopy is one copy, as the first work-item to make it did.
type asyncCopy struct {
	event
	callers         uint64
	awaited, faulty bool
}

// The arguments of builtins.CopyTopic.Topic.
var copyArguments = []string{"destination", "source", "number of elements", "stride", "event"}

const returnedEvent = 5

// An asyncFault says what is wrong with a copy.
type asyncFault struct {
	message, detail, hint string
	other                 *event
}

func (l *Log) followCopies(e event) {
	g := l.copies[e.item.Group]
	if g == nil {
		if l.copies == nil {
			l.copies = map[uint64]*groupCopies{}
		}
		g = &groupCopies{made: make([]int, l.Info.Grid.GroupSize())}
		l.copies[e.item.Group] = g
	}
	made := &g.made[e.item.Local]
	switch e.Topic {
	case builtins.CopyTopic.Topic:
		if *made++; *made > len(g.copies) {
			e.args = slices.Clone(e.args)
			g.copies = append(g.copies, asyncCopy{event: e})
		}
		l.joinCopy(&g.copies[*made-1], &e)
	case builtins.WaitTopic.Topic:
		for i := *made - 1; i >= g.settled; i-- {
			g.copies[i].awaited = g.copies[i].awaited || g.copies[i].args[returnedEvent] == e.args[0]
		}
		for g.settled < len(g.copies) && g.copies[g.settled].awaited {
			g.settled++
		}
	default:
		if g.ended++; g.ended == uint64(len(g.made)) {
			l.judgeCopies(g)
			delete(l.copies, e.item.Group)
		}
	}
}

func (l *Log) joinCopy(c *asyncCopy, e *event) {
	if c.callers++; c.faulty {
		return
	}
	report := func(message, detail string) {
		l.reportCopy(c, &asyncFault{
			message: message, detail: detail, other: &event{pos: e.pos, item: e.item},
			hint: "the whole group makes one copy: give every work-item the same arguments",
		})
	}
	if comparePlaces(c.pos, e.pos) != 0 {
		report("work-items of one group make different asynchronous copies", "some skipped this one")
		return
	}
	for i, name := range copyArguments {
		if c.args[i] != e.args[i] {
			report("work-items of one group give an asynchronous copy different arguments", "they differ in the "+name)
			return
		}
	}
}

func (l *Log) judgeCopies(g *groupCopies) {
	if slices.ContainsFunc(g.copies, func(c asyncCopy) bool { return c.faulty }) {
		return // the later copies may be out of step
	}
	for i := range g.copies {
		switch c := &g.copies[i]; {
		case c.callers < l.Info.groupSize(c.item.Group):
			l.reportCopy(c, &asyncFault{
				message: "only some work-items of the group make this asynchronous copy",
				detail:  fmt.Sprintf("%d of %d did", c.callers, l.Info.groupSize(c.item.Group)),
				hint:    "the whole group makes one copy: move the call out of the branch",
			})
		case !c.awaited:
			l.reportCopy(c, &asyncFault{
				message: "the kernel ends without waiting for this asynchronous copy",
				hint:    "pass the event that it returns to wait_group_events",
			})
		}
	}
}

func (l *Log) reportCopy(c *asyncCopy, fault *asyncFault) {
	c.faulty = true
	l.record(event{Notice: ir.Notice{Topic: asyncTopic}, pos: c.pos, item: c.item, async: fault})
}

func explainAsync(s *LaunchInfo, t *tally, f *finding.Finding) {
	fault := t.first.async
	f.Message, f.Detail, f.Hint = fault.message, fault.detail, fault.hint
	if fault.other != nil {
		f.Related = append(f.Related, finding.Related{
			Role: "other-copy", Text: "a different call is", Stack: Stack(fault.other.pos), Item: s.workItem(fault.other.item),
		})
	}
}
