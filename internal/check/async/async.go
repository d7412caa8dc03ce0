// Package async finds asynchronous copies that a group does not make as one, or does not wait for.
//
// All work-items of a group must make the same calls of async_work_group_copy, with the same arguments. So the n-th
// call of each work-item is compared with the first n-th call that any of them made. When the last work-item of the
// group has ended, each copy must have been made by all, and its event must have been passed to wait_group_events.
package async

import (
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is a part of the check that --checks calls sync.
var Check = &check.Check{
	Name:    "async",
	Phase:   check.KeepRecords,
	Enabled: check.WhenChosen(options.Sync),
	Insert:  insert,
	Adopts:  []*ir.Topic{builtins.CopyTopic.Topic, builtins.WaitTopic.Topic},
	Listeners: []check.Listener{
		{Topic: builtins.CopyTopic.Topic, Listen: onCopy},
		{Topic: builtins.WaitTopic.Topic, Listen: onWait},
		{Topic: endTopic.Topic, Listen: onEnd},
	},
	Rules: []check.Rule{{Topic: faultTopic.Topic, Classify: check.AsError(finding.AsyncCopy), Explain: explain}},
}

var (
	// endTopic announces that a work-item has ended.
	endTopic = ir.NewTopic[struct{}]("end")
	// faultTopic is that of the events that the host makes for a copy. Their Detail is a fault.
	faultTopic = ir.NewTopic[struct{}]("async")
)

// IsFaultyCopy reports whether a tally is one of this check's.
func IsFaultyCopy(t *check.Tally) bool { return t.First.Topic == faultTopic.Topic }

// insert announces the end of each work-item, if the kernel makes copies or waits for them.
func insert(f *ir.Function, _ *check.Inserted) {
	copies := false
	for v := range f.Values {
		copies = copies || builtins.CopyTopic.Matches(v) || builtins.WaitTopic.Matches(v)
	}
	if !copies {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Return {
			endTopic.Emit(b, f.Bool(true))
		}
		return v
	})
}

// A group is the asynchronous copies of a work-group that is running.
type group struct {
	copies  []groupCopy
	made    []int // how many copies each work-item has made
	ended   int   // how many work-items have ended
	settled int   // how many copies at the start have all been awaited
}

// A groupCopy is one copy, with the call of the first work-item that made it.
type groupCopy struct {
	pos  *ir.Pos
	item engine.Item
	args builtins.CopyArgs

	callers         uint64
	awaited, faulty bool
}

// A fault says what is wrong with a copy.
type fault struct {
	message, detail, hint string
	hasOtherCall          bool // the event's Other is a call that differs
}

// groupsKey names a thread's running groups, by number.
var groupsKey = check.NewKey[map[uint64]*group]()

func groupOf(log *check.Log, item engine.Item) *group {
	groups := groupsKey.In(&log.Store)
	if *groups == nil {
		*groups = map[uint64]*group{}
	}
	g := (*groups)[item.Group]
	if g == nil {
		g = &group{made: make([]int, log.Info.Grid.GroupSize())}
		(*groups)[item.Group] = g
	}
	return g
}

func onCopy(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	args := builtins.CopyTopic.Args(words)
	g := groupOf(log, item)
	n := g.made[item.Local]
	g.made[item.Local]++
	if n == len(g.copies) {
		g.copies = append(g.copies, groupCopy{pos: notify.Pos, item: item, args: *args})
	}
	c := &g.copies[n]
	c.callers++
	if c.faulty {
		return
	}
	problem := fault{
		hint:         "the whole group makes one copy: give every work-item the same arguments",
		hasOtherCall: true,
	}
	switch argument := firstDifference(&c.args, args); {
	case check.ComparePlaces(c.pos, notify.Pos) != 0:
		problem.message = "work-items of one group make different asynchronous copies"
		problem.detail = "some skipped this one"
	case argument != "":
		problem.message = "work-items of one group give an asynchronous copy different arguments"
		problem.detail = "they differ in the " + argument
	default:
		return
	}
	c.report(log, problem, check.Counterpart{Pos: notify.Pos, Item: item})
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

func onWait(log *check.Log, _ *ir.Value, item engine.Item, words []uint64) {
	event := builtins.WaitTopic.Args(words).Event
	g := groupOf(log, item)
	for i := g.settled; i < g.made[item.Local]; i++ {
		if g.copies[i].args.ReturnedEvent == event {
			g.copies[i].awaited = true
		}
	}
	for g.settled < len(g.copies) && g.copies[g.settled].awaited {
		g.settled++
	}
}

func onEnd(log *check.Log, _ *ir.Value, item engine.Item, _ []uint64) {
	g := groupOf(log, item)
	g.ended++
	if g.ended < len(g.made) {
		return
	}
	delete(*groupsKey.In(&log.Store), item.Group)
	if slices.ContainsFunc(g.copies, func(c groupCopy) bool { return c.faulty }) {
		return // the later copies may be out of step
	}
	size := log.Info.GroupSize(item.Group)
	for i := range g.copies {
		switch c := &g.copies[i]; {
		case c.callers < size:
			c.report(log, fault{
				message: "only some work-items of the group make this asynchronous copy",
				detail:  fmt.Sprintf("%d of %d did", c.callers, size),
				hint:    "the whole group makes one copy: move the call out of the branch",
			}, check.Counterpart{})
		case !c.awaited:
			c.report(log, fault{
				message: "the kernel ends without waiting for this asynchronous copy",
				hint:    "pass the event that it returns to wait_group_events",
			}, check.Counterpart{})
		}
	}
}

func (c *groupCopy) report(log *check.Log, problem fault, other check.Counterpart) {
	c.faulty = true
	notice := ir.Notice{Topic: faultTopic.Topic}
	log.Report(check.Event{Notice: notice, Pos: c.pos, Item: c.item, Detail: problem, Other: other})
}

func explain(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	problem := t.First.Detail.(fault)
	f.Message, f.Detail, f.Hint = problem.message, problem.detail, problem.hint
	if other := t.First.Other; problem.hasOtherCall {
		f.Related = append(f.Related, info.Related("other-copy", "a different call is", other.Pos, other.Item))
	}
}
