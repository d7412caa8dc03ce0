package vliw

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A clause is the state that lasts from one bundle of an ALU clause to the next.
type clause struct {
	*translator
	header *control

	previous       [len(slotNames)]*ir.Value // the last bundle's results, which operands call PV and PS
	previousNumber int
	predicate      *ir.Value   // the condition for predicated instructions
	decision       *decision   // the change to the active mask at the clause's end, or nil
	queues         [2][]queued // the results of reads from LDS, which operands call QA and QB
}

// A queued is the result of a read from LDS.
type queued struct {
	value  *ir.Value
	bundle int
	popped bool // by the current bundle, whose other slots may still read it
}

// aluClause emits an ALU clause, and returns its change to the active mask, or nil.
func (t *translator) aluClause(header *control) *decision {
	c := &clause{translator: t, header: header, predicate: t.Func.Bool(true)}
	for _, bundle := range header.bundles {
		c.bundle(bundle)
	}
	return c.decision
}

// bundle emits the instructions of one bundle, which the GPU runs at the same time: all read their operands before
// any writes. They are emitted one after the other all the same, so that a debugger can step from line to line. An
// instruction that overwrites a register first saves its old value for the later ones.
func (c *clause) bundle(slots []*instruction) {
	b := &bundle{clause: c, slots: slots, old: map[lane]*ir.Value{}, guard: c.predicate}
	var results [len(slotNames)]*ir.Value
	for _, in := range slots {
		c.At(in.pos)
		results[in.slot] = b.execute(in)
	}
	c.previous = results
	c.previousNumber = slots[0].number
	for i := range c.queues {
		remaining := slices.DeleteFunc(c.queues[i], func(q queued) bool { return q.popped })
		c.queues[i] = append(remaining, b.requested[i]...)
	}
}

// A bundle is the state of the bundle that is being emitted.
type bundle struct {
	*clause
	slots     []*instruction
	old       map[lane]*ir.Value // the earlier values of the lanes that its slots have overwritten
	guard     *ir.Value          // the predicate at the bundle's start
	requested [2][]queued        // its reads from LDS, which join the queues at its end
	dot       *ir.Value          // the sum of its DOT4
}

type lane struct {
	register string
	number   int
}

// execute returns the result of a slot, or nil if it has none.
func (b *bundle) execute(in *instruction) *ir.Value {
	o := aluOpcodes[in.name]
	enabled := b.enabled(in)
	switch {
	case o.share != nil:
		b.accessLDS(in, o.share, enabled)
		return nil
	case o.effect != nil:
		b.when(enabled, 0, func() []*ir.Value {
			o.effect(b.Machine)
			return nil
		})
		return nil
	}
	var result *ir.Value
	if o.dot {
		result = b.dotProduct(in, o)
	} else {
		result = o.Apply(b.Machine, b.sources(in, 1)...)
	}
	if o.predicates {
		result = b.decide(in, b.OpConst(ir.Ne, result, 0), enabled)
	}
	result = b.modify(in, result)
	b.write(in.operands[0], result, enabled)
	return result
}

// enabled returns the condition of a predicated instruction, and otherwise nil.
func (b *bundle) enabled(in *instruction) *ir.Value {
	switch {
	case in.predicate == "p" || in.has("PRED_SEL_ONE"):
		return b.guard
	case in.predicate == "!p" || in.has("PRED_SEL_ZERO"):
		return b.Not(b.guard)
	}
	return nil
}

// when emits run under the condition enabled, or unconditionally if that is nil. Where the condition is false, the
// results are zeros.
func (b *bundle) when(enabled *ir.Value, results int, run func() []*ir.Value) []*ir.Value {
	if enabled == nil {
		return run()
	}
	return b.If(enabled, run, slices.Repeat([]*ir.Value{b.Word(0)}, results)...)
}

// decide updates the predicate and the active mask as a PRED instruction's flags ask. It returns what the
// instruction writes to its destination: 0.0 if the test holds, and otherwise 1.0.
func (b *bundle) decide(in *instruction, holds, enabled *ir.Value) *ir.Value {
	update := func(old *ir.Value) *ir.Value {
		if enabled == nil {
			return holds
		}
		return b.Select(enabled, holds, old)
	}
	if in.has("UPDATE_PRED") {
		b.predicate = update(b.guard)
	}
	if in.has("UPDATE_EXEC_MASK") {
		old := b.Func.Bool(true)
		if b.decision != nil {
			old = b.decision.stays
		}
		b.decision = &decision{update(old), b.Pos}
	}
	return b.Select(holds, b.Word(0), b.Word(math.Float32bits(1)))
}

// dotProduct gives each of its slots the sum of the products of all four.
func (b *bundle) dotProduct(in *instruction, o *aluOpcode) *ir.Value {
	parts := slices.DeleteFunc(slices.Clone(b.slots), func(other *instruction) bool { return other.name != in.name })
	if len(parts) != amd.Lanes {
		b.Refuse("%s must fill slots x, y, z and w", in.name)
	}
	if b.dot == nil {
		b.dot = o.Apply(b.Machine, b.sources(parts[0], 1)...)
		for _, part := range parts[1:] {
			b.dot = float(ir.FAdd).Apply(b.Machine, b.dot, o.Apply(b.Machine, b.sources(part, 1)...))
		}
	}
	return b.dot
}

var outputModifiers = []struct {
	flag string
	amd.Operation
}{{"*2", amd.Scale(2)}, {"*4", amd.Scale(4)}, {"/2", amd.Scale(0.5)}, {"CLAMP", amd.Saturate}}

func (b *bundle) modify(in *instruction, result *ir.Value) *ir.Value {
	for _, modifier := range outputModifiers {
		if in.has(modifier.flag) {
			result = modifier.Apply(b.Machine, result)
		}
	}
	return result
}

var (
	lanePattern     = regexp.MustCompile(`^([RT]\d+)\.([xyzw])$`)
	previousPattern = regexp.MustCompile(`^(?:PV(\d*)\.([xyzw])|PS(\d*))$`)
	constantPattern = regexp.MustCompile(`^KC([0-3])\[(\d+)\]\.([xyzw])$`)
	cachePattern    = regexp.MustCompile(`^CB(\d+):(\d+)-(\d+)$`)
	queuePattern    = regexp.MustCompile(`^Q([AB])(?:\[(\d+)\])?(\.pop)?$`)
	literalPattern  = regexp.MustCompile(`^\( ?(0x[0-9A-Fa-f]+) ?(?:,.*)?\)(?:\.[xyzw])?$`)
)

func (b *bundle) read(at lane) *ir.Value {
	if old := b.old[at]; old != nil {
		return old
	}
	return b.Read(at.register, at.number)
}

func (b *bundle) write(operand string, result, enabled *ir.Value) {
	if operand == "____" {
		return
	}
	match := lanePattern.FindStringSubmatch(operand)
	if match == nil {
		b.Refuse("%s is not a supported destination", amd.Quote(operand))
	}
	at := lane{match[1], strings.Index(amd.LaneNames, match[2])}
	b.old[at] = b.read(at)
	if enabled != nil {
		result = b.Select(enabled, result, b.Read(at.register, at.number))
	}
	b.Write(at.register, at.number, result)
}

func (b *bundle) sources(in *instruction, first int) (words []*ir.Value) {
	for _, operand := range in.operands[first:] {
		words = append(words, b.source(operand))
	}
	return words
}

func (b *bundle) source(operand string) *ir.Value {
	if n, err := strconv.ParseInt(operand, 0, 64); err == nil && math.MinInt32 <= n && n <= math.MaxUint32 {
		return b.Word(uint32(n))
	}
	if x, err := strconv.ParseFloat(strings.TrimSuffix(operand, "f"), 32); err == nil && strings.Contains(operand, ".") {
		return b.Word(math.Float32bits(float32(x)))
	}
	operand, negated := strings.CutPrefix(operand, "-")
	inner := strings.Trim(operand, "|")
	word := b.plainSource(inner)
	if inner != operand {
		word = b.OpConst(ir.And, word, math.MaxInt32)
	}
	if negated {
		word = b.OpConst(ir.Xor, word, emit.SignBit(ir.I32))
	}
	return word
}

func (b *bundle) plainSource(operand string) *ir.Value {
	if match := lanePattern.FindStringSubmatch(operand); match != nil {
		return b.read(lane{match[1], strings.Index(amd.LaneNames, match[2])})
	}
	if match := previousPattern.FindStringSubmatch(operand); match != nil {
		slot := len(slotNames) - 1
		if match[2] != "" {
			slot = strings.Index(slotNames, match[2])
		}
		number := match[1] + match[3]
		if b.previous[slot] == nil || number != "" && number != strconv.Itoa(b.previousNumber) {
			b.Refuse("%s is no result of the bundle just before, in this clause", operand)
		}
		return b.previous[slot]
	}
	if match := constantPattern.FindStringSubmatch(operand); match != nil {
		return b.constant(match)
	}
	if match := queuePattern.FindStringSubmatch(operand); match != nil {
		return b.dequeue(match)
	}
	if match := literalPattern.FindStringSubmatch(operand); match != nil {
		if bits, err := strconv.ParseUint(match[1], 0, 32); err == nil {
			return b.Word(uint32(bits))
		}
	}
	b.Refuse("%s is not a supported source operand", amd.Quote(operand))
	return nil
}

// constant reads an operand such as KC0[2].x. Its index counts from the first slot of the range that the clause has
// locked in the constant cache.
func (b *bundle) constant(match []string) *ir.Value {
	locked := cachePattern.FindStringSubmatch(b.header.flags["KCACHE"+match[1]])
	if locked == nil {
		b.Refuse("%s needs a flag such as KCACHE%s(CB1:0-15) on its clause", match[0], match[1])
	}
	number := func(text string) uint64 { return amd.Number(b.Pos, text, amd.MaxConstants) }
	slot := number(locked[2]) + number(match[2])
	if slot > number(locked[3]) {
		b.Refuse("%s lies outside %s, which its clause has locked", match[0], locked[0])
	}
	buffer := int(amd.Number(b.Pos, locked[1], amd.MaxConstantBuffer))
	return b.Constant(buffer, b.Word(uint32(slot)), strings.Index(amd.LaneNames, match[3]))
}

// dequeue reads an operand such as QA[12].pop, where the number is that of the bundle that read LDS. It takes the
// head of the queue, or else an entry that another slot of this bundle has just popped.
func (b *bundle) dequeue(match []string) *ir.Value {
	queue := b.queues[match[1][0]-'A']
	wanted := func(q queued) bool { return match[2] == "" || match[2] == strconv.Itoa(q.bundle) }
	i := slices.IndexFunc(queue, func(q queued) bool { return !q.popped })
	if i < 0 || !wanted(queue[i]) {
		i = slices.IndexFunc(queue, func(q queued) bool { return q.popped && wanted(q) })
	}
	if i < 0 {
		b.Refuse("%s is not what comes next in the queue of reads from LDS", match[0])
	}
	queue[i].popped = queue[i].popped || match[3] != ""
	return queue[i].value
}

func (b *bundle) accessLDS(in *instruction, o *shareOpcode, enabled *ir.Value) {
	x := b.sources(in, 0)
	results := b.when(enabled, o.results, func() []*ir.Value { return o.run(shareAccess{b.Machine, amd.LDS, in}, x) })
	for i, value := range results {
		b.requested[i] = append(b.requested[i], queued{value: value, bundle: in.number})
	}
}
