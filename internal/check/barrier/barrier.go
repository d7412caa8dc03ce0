// Package barrier finds barriers and sub-group functions that only some of the work-items reach.
// It has no pass: the engines notice when a group cannot go on, and each sub-group function counts its callers.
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
	Name:     "barrier",
	Phase:    check.KeepRecords,
	Enabled:  check.WhenChosen(options.Sync),
	Adopts:   []*ir.Topic{builtins.SubGroupTopic.Topic},
	Diverged: diverged,
	Rules: []check.Rule{
		{Topic: divergenceTopic.Topic, Classify: classifyDivergence, Explain: explainDivergence},
		{
			Topic:    builtins.SubGroupTopic.Topic,
			Classify: check.AsError(finding.BarrierDivergence),
			Explain:  explainSubGroup,
		},
	},
}

// divergenceTopic is that of the events that the host makes for a group. Their Detail is a *divergence.
var divergenceTopic = ir.NewTopic[struct{}]("divergence")

// IsDivergence reports whether a tally is about work-items of a group that did not all reach one barrier.
// The log has such tallies even if the check is not enabled, as they explain other findings.
func IsDivergence(t *check.Tally) bool { return t.First.Topic == divergenceTopic.Topic }

// A divergence says where a group's work-items stood when they could not go on together.
type divergence struct {
	waiting []check.ItemsAt // by barrier, the one at fault first
	ended   check.ItemsAt   // those that had left the kernel
}

// lastGroup is the group whose divergence a thread has reported last.
type lastGroup struct {
	valid  bool
	number uint64
}

// nesting says, for each barrier of a kernel, how many branches decide whether it is reached.
type nesting struct {
	once   sync.Once
	depths map[*ir.Pos]int
}

var (
	lastGroupKey = check.NewKey[lastGroup]()
	nestingKey   = check.NewKey[nesting]()
)

func diverged(log *check.Log, group uint64, barriers []*ir.Value) {
	d := sortByBarrier(log.Info, group, barriers)
	if len(d.waiting) == 1 && d.ended.Count == 0 {
		return // the only ones missing lie outside the grid
	}
	last, this := lastGroupKey.In(&log.Store), lastGroup{valid: true, number: group}
	if *last == this {
		return // the later barriers of a group fail for the same reason as its first
	}
	*last = this

	// Where some skip a barrier and go on to the next, the one that fewer paths lead to is at fault.
	depths := barrierDepths(log.Info.Inserted)
	slices.SortStableFunc(d.waiting, func(a, b check.ItemsAt) int { return depths[b.Pos] - depths[a.Pos] })
	atFault := d.waiting[0]
	notice := ir.Notice{Topic: divergenceTopic.Topic}
	log.Report(check.Event{Notice: notice, Pos: atFault.Pos, Item: atFault.Lowest, Detail: d})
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
	d := t.First.Detail.(*divergence)
	f.Message = "only some work-items of the group reach this barrier"
	f.Detail = fmt.Sprintf("%d of %d arrived", d.waiting[0].Count, info.GroupSize(t.First.Item.Group))
	for _, other := range d.waiting[1:] {
		f.Detail += fmt.Sprintf("; %d at another barrier", other.Count)
		text := "another barrier holds " + finding.Plural(other.Count, "work-item")
		f.Related = append(f.Related, info.Related("other-barrier", text, other.Pos, other.Lowest))
	}
	f.Hint = "all work-items of a group must reach the same barrier; " +
		"move it out of the branch or loop that divides them"
	if d.ended.Count > 0 {
		first := finding.Tuple(info.WorkItem(d.ended.Lowest).Local)
		f.Detail += fmt.Sprintf("; %d left the kernel without it, the first with local id %v", d.ended.Count, first)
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
	f.Detail = fmt.Sprintf("%d of %d arrived", bits.OnesCount64(args.Callers), args.Size)
	f.Hint = "all work-items of a sub-group must make the call; move it out of the branch or loop that divides them"
}
