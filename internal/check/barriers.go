package check

import (
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

var divergenceTopic = ir.NewVariadicTopic[struct{}]("divergence").Topic

// A divergence says where a group's work-items stood when they could not go on together.
type divergence struct {
	parties []party // the one at fault first
	ended   party
}

// A party is the work-items of a group or a launch that stand at one place.
type party struct {
	pos    *ir.Pos
	lowest engine.Item
	count  uint64
}

func (p *party) join(item engine.Item) {
	if p.count++; p.count == 1 || item.Compare(p.lowest) < 0 {
		p.lowest = item
	}
}

// Diverged implements engine.Host.
func (l *Log) Diverged(group uint64, barriers []*ir.Value) {
	d := &divergence{}
	var seen []*ir.Value
	for local, barrier := range barriers {
		p, item := &d.ended, engine.Item{Group: group, Local: uint64(local)}
		if !l.Info.exists(item) {
			continue
		}
		if barrier != nil {
			if !slices.Contains(seen, barrier) {
				seen, d.parties = append(seen, barrier), append(d.parties, party{pos: barrier.Pos})
			}
			p = &d.parties[slices.Index(seen, barrier)]
		}
		p.join(item)
	}
	// The later barriers of a group fail for the same reason as its first.
	if len(d.parties) == 1 && d.ended.count == 0 || l.diverged && l.divergedGroup == group {
		return
	}
	l.diverged, l.divergedGroup = true, group
	// Where some skip a barrier and go on to the next, the one that fewer paths lead to is at fault.
	depths := l.Info.Inserted.barrierDepths()
	slices.SortStableFunc(d.parties, func(a, b party) int { return depths[b.pos] - depths[a.pos] })
	l.record(event{Notice: ir.Notice{Topic: divergenceTopic}, pos: d.parties[0].pos, item: d.parties[0].lowest, divergence: d})
}

// countBranches returns, for each barrier, how many branches decide whether it is reached.
func countBranches(f *ir.Function) map[*ir.Pos]int {
	cfg, depths := ir.NewCFG(f), map[*ir.Pos]int{}
	for _, branch := range cfg.Order {
		for _, b := range cfg.Controlled(branch) {
			for _, v := range b.Values {
				if isBarrier(v) {
					depths[v.Pos]++
				}
			}
		}
	}
	return depths
}

func classifyDivergence(s *LaunchInfo, t *tally) {
	if t.kind = finding.BarrierDivergence; s.Inserted.has(t.first.pos, notifies(builtins.WaitTopic.Topic)) {
		t.kind = finding.AsyncCopy
	}
}

func explainSubGroup(_ *LaunchInfo, t *tally, f *finding.Finding) {
	f.Message = "only some work-items of the sub-group reach this " + t.first.Text
	f.Detail = fmt.Sprintf("%d of %d arrived", bits.OnesCount64(t.first.args[0]), t.first.args[1])
	f.Hint = "all work-items of a sub-group must make the call; move it out of the branch or loop that divides them"
}

func explainDivergence(s *LaunchInfo, t *tally, f *finding.Finding) {
	d := t.first.divergence
	f.Message = "only some work-items of the group reach this barrier"
	f.Detail = fmt.Sprintf("%d of %d arrived", d.parties[0].count, s.groupSize(t.first.item.Group))
	for _, p := range d.parties[1:] {
		f.Detail += fmt.Sprintf("; %d at another barrier", p.count)
		f.Related = append(f.Related, finding.Related{
			Role: "other-barrier", Text: "another barrier holds " + finding.Plural(p.count, "work-item"), Stack: Stack(p.pos), Item: s.workItem(p.lowest),
		})
	}
	f.Hint = "all work-items of a group must reach the same barrier; move it out of the branch or loop that divides them"
	if d.ended.count > 0 {
		f.Detail += fmt.Sprintf("; %d left the kernel without it, the first with local id %v", d.ended.count, finding.Tuple(s.workItem(d.ended.lowest).Local))
		f.Hint = "all work-items of a group must reach each barrier; let those with nothing to do skip the work but not the barrier"
	}
	if t.kind == finding.AsyncCopy {
		f.Message = "only some work-items of the group wait for an asynchronous copy"
		f.Hint = "the whole group must call wait_group_events; move the call out of the branch"
	}
}
