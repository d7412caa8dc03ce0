package check

import (
	"math"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A bug in every work-item, or in a hot loop, gives billions of notices, and only a few of them need to be classified.
// Notices of one ir.Notify that agree in all that their rule's Classify may look at form a class, and belong to one
// tally. Once the log has classified one of them, it gives the class an engine.Cell, which counts the others. The JIT's
// code counts in the same cells, without a call to Go. The counts are exact.
//
// A finding describes the event of the lowest work-item. So a cell takes no notice from a work-item below those whose
// events have been classified.

const (
	// maxCells bounds the cells of one Notify. Further classes replace the oldest.
	maxCells = 64
	// pairedEvents is how many events of a class are classified, if they have a counterpart. The rule may blame either
	// work-item, so even a later notice can give a lower first one. A small launch thus has an exact first work-item.
	pairedEvents = 512
)

// everyOffset is the span of all numbers.
var everyOffset = engine.Span{First: math.MinInt64, Last: math.MaxInt64}

// A counter takes the notices of one Notify whose topic has a rule.
type counter struct {
	engine.Counter
	classes []class // one for each cell
	oldest  int     // the cell to replace next

	log       *Log
	notify    *ir.Value
	groupSize uint64
}

// A class is what only the log needs to know about a cell.
type class struct {
	tally *Tally // nil if the notices are harmless
	// pending is how many more events must be classified before the cell takes any.
	pending int
	// lowest is the lowest work-item whose notice has been classified.
	lowest uint64
}

// counterFor returns the log's counter for a Notify, which it makes at the first call.
func (l *Log) counterFor(notify *ir.Value, rule *Rule) *counter {
	if c := l.counters[notify]; c != nil {
		return c
	}
	c := &counter{log: l, notify: notify, groupSize: l.Info.Grid.GroupSize()}
	c.Guard = &l.mutex
	c.ClassArgs = [2]int{engine.NoArg, engine.NoArg}
	key, keyed := rule.Topic.Key()
	if keyed {
		c.ClassArgs[1] = key
	}
	if keyed && key != 0 || len(notify.Args) > 1 && notify.Args[1].Type == ir.Obj {
		c.ClassArgs[0] = 0
	}
	c.OffsetArg = engine.NoArg
	if rule.UsesOffset {
		c.OffsetArg = offsetArg
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.counters == nil {
		l.counters = map[*ir.Value]*counter{}
	}
	l.counters[notify] = c
	return c
}

// take counts a notice if a cell takes it, and otherwise reports it as an event.
func (c *counter) take(item engine.Item, args []uint64) {
	l := c.log
	number := item.Number(c.groupSize)
	selected, offset := c.Select(args)
	i := c.Find(selected, offset)
	if i >= 0 && number >= c.Cells[i].From && !l.recording {
		l.mutex.Lock()
		c.Cells[i].Add(offset)
		l.mutex.Unlock()
		return
	}

	total := l.report(Event{Notice: c.notify.Notice(), Pos: c.notify.Pos, Item: item, Args: args, Notify: c.notify})
	if total == nil && c.OffsetArg == engine.NoArg {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if i < 0 {
		i = c.addCell(selected, total)
	}
	class := &c.classes[i]
	class.lowest = min(class.lowest, number)
	class.pending = max(class.pending-1, 0)
	if class.pending == 0 {
		c.Cells[i].From = class.lowest
	}
}

// addCell makes a cell for the class of the log's latest event, which went to the given tally, and returns its index.
// The cell takes no notice yet.
func (c *counter) addCell(selected [2]uint64, total *Tally) int {
	latest := &c.log.latest
	cell := engine.Cell{
		Class: selected, Offsets: latest.Alike, From: math.MaxUint64, Least: math.MaxInt64, Greatest: math.MinInt64,
	}
	added := class{tally: total, lowest: math.MaxUint64}
	switch {
	case total == nil:
		added.lowest = 0
	case latest.First.hasCounterpart() && !c.log.Info.History.hasShown(total.origin()):
		added.pending = pairedEvents
	}
	if len(c.Cells) < maxCells {
		c.Cells = append(c.Cells, cell)
		c.classes = append(c.classes, added)
		return len(c.Cells) - 1
	}
	i := c.oldest
	c.oldest = (i + 1) % maxCells
	c.addCount(i, c.log)
	c.Cells[i] = cell
	c.classes[i] = added
	return i
}

// addCount adds what a cell has counted to a log that has a tally for the same origin.
// Machine code may still be counting in the cell, and the sums are then a moment old.
func (c *counter) addCount(i int, to *Log) {
	cell, own := c.Cells[i], c.classes[i].tally
	if own == nil || cell.Count == 0 {
		return
	}
	t := to.tallies[own.origin()]
	t.Count += cell.Count
	if c.OffsetArg != engine.NoArg {
		t.Lowest = min(t.Lowest, cell.Least)
		t.Highest = max(t.Highest, cell.Greatest+int64(c.notify.Notice().Extent.Size)-1)
	}
}
