package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// maxItems keeps a grid within the 64 unordered accesses that the check remembers for a place.
const maxItems = 60

// maxRounds bounds the loops of experiments.
const maxRounds = 3

// A generator makes one kernel.
type generator struct {
	*rand.Rand
	grid
	legacy   bool // it keeps to OpenCL C 1.x
	lockstep bool // the kernel will run with --assume-lockstep
	names    int
	logRows  int
}

// generate returns the kernel of a seed.
func generate(seed uint64, wavefrontSize int, lockstep bool) *program {
	random := rand.New(rand.NewPCG(seed, 0))
	for {
		g := &generator{Rand: random, lockstep: lockstep}
		g.legacy = g.chance(20)
		g.wavefrontSize = wavefrontSize
		g.groupSize = pick(g, 5, 8, 12, 16, 16, 20, 24, 30, min(2*wavefrontSize, 48))
		g.groups = min(pick(g, 1, 2, 2, 3, 4), maxItems/g.groupSize)
		var body []*statement
		for range pick(g, 1, 1, 2, 2, 3) {
			body = g.combine(body, g.experiment())
		}
		p := &program{grid: g.grid, name: fmt.Sprint("seed_", seed), body: body, logRows: g.logRows}
		if p.isValid() {
			return p
		}
	}
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// between returns a number from low to high, inclusive.
func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// combine puts two experiments one after the other, or shuffles them together. Each keeps its own order.
func (g *generator) combine(a, b []*statement) (combined []*statement) {
	if g.chance(60) {
		return slices.Concat(a, b)
	}
	for len(a)+len(b) > 0 {
		from := &a
		if g.IntN(len(a)+len(b)) < len(b) {
			from = &b
		}
		combined = append(combined, (*from)[0])
		*from = (*from)[1:]
	}
	return combined
}

// An experiment is a part of a kernel with objects of its own.
type experiment struct {
	*generator
	// id chooses the work-items that act. If it is the local id, each group makes the experiment on its own elements.
	id     variable
	rounds int
	// reused is an object whose elements are the same in all rounds. Other objects have fresh ones for each.
	reused *object
	widths map[*object]int // the elements for one round of one group
	steps  []step
}

// A step is a statement that only some work-items run.
type step struct {
	guard expr // nil for all
	*statement
}

// A team is some work-items that act alike, by the experiment's id.
type team struct {
	span
	// proviso is a condition on what they have read, without which they do nothing more. It may be nil.
	proviso expr
}

func (g *generator) experiment() []*statement {
	e := &experiment{generator: g, widths: map[*object]int{}}
	e.id = pick(g, globalID, globalID, role, role, localID)
	e.rounds = pick(g, 1, 1, 1, 1, 2, maxRounds)
	recipes := []func(){e.relay, e.relay, e.relay, e.relay, e.relay, e.phases, e.tickets, e.lock, e.copies, e.copies}
	if !g.legacy {
		recipes = append(recipes, e.pixels)
	}
	if g.lockstep {
		recipes = append(recipes, e.lanes, e.lanes, e.lanes, e.lanes)
	}
	pick(g, append(recipes, e.lanes)...)()
	if g.chance(80) {
		e.makeMistake()
	}
	for _, s := range e.steps {
		e.spell(s.statement)
	}
	if e.rounds > 1 {
		return []*statement{{op: loop, count: e.rounds, body: e.nest()}}
	}
	return e.nest()
}

// nest turns the guards of the steps into branches. Most neighbours with the same guard share one.
func (e *experiment) nest() (statements []*statement) {
	for i, s := range e.steps {
		switch {
		case s.guard == nil:
			statements = append(statements, s.statement)
		case i > 0 && s.guard == e.steps[i-1].guard && e.chance(85):
			last := statements[len(statements)-1]
			last.body = append(last.body, s.statement)
		default:
			statements = append(statements, &statement{op: branch, condition: s.guard, body: []*statement{s.statement}})
		}
	}
	return statements
}

// spell chooses among the ways to write a statement.
func (e *experiment) spell(s *statement) {
	var hasLegacyForm, hasImplicitForm bool
	switch {
	case s.op.isAtomic():
		hasLegacyForm = legacyAtomicNames[s.op] != "" && s.order == relaxed && s.scope == deviceScope
		isSeqCst := s.order == seqCst && (s.op != compareExchange || s.failure == seqCst)
		hasImplicitForm = isSeqCst && s.scope == deviceScope
	case s.op == fence:
		hasLegacyForm = legacyFenceNames[s.order] != "" && s.scope == groupScope
	case s.op.isBarrier():
		hasLegacyForm = s.op == groupBarrier && s.scope == groupScope
		hasImplicitForm = s.scope == s.participants()
	}
	switch {
	case hasLegacyForm && (e.legacy || e.chance(40)):
		s.spelling = legacy
	case hasImplicitForm && e.chance(60):
		s.spelling = implicit
	}
}

// everyone returns all values of the experiment's id.
func (e *experiment) everyone() span {
	if e.id == localID {
		return span{0, e.groupSize}
	}
	return span{0, e.items()}
}

// region returns a random sub-group, group or grid.
func (e *experiment) region(s scope) span {
	region := e.within(s, e.IntN(e.everyone().end))
	return span{region.first, min(region.end, e.everyone().end)}
}

// teamIn returns a random team from a region. Most have one work-item.
func (e *experiment) teamIn(region span) *team {
	item := e.between(region.first, region.end-1)
	chosen := pick(e.generator,
		span{item, item + 1}, span{item, item + 1}, span{item, item + 1}, span{item, item + 1}, span{item, item + 1},
		span{item, item + 2}, span{item, item + 3}, e.within(subGroupScope, item), e.within(groupScope, item))
	return &team{span: span{max(chosen.first, region.first), min(chosen.end, region.end)}}
}

// narrowestScope returns the scope that takes in all work-items of some teams.
func (e *experiment) narrowestScope(teams ...*team) scope {
	s := subGroupScope
	for _, t := range teams {
		for !e.within(s, teams[0].first).has(t.first) || !e.within(s, teams[0].first).has(t.end-1) {
			s++
		}
	}
	return s
}

// rank numbers the work-items of a team from 0.
func (e *experiment) rank(t *team) expr { return apply(e.id, "-", t.first) }

// add appends a statement that a team runs, or everyone if the team is nil.
func (e *experiment) add(t *team, s *statement) {
	e.steps = append(e.steps, step{e.guard(t), s})
}

func (e *experiment) guard(t *team) expr {
	if t == nil {
		return nil
	}
	if t.count() == 1 {
		return both(apply(e.id, "==", t.first), t.proviso)
	}
	var guard expr
	if t.first > 0 {
		guard = apply(e.id, ">=", t.first)
	}
	if t.end < e.everyone().end {
		guard = both(guard, apply(e.id, "<", t.end))
	}
	return both(guard, t.proviso)
}

// newObject returns an object with some elements for each round and each group.
func (e *experiment) newObject(prefix string, memory memories, width int) *object {
	o := &object{name: e.newName(prefix), memory: memory, size: width * e.rounds}
	if e.id == localID && memory != local {
		o.size *= e.groups
	}
	e.widths[o] = width
	return o
}

// index returns the index of an element among those of the present round and group.
func (e *experiment) index(o *object, element expr) expr {
	if e.rounds > 1 && o != e.reused {
		element = plusMultiple(element, round, e.widths[o])
	}
	if e.id == localID && o.memory != local {
		element = plusMultiple(element, groupID, e.widths[o]*e.rounds)
	}
	return element
}

// uniqueValue returns a value that no other statement, round or work-item writes. It is even, and leaves room for all
// that atomic operations may add to it.
func (e *experiment) uniqueValue() expr {
	const perItem = 1000
	const perRound = 100 * perItem
	const perStatement = 10 * perRound
	e.names++
	value := plusMultiple(constant(e.names*perStatement), globalID, perItem)
	if e.rounds > 1 {
		value = plusMultiple(value, round, perRound)
	}
	return value
}

// access returns a plain access or a relaxed atomic operation. A sum adds 1, any other write has a unique value, and a
// compare-exchange expects 0.
func (e *experiment) access(kind op, o *object, element expr) *statement {
	s := &statement{op: kind, object: o, index: e.index(o, element), scope: deviceScope}
	switch kind {
	case plainRead, atomicLoad:
	case atomicAdd:
		s.value = constant(1)
	default:
		s.value = e.uniqueValue()
	}
	if kind == compareExchange {
		s.expected = constant(0)
	}
	if kind.isAtomicRead() {
		s.result = variable(e.newName("r"))
		s.logRow = e.logRows
		e.logRows += e.rounds
	}
	return s
}
