package check

import (
	"slices"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A Log collects what the checks say on one thread. It has the methods of an engine.Host but for Find.
type Log struct {
	Info  *LaunchInfo
	Store Store

	// mutex lets FindingsSoFar read the tallies and counters while their thread changes them. No other thread takes it.
	mutex   sync.Mutex
	tallies map[origin]*Tally
	// counters have further events of the tallies, which mergeTallies adds to them.
	counters map[*ir.Value]*counter
	events   uint64 // how many have been classified; see Tally.arrival
	// latest is the tally of the last event alone. It lives here so that an event allocates nothing.
	latest     Tally
	latestArgs []uint64 // the memory of its arguments, which Classify may change
	// recording says that no event may be only counted; see Record.
	recording bool
	stopped   []ItemsAt
}

// Notify takes a notice of one of the checks.
func (l *Log) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	h := l.Info.Inserted.suite.handlerOf(notify.Notice().Topic)
	if h.listener != nil {
		h.listener.Listen(l, notify, item, args)
	} else {
		l.counterFor(notify, h.rule).take(item, args)
	}
}

// Takes reports whether a Notify belongs to one of the checks.
func (l *Log) Takes(notify *ir.Value) bool {
	return l.Info.Inserted.suite.handles(notify.Notice().Topic)
}

// Route implements engine.Router for the notices of the checks.
func (l *Log) Route(notify *ir.Value) engine.Route {
	h := l.Info.Inserted.suite.handlerOf(notify.Notice().Topic)
	if h.listener != nil {
		listen := h.listener.Listen
		return engine.Route{Deliver: func(item engine.Item, args []uint64) { listen(l, notify, item, args) }}
	}
	c := l.counterFor(notify, h.rule)
	return engine.Route{Deliver: c.take, Counter: &c.Counter}
}

// Diverged implements engine.Host.
func (l *Log) Diverged(group uint64, barriers []*ir.Value) {
	for _, c := range l.Info.Inserted.suite.checks {
		if c.Diverged != nil {
			c.Diverged(l, group, barriers)
		}
	}
}

// Report has the rule of an event's topic classify it, and adds it to the tally of its origin.
func (l *Log) Report(e Event) { l.report(e) }

// report is Report, and returns that tally, or nil if the event is harmless.
func (l *Log) report(e Event) (total *Tally) {
	rule := l.Info.Inserted.suite.handlerOf(e.Topic).rule
	l.latestArgs = append(l.latestArgs[:0], e.Args...)
	e.Args = l.latestArgs
	t := &l.latest
	*t = Tally{First: e, Count: 1, Alike: everyOffset, rule: rule}
	if rule.UsesOffset {
		t.Lowest = e.Offset()
		t.Highest = e.Offset() + int64(e.Extent.Size) - 1
	}
	rule.Classify(l.Info, t)
	if t.Kind == "" {
		return nil
	}
	t.locate()

	l.mutex.Lock()
	origins := len(l.tallies)
	t.arrival = l.events
	l.events++
	total = l.add(t)
	l.mutex.Unlock()
	if len(l.tallies) > origins && l.Info.Found != nil {
		l.Info.Found(l, origins == 0)
	}
	return total
}

// add adds a tally to the log's own for that origin, and returns the latter.
func (l *Log) add(t *Tally) (total *Tally) {
	if known := l.tallies[t.origin()]; known != nil {
		known.add(t)
		return known
	}
	if l.tallies == nil {
		l.tallies = map[origin]*Tally{}
	}
	own := *t
	own.First.Args = slices.Clone(t.First.Args)
	l.tallies[t.origin()] = &own
	return &own
}

// Merge adds what another thread has collected.
func (l *Log) Merge(other *Log) {
	l.mergeTallies(other)
	l.stopped = append(l.stopped, other.stopped...)
}

// mergeTallies adds the events of another log, as if they came after this log's own.
func (l *Log) mergeTallies(other *Log) {
	for _, t := range other.tallies {
		later := *t
		later.arrival += l.events
		l.add(&later)
	}
	l.events += other.events
	for _, c := range other.counters {
		for i := range c.Cells {
			c.addCount(i, l)
		}
	}
}

// Has reports whether the log has an event of a kind, even one that gives only a warning or no finding at all.
func (l *Log) Has(kind finding.Kind) bool {
	for _, t := range l.tallies {
		if t.Kind == kind {
			return true
		}
	}
	return false
}

// A Summary stands for many events of one notice. A vendor's device cannot call the host for each event,
// so it sums them up itself. All events of a summary must belong to one tally.
type Summary struct {
	Notify *ir.Value
	First  engine.Item // the lowest
	Args   []uint64    // of its first event
	Count  uint64
	// Lowest and Highest are the extremes of the second argument.
	Lowest, Highest int64
}

// Add records events as Notify would have, one by one.
func (l *Log) Add(s Summary) {
	single := Log{Info: l.Info}
	single.Notify(s.Notify, s.First, s.Args)
	for _, t := range single.tallies {
		t.Count = s.Count
		t.Lowest, t.Highest = s.Lowest, s.Highest+int64(t.First.Extent.Size)-1
	}
	l.Merge(&single)
}
