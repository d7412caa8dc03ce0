package check

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A bug in every work-item, or in a hot loop, gives millions of notices. So the log remembers, for a few
// instructions, the tally that their last notice went to. A later notice with the same first argument belongs
// to the same tally, and is only counted, unless it comes from a lower work-item than the tally's first event.

// A repetition is what the log remembers of one instruction.
type repetition struct {
	notify   *ir.Value
	firstArg uint64
	size     int64 // of the access
	tally    *Tally
}

func (l *Log) recentFor(notify *ir.Value) *repetition { return &l.recent[notify.ID%len(l.recent)] }

// Repeats counts a notice, and returns true, if that is all that Notify would do.
func (l *Log) Repeats(notify *ir.Value, item engine.Item, args []uint64) bool {
	if first, ok := l.Repeating(notify, item); !ok || first != args[0] {
		return false
	}
	offset := offsetIn(args)
	l.Count(notify, 1, offset, offset)
	return true
}

// Repeating implements engine.Counter.
func (l *Log) Repeating(notify *ir.Value, from engine.Item) (first uint64, ok bool) {
	r := l.recentFor(notify)
	return r.firstArg, r.notify == notify && from.Compare(r.tally.First.Item) > 0
}

// Count implements engine.Counter.
func (l *Log) Count(notify *ir.Value, n uint64, least, greatest int64) {
	r := l.recentFor(notify)
	l.mutex.Lock()
	r.tally.Count += n
	r.tally.Lowest, r.tally.Highest = min(r.tally.Lowest, least), max(r.tally.Highest, greatest+r.size-1)
	l.mutex.Unlock()
}
