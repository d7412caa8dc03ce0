package check

import (
	"fmt"
	"slices"

	"clinic/internal/engine"
	"clinic/internal/finding"
	"clinic/internal/ir"
)

const divergenceTopic = "divergence"

// A divergence says where a group's work-items stood when they could not go on together.
type divergence struct {
	parties []party // by their lowest work-items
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
		if !l.Scene.exists(item) {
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
	l.record(event{Notice: ir.Notice{Topic: divergenceTopic}, pos: d.parties[0].pos, item: d.parties[0].lowest, divergence: d})
}

func explainDivergence(s *Scene, t *tally, f *finding.Finding) {
	d := t.first.divergence
	f.Message = "only some work-items of the group reach this barrier"
	f.Detail = fmt.Sprintf("%d of %d arrived", d.parties[0].count, s.groupSize(t.first.item.Group))
	for _, p := range d.parties[1:] {
		f.Detail += fmt.Sprintf("; %d at another barrier", p.count)
		f.Related = append(f.Related, finding.Related{
			Role: "other-barrier", Text: "another barrier holds " + count(p.count, "work-item"), Stack: stack(p.pos), Item: s.workItem(p.lowest),
		})
	}
	f.Hint = "all work-items of a group must reach the same barrier; move it out of the branch or loop that divides them"
	if d.ended.count > 0 {
		f.Detail += fmt.Sprintf("; %d left the kernel without it, the first with local id %v", d.ended.count, coordinates(s.workItem(d.ended.lowest).Local))
		f.Hint = "all work-items of a group must reach each barrier; let those with nothing to do skip the work but not the barrier"
	}
}

func coordinates(id []uint64) string {
	text := fmt.Sprint(id[0])
	for _, n := range id[1:] {
		text += fmt.Sprint(", ", n)
	}
	return "(" + text + ")"
}
