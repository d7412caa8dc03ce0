// Package barrier finds barriers and sub-group functions that the work-items do not all reach, or not alike.
//
// The engines notice when a group cannot go on, and each sub-group function compares its callers itself. The pass adds
// what remains: a test that the work-items which meet at one barrier agree on its arguments, and on the rounds of the
// loops around it (agreement.go).
package barrier

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is a part of the check that --checks calls sync.
var Check = &check.Check{
	Name:      "barrier",
	Phase:     check.KeepRecords,
	Enabled:   check.WhenChosen(options.Sync),
	Insert:    insert,
	Adopts:    []*ir.Topic{builtins.SubGroupTopic.Topic, builtins.SubGroupArgumentTopic.Topic},
	Diverged:  diverged,
	Listeners: []check.Listener{{Topic: disagreementTopic.Topic, Listen: disagreed}},
	Rules: []check.Rule{
		{Topic: divergenceTopic.Topic, Classify: classifyDivergence, Explain: explainDivergence},
		{
			Topic:    builtins.SubGroupTopic.Topic,
			Classify: check.AsError(finding.BarrierDivergence),
			Explain:  explainSubGroup,
		},
		{
			Topic:    builtins.SubGroupArgumentTopic.Topic,
			Classify: check.AsError(finding.BarrierDivergence),
			Explain:  explainSubGroupArgument,
		},
	},
}

// divergenceTopic is that of the events that the host makes for a group.
// Their Detail is a *divergence or a disagreement.
var divergenceTopic = ir.NewTopic[struct{}]("divergence")

// IsDivergence reports whether a tally is about work-items of a group that did not all reach one barrier alike.
// The log has such tallies even if the check is not enabled, as they explain other findings.
func IsDivergence(t *check.Tally) bool { return t.First.Topic == divergenceTopic.Topic }

// A divergence says where a group's work-items stood when they could not go on together.
type divergence struct {
	waiting []check.ItemsAt // by barrier, the one at fault first
	ended   check.ItemsAt   // those that had left the kernel
}

// A groupSet has a bit for each group that a thread has reported, in words of 64.
type groupSet map[uint64]uint64

// nesting says, for each barrier of a kernel, how many branches decide whether it is reached.
type nesting struct {
	once   sync.Once
	depths map[*ir.Pos]int
}

var (
	reportedKey = check.NewKey[groupSet]()
	nestingKey  = check.NewKey[nesting]()
)

func diverged(log *check.Log, group uint64, barriers []*ir.Value) {
	d := sortByBarrier(log.Info, group, barriers)
	if len(d.waiting) == 1 && d.ended.Count == 0 {
		return // the only ones missing lie outside the grid
	}
	if !isFirstFault(log, group) {
		return
	}

	// Where some skip a barrier and go on to the next, the one that fewer paths lead to is at fault.
	depths := barrierDepths(log.Info.Inserted)
	slices.SortStableFunc(d.waiting, func(a, b check.ItemsAt) int { return depths[b.Pos] - depths[a.Pos] })
	atFault := d.waiting[0]
	notice := ir.Notice{Topic: divergenceTopic.Topic}
	log.Report(check.Event{Notice: notice, Pos: atFault.Pos, Item: atFault.Lowest, Detail: d})
}

func disagreed(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	if isFirstFault(log, item.Group) {
		notice := ir.Notice{Topic: divergenceTopic.Topic}
		log.Report(check.Event{Notice: notice, Pos: notify.Pos, Item: item, Detail: *disagreementTopic.Args(words)})
	}
}

// isFirstFault notes that a barrier of a group has failed, and reports whether none has before. The later ones fail for
// the same reason as the first.
func isFirstFault(log *check.Log, group uint64) bool {
	reported := reportedKey.In(&log.Store)
	if *reported == nil {
		*reported = groupSet{}
	}
	word, bit := group/64, uint64(1)<<(group%64)
	isFirst := (*reported)[word]&bit == 0
	(*reported)[word] |= bit
	return isFirst
}

// sortByBarrier counts the work-items of a group at each barrier. It has the arguments of engine.Host.Diverged.
func sortByBarrier(info *check.LaunchInfo, group uint64, barriers []*ir.Value) *divergence {
	d := &divergence{}
	var seen []*ir.Value
	for local, barrier := range barriers {
		item := engine.Item{Group: group, Local: uint64(local)}
		switch {
		case !info.Exists(item):
		case barrier == nil:
			d.ended.Add(item)
		default:
			if !slices.Contains(seen, barrier) {
				seen = append(seen, barrier)
				d.waiting = append(d.waiting, check.ItemsAt{Pos: barrier.Pos})
			}
			d.waiting[slices.Index(seen, barrier)].Add(item)
		}
	}
	return d
}

func barrierDepths(inserted *check.Inserted) map[*ir.Pos]int {
	n := nestingKey.In(&inserted.Store)
	n.once.Do(func() {
		n.depths = map[*ir.Pos]int{}
		cfg := ir.NewCFG(inserted.Source)
		for _, branch := range cfg.Order {
			for _, b := range cfg.Controlled(branch) {
				for _, v := range b.Values {
					if check.IsBarrier(v) {
						n.depths[v.Pos]++
					}
				}
			}
		}
	})
	return n.depths
}

// classifyDivergence knows that wait_group_events has a barrier inside.
func classifyDivergence(info *check.LaunchInfo, t *check.Tally) {
	t.Kind = finding.BarrierDivergence
	if info.Inserted.HasAt(t.First.Pos, builtins.WaitTopic.Matches) {
		t.Kind = finding.AsyncCopy
	}
}

func explainDivergence(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	if terms, met := t.First.Detail.(disagreement); met {
		explainDisagreement(terms, t, f)
		return
	}
	d := t.First.Detail.(*divergence)
	f.Message = "only some work-items of the group reach this barrier"
	f.Detail = fmt.Sprintf("%d of %d work-items arrived", d.waiting[0].Count, info.GroupSize(t.First.Item.Group))
	for _, other := range d.waiting[1:] {
		f.Detail += fmt.Sprintf("; %d at another barrier", other.Count)
		text := "another barrier holds " + finding.Plural(other.Count, "work-item")
		f.Related = append(f.Related, info.Related("other-barrier", text, other.Pos, other.Lowest))
	}
	f.Hint = "all work-items of a group must reach the same barrier; " +
		"move it out of the branch or loop that divides them"
	if d.ended.Count > 0 {
		first := info.WorkItem(d.ended.Lowest).Name()
		f.Detail += fmt.Sprintf("; %d left the kernel without it, first %s", d.ended.Count, first)
		f.Hint = "all work-items of a group must reach each barrier; " +
			"let those with nothing to do skip the work but not the barrier"
	}
	if t.Kind == finding.AsyncCopy {
		f.Message = "only some work-items of the group wait for an asynchronous copy"
		f.Hint = "the whole group must call wait_group_events; move the call out of the branch"
	}
}

func explainSubGroup(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	args := builtins.SubGroupTopic.Args(t.First.Args)
	f.Message = "only some work-items of the sub-group reach this " + t.First.Text
	f.Detail = fmt.Sprintf("%d of %d work-items arrived", bits.OnesCount64(args.Callers), args.Size)
	f.Hint = "all work-items of a sub-group must make the call; move it out of the branch or loop that divides them"
}

func explainDisagreement(d disagreement, t *check.Tally, f *finding.Finding) {
	what := builtins.GroupArgument(d.What)
	if what != round {
		call := "barrier"
		if what == builtins.SourceArgument {
			call = "work_group_broadcast"
		}
		explainArgument(f, "group", call, what, d.Own, d.First)
		return
	}
	f.Message = "work-items of the group reach this barrier in different iterations of a loop"
	if t.Kind == finding.AsyncCopy {
		f.Message = "work-items of the group wait for an asynchronous copy in different iterations of a loop"
	}
	f.Detail = fmt.Sprintf("this one is in iteration %d, and the group's first in iteration %d", d.Own+1, d.First+1)
	f.Hint = "in each iteration, either all work-items of a group must make the call or none; " +
		"move it out of the branch or loop that divides them"
}

func explainSubGroupArgument(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	args := builtins.SubGroupArgumentTopic.Args(t.First.Args)
	explainArgument(f, "sub-group", t.First.Text, builtins.GroupArgument(args.Which), args.Own, args.First)
}

var argumentNames = [builtins.GroupArgumentCount]string{
	builtins.FlagsArgument:    "flags",
	builtins.ScopeArgument:    "scopes",
	builtins.SourceArgument:   "local ids",
	builtins.DistanceArgument: "distances",
}

// explainArgument words a finding about an argument that differs within a team, which is a group or a sub-group.
func explainArgument(f *finding.Finding, team, call string, which builtins.GroupArgument, own, first uint64) {
	f.Message = fmt.Sprintf("work-items of the %s give this %s different %s", team, call, argumentNames[which])
	f.Detail = fmt.Sprintf("this one gives %d, and the %s's first gives %d", own, team, first)
	f.Hint = fmt.Sprintf("all work-items of a %s must pass the same value", team)
}
