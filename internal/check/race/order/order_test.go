package order

import (
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Package oracle tests the answers. These tests are about the memory that they take.

// A launch has groups of one work-item, which make atomic operations with the order acq_rel.
type launch struct {
	graph  Graph
	thread *Thread
	items  []WorkItem
}

func newLaunch(groups uint64) *launch {
	l := &launch{}
	l.thread = l.graph.NewThread(&engine.Grid{Global: [3]uint64{groups, 1, 1}, Local: [3]uint64{1, 1, 1}}, 32)
	for group := range groups {
		l.items = append(l.items, WorkItem{Item: engine.Item{Group: group}, State: &ItemState{}})
	}
	return l
}

// access returns an access that a work-item makes now.
func (l *launch) access(item int) *Access {
	w := &l.items[item]
	w.Bounds.Item = w.Now + 1
	return &Access{Item: w.Item, Time: w.Now, Site: 1}
}

func (l *launch) operate(item int, at *Location, changes bool) {
	op := Operation{Protocol: &Protocol{}, Order: ir.AcquireRelease, Reads: true, Changed: changes}
	at.Begin(&op)
	if l.thread.Follow(&op, &l.items[item]).Ticks {
		l.items[item].Now++
	}
}

func (l *launch) isKnown(a *Access, item int) bool {
	_, ordered := l.thread.Precedes(a, &l.items[item], Exhaustive)
	return ordered
}

func (l *launch) nodesMade() int { return max(int(l.thread.newNodes.next)-blockLength, 0) }

func TestEachTicketTakesOneNode(t *testing.T) {
	const items = 10_000
	l := newLaunch(items)
	var counter Location
	var accesses []*Access
	for item := range items {
		accesses = append(accesses, l.access(item))
		l.operate(item, &counter, true)
	}
	if got := l.nodesMade(); got != items {
		t.Errorf("%d tickets take %d nodes", items, got)
	}
	if !l.isKnown(accesses[0], items-1) || l.isKnown(accesses[items-1], items-2) {
		t.Error("a ticket does not order exactly the earlier accesses")
	}
}

func TestSpinningTakesNoMemory(t *testing.T) {
	l := newLaunch(4)
	var flags [3]Location
	var tries Location
	for item := range flags {
		l.access(item)
		l.operate(item, &flags[item], true)
	}
	l.access(3)
	spin := func(rounds int) {
		for range rounds {
			for i := range flags {
				l.operate(3, &flags[i], false)
			}
			l.operate(3, &tries, true)
		}
	}
	spin(3)
	before := l.nodesMade()
	spin(10_000)
	if after := l.nodesMade(); after != before {
		t.Errorf("the graph grows from %d nodes to %d", before, after)
	}
}
