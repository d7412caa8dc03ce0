package check

import (
	"clinic/internal/engine"
	"clinic/internal/ir"
)

// Repeating implements engine.Counter.
func (l *Log) Repeating(notify *ir.Value, from engine.Item) (first uint64, ok bool) {
	r := &l.recent[notify.ID%len(l.recent)]
	return r.first, r.notify == notify && from.Compare(r.tally.first.item) > 0
}

// Count implements engine.Counter.
func (l *Log) Count(notify *ir.Value, n uint64, least, greatest int64) {
	r := &l.recent[notify.ID%len(l.recent)]
	r.tally.count += n
	r.tally.lowest, r.tally.highest = min(r.tally.lowest, least), max(r.tally.highest, greatest+r.size-1)
}
