package oracle

import "slices"

// A grid is the shape of a launch, which has one dimension. Work-items are named by their global ids.
type grid struct{ groups, groupSize, wavefrontSize int }

func (g grid) items() int         { return g.groups * g.groupSize }
func (g grid) group(item int) int { return item / g.groupSize }

// within returns the work-items that lie within a scope of one work-item.
func (g grid) within(s scope, item int) span {
	groupStart := g.group(item) * g.groupSize
	switch s {
	case workItemScope:
		return span{item, item + 1}
	case subGroupScope:
		first := item - (item-groupStart)%g.wavefrontSize
		return span{first, min(first+g.wavefrontSize, groupStart+g.groupSize)}
	case groupScope:
		return span{groupStart, groupStart + g.groupSize}
	default:
		return span{0, g.items()}
	}
}

// A span is the work-items from first up to end.
type span struct{ first, end int }

func (s span) count() int        { return s.end - s.first }
func (s span) has(item int) bool { return s.first <= item && item < s.end }

// A scope is a memory_scope. They are declared from the narrowest to the widest.
type scope int

const (
	workItemScope scope = iota
	subGroupScope
	groupScope
	deviceScope
	allDevicesScope
)

// An order is a memory_order.
type order int

const (
	relaxed order = iota
	acquire
	release
	acqRel
	seqCst
)

func (o order) acquires() bool { return o == acquire || o == acqRel || o == seqCst }
func (o order) releases() bool { return o == release || o == acqRel || o == seqCst }

// memories is a set of memories, as in the flags of a fence.
type memories int

const (
	local memories = 1 << iota
	global
	images

	localAndGlobal = local | global
)

var eachMemory = []memories{local, global, images}

// An object is an array of ints, or an image with one row of them.
type object struct {
	name   string
	memory memories
	size   int
}

// An op is the kind of a statement.
type op int

const (
	plainRead op = iota
	plainWrite
	atomicLoad
	atomicStore
	atomicAdd
	atomicMax
	atomicExchange
	compareExchange
	fence
	groupBarrier
	subGroupBarrier
	startCopy
	waitForCopies
	branch
	loop
	clearObject // It comes before all other accesses and a barrier, so the oracle need not see it.
)

func (o op) isAtomic() bool     { return atomicLoad <= o && o <= compareExchange }
func (o op) isAtomicRead() bool { return o.isAtomic() && o != atomicStore }
func (o op) isBarrier() bool    { return o == groupBarrier || o == subGroupBarrier }

// A spelling is one of the ways to write an operation.
type spelling int

const (
	explicit spelling = iota // OpenCL C 2.0, with every order and scope
	implicit                 // OpenCL C 2.0, with the default order and scope
	legacy                   // OpenCL C 1.x
)

// A statement has the fields that its op needs.
type statement struct {
	op       op
	spelling spelling

	// An access or a copy goes to object[index].
	object *object
	index  expr
	value  expr // what a write stores, or the operand of an atomic operation

	order    order
	scope    scope
	flags    memories
	expected expr     // of a compare-exchange
	failure  order    // of a compare-exchange
	result   variable // gets what an atomic operation reads
	logRow   int      // the log's row for that value in a loop's first round; later rounds have the next rows

	source      *object
	sourceIndex expr
	count       int    // of a copy's elements, or of a loop's rounds
	event       string // the variable that a copy sets, or that is waited for
	sharesEvent bool   // the copy is given the event that the variable holds

	condition       expr
	body, otherwise []*statement
}

// participants returns the scope of the work-items that meet at a barrier.
func (s *statement) participants() scope {
	if s.op == subGroupBarrier {
		return subGroupScope
	}
	return groupScope
}

// flatten lists some statements and all that they contain, in the order of the source.
func flatten(statements []*statement) (all []*statement) {
	for _, s := range statements {
		all = slices.Concat(all, []*statement{s}, flatten(s.body), flatten(s.otherwise))
	}
	return all
}

// A program is one kernel with its grid.
type program struct {
	grid
	name    string
	body    []*statement
	logRows int // the log has a column for each work-item
}

// objects returns the objects that the kernel uses.
func (p *program) objects() (used []*object) {
	for _, s := range flatten(p.body) {
		for _, o := range []*object{s.object, s.source} {
			if o != nil && !slices.Contains(used, o) {
				used = append(used, o)
			}
		}
	}
	return used
}

func (p *program) has(matches func(*statement) bool) bool {
	return slices.ContainsFunc(flatten(p.body), matches)
}

// isAtomic reports whether the kernel has an atomic operation on an object. Such an object starts as zeros.
func (p *program) isAtomic(o *object) bool {
	return p.has(func(s *statement) bool { return s.op.isAtomic() && s.object == o })
}

// isLegacy reports whether the kernel uses none of the atomic functions and fences of OpenCL C 2.0.
func (p *program) isLegacy() bool {
	return !p.has(func(s *statement) bool { return (s.op.isAtomic() || s.op == fence) && s.spelling != legacy })
}

// isValid reports whether the kernel is fit for a comparison. Each of its copies must be waited for. And if its atomic
// functions are those of OpenCL C 1.x, its barriers must be too, as the rule does not say what a mixture counts as.
func (p *program) isValid() bool {
	inFlight := map[string]bool{}
	for _, s := range flatten(p.body) {
		switch {
		case s.op == startCopy && inFlight[s.event] == s.sharesEvent:
			inFlight[s.event] = true
		case s.op == waitForCopies && inFlight[s.event]:
			delete(inFlight, s.event)
		case s.op == startCopy || s.op == waitForCopies:
			return false
		}
	}
	hasAtomics := p.has(func(s *statement) bool { return s.op.isAtomic() })
	hasNewBarriers := p.has(func(s *statement) bool { return s.op.isBarrier() && s.spelling != legacy })
	isMixture := p.isLegacy() && hasAtomics && hasNewBarriers
	return len(inFlight) == 0 && !isMixture
}

// withPrologue returns the kernel with statements at its start that clear the atomic objects in local memory.
func (p *program) withPrologue() *program {
	var clearing []*statement
	for _, o := range p.objects() {
		if o.memory == local && p.isAtomic(o) {
			clearing = append(clearing, &statement{op: clearObject, object: o})
		}
	}
	if clearing == nil {
		return p
	}
	cleared := &statement{op: groupBarrier, spelling: legacy, flags: local, scope: groupScope}
	whole := *p
	whole.body = slices.Concat(clearing, []*statement{cleared}, p.body)
	return &whole
}

// steeredBy returns the objects whose accesses may depend on a value that was read from one object, by way of a
// condition or an index. If that object has a race, clinic drops the races on these as secondary findings.
func (p *program) steeredBy(racy *object) map[*object]bool {
	steered := map[*object]bool{}
	wrong := map[variable]bool{}
	isWrong := func(e expr) bool {
		return e != nil && slices.ContainsFunc(e.variables(), func(v variable) bool { return wrong[v] })
	}
	var visit func(statements []*statement, controlled bool)
	visit = func(statements []*statement, controlled bool) {
		for _, s := range statements {
			if s.object != nil && s.object != racy && (controlled || isWrong(s.index)) {
				steered[s.object] = true
			}
			if s.op.isAtomicRead() && (s.object == racy || steered[s.object]) {
				wrong[s.result] = true
			}
			visit(slices.Concat(s.body, s.otherwise), controlled || isWrong(s.condition))
		}
	}
	for known := -1; known < len(steered)+len(wrong); {
		known = len(steered) + len(wrong)
		visit(p.body, false)
	}
	return steered
}
