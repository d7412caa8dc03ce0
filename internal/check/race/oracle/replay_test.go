package oracle

import (
	"fmt"
	"maps"
	"slices"
)

// A record is the input and the log of one launch, which together decide all that its work-items did.
type record struct {
	roles []int
	log   []int // it starts as notLogged
}

// notLogged is a value that no kernel writes.
const notLogged = -1

// replay returns a trace of a launch. An error means that no order of the events explains the log.
func (m model) replay(p *program, r record) ([]*event, error) {
	queues := map[span][]*event{}
	for item := 0; item < m.items(); item = m.threadOf(item).end {
		items := m.threadOf(item)
		w := &walker{grid: m.grid, log: r.log}
		var lanes []lane
		for id := items.first; id < items.end; id++ {
			in := values{globalID: id, localID: id % m.groupSize, groupID: m.group(id), role: r.roles[id]}
			lanes = append(lanes, lane{id, in})
		}
		w.walk(p.body, lanes, 0, map[instruction]bool{})
		queues[items] = w.events
	}
	merger := &merger{model: m, queues: queues, writers: map[version]*event{}}
	return merger.merge()
}

// A walker lists the events of one thread, in program order.
type walker struct {
	grid
	log    []int
	events []*event
}

// A lane is a work-item of a thread.
type lane struct {
	item   int
	values values
}

func (w *walker) walk(statements []*statement, lanes []lane, iteration int, taken map[instruction]bool) {
	for _, s := range statements {
		at := instruction{s, iteration}
		for _, l := range lanes {
			l.values[round] = iteration
		}
		switch {
		case s.op == clearObject:
		case s.op == loop:
			for i := range s.count {
				w.walk(s.body, lanes, i, taken)
			}
		case s.op == branch:
			w.branch(at, lanes, taken)
		case s.op.isBarrier() && len(lanes) > 0:
			w.events = append(w.events, &event{instruction: at, item: lanes[0].item})
		default:
			for _, l := range lanes {
				w.events = append(w.events, w.event(at, l, taken))
			}
		}
	}
}

func (w *walker) branch(at instruction, lanes []lane, taken map[instruction]bool) {
	sides := map[bool][]lane{}
	for _, l := range lanes {
		holds := at.condition.eval(l.values) != 0
		sides[holds] = append(sides[holds], l)
	}
	enter := func(side bool, statements []*statement) {
		inside := maps.Clone(taken)
		inside[at] = side
		w.walk(statements, sides[side], at.round, inside)
	}
	enter(true, at.body)
	enter(false, at.otherwise)
}

func (w *walker) event(at instruction, l lane, taken map[instruction]bool) *event {
	eval := func(e expr) int {
		if e == nil {
			return 0
		}
		return e.eval(l.values)
	}
	e := &event{
		instruction: at, item: l.item, taken: taken,
		element: eval(at.index), sourceElement: eval(at.sourceIndex), written: eval(at.value),
	}
	if !at.op.isAtomicRead() {
		return e
	}
	e.read = w.log[(at.logRow+at.round)*w.items()+l.item]
	e.failed = at.op == compareExchange && e.read != eval(at.expected)
	switch {
	case at.op == atomicLoad || e.failed:
		e.written = e.read
	case at.op == atomicAdd:
		e.written += e.read
	case at.op == atomicMax:
		e.written = max(e.written, e.read)
	}
	l.values[at.result] = e.read
	return e
}

// A merger sorts the events of all threads topologically.
//
// The log does not show the order of stores that nobody has read. That matters only for whether another thread's store
// has come between a release and a later store of the releasing thread. The generator makes all such stores depend on
// reading the one before.
type merger struct {
	model
	queues  map[span][]*event // what each thread has yet to do
	writers map[version]*event
	trace   []*event
}

func (m *merger) merge() ([]*event, error) {
	for merged := -1; merged < len(m.trace); {
		merged = len(m.trace)
		for item := range m.items() {
			for e := m.next(item); e != nil && m.isReady(e); e = m.next(item) {
				if err := m.take(e); err != nil {
					return nil, err
				}
			}
		}
	}
	var blocked []*event
	for item := range m.items() {
		if e := m.next(item); e != nil {
			blocked = append(blocked, e)
		}
	}
	if i := slices.IndexFunc(blocked, func(e *event) bool { return e.op.isAtomicRead() }); i >= 0 {
		e := blocked[i]
		return nil, fmt.Errorf("work-item %d logged %d, which cannot have been written yet, at: %s", e.item, e.read, e)
	}
	if len(blocked) > 0 {
		return nil, fmt.Errorf("work-item %d waits for ever at: %s", blocked[0].item, blocked[0])
	}
	return m.trace, nil
}

// next returns the next event of a work-item's thread, or nil.
func (m *merger) next(item int) *event {
	if queue := m.queues[m.threadOf(item)]; len(queue) > 0 {
		return queue[0]
	}
	return nil
}

// members returns the work-items that must have reached an event for it to happen.
func (m *merger) members(e *event) span {
	if e.op.isBarrier() {
		return m.within(e.participants(), e.item)
	}
	return m.threadOf(e.item)
}

func (m *merger) isReady(e *event) bool {
	members := m.members(e)
	for item := members.first; item < members.end; item++ {
		if other := m.next(item); other == nil || other.instruction != e.instruction {
			return false
		}
	}
	return !e.op.isAtomicRead() || e.read == 0 || m.writerOf(e) != nil
}

// writerOf returns the event that has written the value which an atomic operation reads, or nil.
func (m *merger) writerOf(e *event) *event {
	return m.writers[version{m.placeOf(e.object, e.item, e.element), e.read}]
}

// take moves an event to the trace.
func (m *merger) take(e *event) error {
	members := m.members(e)
	for item := members.first; item < members.end; item = m.threadOf(item).end {
		m.queues[m.threadOf(item)] = m.queues[m.threadOf(item)][1:]
	}
	m.trace = append(m.trace, e)
	if e.op.isAtomicRead() && e.read != 0 {
		writer := m.writerOf(e)
		inOneVector := writer.instruction == e.instruction && m.within(subGroupScope, e.item).has(writer.item)
		if inOneVector && writer.item > e.item {
			return fmt.Errorf("work-item %d came before %d of the same wavefront at: %s", writer.item, e.item, e)
		}
	}
	if e.op == plainWrite || e.op.isAtomic() {
		written := version{m.placeOf(e.object, e.item, e.element), e.written}
		if m.writers[written] == nil {
			m.writers[written] = e
		}
	}
	return nil
}
