package check

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A repetition is a notice whose like have been classified before. A bug in every work-item gives millions.
type repetition struct {
	notify *ir.Value
	first  uint64 // argument
	size   int64
	tally  *tally
}

// Repeats counts a notice, and returns true, if that is all that Notify would do.
func (l *Log) Repeats(notify *ir.Value, item engine.Item, args []uint64) bool {
	if first, ok := l.Repeating(notify, item); !ok || first != args[0] {
		return false
	}
	e := event{args: args}
	l.Count(notify, 1, e.offset(), e.offset())
	return true
}

// Repeating implements engine.Counter.
func (l *Log) Repeating(notify *ir.Value, from engine.Item) (first uint64, ok bool) {
	r := &l.recent[notify.ID%len(l.recent)]
	return r.first, r.notify == notify && from.Compare(r.tally.first.item) > 0
}

// Count implements engine.Counter.
func (l *Log) Count(notify *ir.Value, n uint64, least, greatest int64) {
	r := &l.recent[notify.ID%len(l.recent)]
	l.mutex.Lock()
	r.tally.count += n
	r.tally.lowest, r.tally.highest = min(r.tally.lowest, least), max(r.tally.highest, greatest+r.size-1)
	l.mutex.Unlock()
}
