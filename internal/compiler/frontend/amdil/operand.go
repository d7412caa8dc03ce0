package amdil

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

const signBit = 1 << 31

// A register is what an operand names: r5, l2, cb1[3], x1[r0.x + 2], vAbsTid.
type register struct {
	kind, number string
	index        *ir.Value // nil if it has none
}

const registerPattern = `^([a-z]+)(\d*) ?(?:\[(.*)\])?`

var (
	sourcePattern      = regexp.MustCompile(registerPattern + `(?:\.([xyzw01]{1,4}))?((?:_[a-z0-9]+(?:\([a-z]*\))?)*)$`)
	destinationPattern = regexp.MustCompile(registerPattern + `(?:\.([xyzw01_]{1,4}))?$`)
)

// register makes a register from the match of a pattern that starts with registerPattern, and emits its index.
func (t *translator) register(match []string) register {
	r := register{kind: match[1], number: match[2]}
	indexed := r.kind == "cb" || r.kind == "x"
	if indexed != (match[3] != "") {
		t.Refuse("in %s, only cb and x have an index, and they need one", amd.Quote(match[0]))
	}
	if !indexed {
		return r
	}
	for term := range strings.SplitSeq(match[3], "+") {
		var value *ir.Value
		term = strings.TrimSpace(term)
		if term == "" || term[0] <= '9' {
			value = t.Word(uint32(amd.Number(t.Pos, term, math.MaxInt32)))
		} else {
			value = t.scalar(term)
		}
		if r.index != nil {
			value = t.Op(ir.Add, r.index, value)
		}
		r.index = value
	}
	return r
}

// variable reports whether r is a plain register that can be written, and returns its name. In a macro the name has
// a prefix, because a macro has registers of its own.
func (t *translator) variable(r register) (name string, is bool) {
	inMacro := t.frame.prefix != ""
	writable := r.kind == "r" || inMacro && (r.kind == "in" || r.kind == "out")
	return t.frame.prefix + r.kind + r.number, r.number != "" && writable
}

func (t *translator) element(r register) amd.Address {
	name := r.kind + r.number
	if t.arrays[name] == nil {
		t.Refuse("%s is not declared", name)
	}
	return t.Element(name, t.arrays[name], r.index)
}

func (t *translator) read(r register, lane int) *ir.Value {
	if name, is := t.variable(r); is {
		return t.Read(name, lane)
	}
	switch r.kind {
	case "l":
		for _, scope := range []*routine{t.frame.routine, t.main} {
			if words, declared := scope.literals[r.kind+r.number]; declared {
				return t.Word(words[lane])
			}
		}
		t.Refuse("the literal l%s is not declared", r.number)
	case "cb":
		return t.Constant(int(amd.Number(t.Pos, r.number, amd.MaxConstantBuffer)), r.index, lane)
	case "x":
		var wanted [amd.Lanes]bool
		wanted[lane] = true
		return t.Load(t.element(r), wanted)[lane]
	}
	return t.input(r, lane)
}

// input reads a register that holds an id, such as vAbsTid. The ids do not include the launch's offset, which is in
// cb0.
func (t *translator) input(r register, lane int) *ir.Value {
	grid := func(op ir.Op) func(int) *ir.Value { return func(d int) *ir.Value { return t.Grid(op, d) } }
	var id, size func(dimension int) *ir.Value
	name, flat := strings.CutSuffix(r.kind, "flat")
	switch name {
	case "vtidingrp":
		id = grid(ir.LocalID)
		size = grid(ir.LocalSize)
	case "vthreadgrpid":
		id = grid(ir.GroupID)
		size = t.Groups
	case "vabstid":
		id = func(d int) *ir.Value { return t.Op(ir.Sub, t.Grid(ir.GlobalID, d), t.Grid(ir.GlobalOffset, d)) }
		size = grid(ir.GlobalSize)
	default:
		t.Refuse("unknown register %s", amd.Quote(r.kind+r.number))
	}
	switch {
	case flat:
		return t.Op(ir.Add, id(0), t.Op(ir.Mul, size(0), t.Op(ir.Add, id(1), t.Op(ir.Mul, size(1), id(2)))))
	case lane == 3:
		return t.Word(0)
	}
	return id(lane)
}

// A source is an operand whose lanes are read when they are needed.
type source struct {
	register
	selectors string // for each lane, the register's lane that it reads, or 0 or 1
	modifiers []string
	words     [amd.Lanes]*ir.Value // the register's lanes that have been read
}

// floatModifiers apply in this order, before _abs and _neg.
var floatModifiers = []struct {
	name  string
	apply func(m *amd.Machine, x *ir.Value) *ir.Value
}{
	{"invert", func(m *amd.Machine, x *ir.Value) *ir.Value { return m.Op(ir.FSub, m.Real(x, 1), x) }},
	{"bias", func(m *amd.Machine, x *ir.Value) *ir.Value { return m.Op(ir.FSub, x, m.Real(x, 0.5)) }},
	{"x2", func(m *amd.Machine, x *ir.Value) *ir.Value { return m.Op(ir.FAdd, x, x) }},
	{"sign", func(m *amd.Machine, x *ir.Value) *ir.Value {
		return m.Select(m.Op(ir.FEq, x, m.Real(x, 0)), m.Real(x, 0), emit.CopySign(m.Builder, m.Real(x, 1), x))
	}},
}

var modifierPattern = regexp.MustCompile(`^(invert|bias|x2|sign|abs|neg|neg\([xyzw]+\))$`)

func (t *translator) source(text string) *source {
	match := sourcePattern.FindStringSubmatch(text)
	if match == nil {
		t.Refuse("%s is not a source operand", amd.Quote(text))
	}
	s := &source{register: t.register(match), selectors: amd.LaneNames}
	if given := match[4]; given != "" {
		s.selectors = given + strings.Repeat(given[len(given)-1:], amd.Lanes-len(given))
	}
	s.modifiers = strings.Split(strings.ReplaceAll(match[5], "_bx2", "_bias_x2"), "_")[1:]
	for _, modifier := range s.modifiers {
		if !modifierPattern.MatchString(modifier) {
			t.Refuse("unknown modifier %s", amd.Quote("_"+modifier))
		}
	}
	return s
}

// lane returns one word of a source, with its modifiers applied. as is the type of the operand, which decides what
// _abs and _neg mean.
func (t *translator) lane(s *source, lane int, as ir.Type) *ir.Value {
	var word *ir.Value
	if from := strings.IndexByte(amd.LaneNames, s.selectors[lane]); from < 0 {
		word = t.Selector(s.selectors[lane])
	} else {
		if s.words[from] == nil {
			s.words[from] = t.read(s.register, from)
		}
		word = s.words[from]
	}
	for _, modifier := range floatModifiers {
		if slices.Contains(s.modifiers, modifier.name) {
			word = emit.Bits(t.Builder, modifier.apply(t.Machine, t.Reinterpret(word, ir.F32)))
		}
	}
	signed := as != ir.F64 || lane%2 == 1 // the low word of a double has no sign
	if slices.Contains(s.modifiers, "abs") && signed {
		word = t.OpConst(ir.And, word, signBit-1)
	}
	negated := slices.ContainsFunc(s.modifiers, func(modifier string) bool {
		lanes, negates := strings.CutPrefix(modifier, "neg")
		return negates && (lanes == "" || strings.IndexByte(lanes, amd.LaneNames[lane]) >= 0)
	})
	switch {
	case !negated || !signed:
		return word
	case as == ir.I64:
		t.Refuse("_neg does not apply to an integer of 64 bits")
	case as == ir.I32:
		return t.Op(ir.Sub, t.Word(0), word)
	}
	return t.OpConst(ir.Xor, word, signBit)
}

// scalar returns the first lane of a source, as an integer.
func (t *translator) scalar(text string) *ir.Value { return t.lane(t.source(text), 0, ir.I32) }

// words are the lanes of a result. Those that are not wanted are nil.
type words = [amd.Lanes]*ir.Value

// A destination is an operand to write.
type destination struct {
	register
	wanted [amd.Lanes]bool // the lanes that get the result
	forced words           // the lanes that the mask sets to 0 or 1.0
}

func (t *translator) destination(text string) *destination {
	match := destinationPattern.FindStringSubmatch(text)
	if match == nil {
		t.Refuse("%s is not a destination", amd.Quote(text))
	}
	d := &destination{register: t.register(match)}
	mask := match[4]
	if mask == "" {
		mask = amd.LaneNames
	}
	for position := range len(mask) {
		switch lane := strings.IndexByte(amd.LaneNames, mask[position]); {
		case lane >= 0 && (lane == position || len(mask) < amd.Lanes && lane > position):
			d.wanted[lane] = true
		case lane >= 0:
			t.Refuse("the lanes in the mask of %s are out of order", amd.Quote(text))
		case mask[position] != '_':
			d.forced[position] = t.Selector(mask[position])
		}
	}
	return d
}

// fill returns the words to write: compute's for the wanted lanes, and the constants for the forced ones.
func (d *destination) fill(compute func(lane int) *ir.Value) words {
	result := d.forced
	for lane, wanted := range d.wanted {
		if wanted {
			result[lane] = compute(lane)
		}
	}
	return result
}

// assign writes a result to a destination. It computes all lanes before it writes any, as a source may be the same
// register.
func (t *translator) assign(d *destination, compute func(lane int) *ir.Value) {
	result := d.fill(compute)
	name, isVariable := t.variable(d.register)
	switch {
	case d.kind == "x":
		t.Store(t.element(d.register), result)
	case !isVariable:
		t.Refuse("%s cannot be written", amd.Quote(d.kind+d.number))
	default:
		for lane, word := range result {
			if word != nil {
				t.Write(name, lane, word)
			}
		}
	}
}

// broadcast writes one word to every lane that a destination wants.
func (t *translator) broadcast(text string, word *ir.Value) {
	t.assign(t.destination(text), func(int) *ir.Value { return word })
}
