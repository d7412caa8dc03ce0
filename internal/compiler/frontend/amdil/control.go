package amdil

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
)

// A translator emits the IR for a program. It expands every call in place, because all functions share the
// registers.
type translator struct {
	*amd.Machine
	*program
	frame *frame
}

// A frame is the state of one expansion of a routine.
type frame struct {
	*routine
	caller     *frame
	call       *ir.Pos
	prefix     string // for the names of a macro's registers; empty in a function
	exit       *ir.Block
	constructs []*construct // the open ones, with the innermost last
}

// A construct is an if, a loop or a switch.
type construct struct {
	kind  string
	pos   *ir.Pos
	after *ir.Block // where control goes on after the construct
	// other depends on the kind. For an if it is the else branch, or nil once that has begun.
	// For a loop it is the start, and for a switch it is the block that tests the next case.
	other *ir.Block

	subject   *ir.Value // the value that a switch tests
	otherwise *ir.Block // where a switch goes if no case matches
}

// The kinds of construct.
const (
	ifKind     = "if"
	loopKind   = "whileloop"
	switchKind = "switch"
)

// maxCallDepth is far above what any GPU takes.
const maxCallDepth = 256

func (t *translator) kernel() {
	t.expand(t.main, "")
	if t.entry != nil {
		t.Pos = nil
		t.expand(t.entry, "")
	}
}

// expand emits the body of a routine at the current place.
func (t *translator) expand(r *routine, prefix string) {
	depth := 0
	for f := t.frame; f != nil; f = f.caller {
		depth++
		if f.routine == r {
			t.Refuse("'%s' calls itself, which is not supported", r.name)
		} else if depth == maxCallDepth {
			t.Refuse("calls are nested more than %d deep", maxCallDepth)
		}
	}
	f := &frame{routine: r, caller: t.frame, call: t.Pos, prefix: prefix, exit: t.Func.NewBlock()}
	t.frame = f
	for _, in := range r.body {
		pos := in.pos
		pos.Function = r.name
		pos.Caller = f.call
		t.At(pos)
		in.emit(t, in)
	}
	for _, open := range f.constructs {
		amd.Refuse(open.pos, "this '%s' has no end", open.kind)
	}
	t.Enter(f.exit)
	t.frame = f.caller
	t.Pos = f.call
}

// A test gives the condition of an instruction, from its first operands.
type test func(*translator, *instruction) *ir.Value

func isZero(t *translator, in *instruction) *ir.Value {
	return t.OpConst(ir.Eq, t.scalar(in.operands[0]), 0)
}

func isNotZero(t *translator, in *instruction) *ir.Value { return t.Not(isZero(t, in)) }

func relation(t *translator, in *instruction) *ir.Value {
	less, atMost := amd.Plain(ir.FLt, ir.F32, 2), amd.Plain(ir.FLe, ir.F32, 2)
	o := choice(in, "relop", map[string]amd.Operation{
		"eq": floatEqual, "ne": floatEqual.Then(amd.Not),
		"lt": less, "le": atMost, "gt": less.Reversed(), "ge": atMost.Reversed(),
	})
	operand := func(i int) *ir.Value { return t.lane(t.source(in.operands[i]), 0, ir.F32) }
	return t.OpConst(ir.Ne, o.Apply(t.Machine, operand(0), operand(1)), 0)
}

var controlOpcodes = map[string]*opcode{
	"nop": {emit: func(*translator, *instruction) {}},

	"if_logicalz":  {arity: 1, emit: branch(isZero)},
	"if_logicalnz": {arity: 1, emit: branch(isNotZero)},
	"ifc":          {arity: 2, accepts: "relop", emit: branch(relation)},
	"else":         {emit: (*translator).otherwise},
	"endif":        {emit: (*translator).endIf},

	"whileloop":          {emit: (*translator).loop},
	"endloop":            {emit: (*translator).endLoop},
	"break":              {emit: jump(nil, breakTarget)},
	"break_logicalz":     {arity: 1, emit: jump(isZero, breakTarget)},
	"break_logicalnz":    {arity: 1, emit: jump(isNotZero, breakTarget)},
	"breakc":             {arity: 2, accepts: "relop", emit: jump(relation, breakTarget)},
	"continue":           {emit: jump(nil, continueTarget)},
	"continue_logicalz":  {arity: 1, emit: jump(isZero, continueTarget)},
	"continue_logicalnz": {arity: 1, emit: jump(isNotZero, continueTarget)},
	"continuec":          {arity: 2, accepts: "relop", emit: jump(relation, continueTarget)},

	"switch":    {arity: 1, emit: (*translator).startSwitch},
	"case":      {arity: 1, emit: (*translator).label},
	"default":   {emit: (*translator).label},
	"endswitch": {emit: (*translator).endSwitch},

	"call":           {arity: 1, emit: call(nil)},
	"call_logicalz":  {arity: 2, emit: call(isZero)},
	"call_logicalnz": {arity: 2, emit: call(isNotZero)},
	"mcall":          {arity: 2, emit: (*translator).callMacro},
	"ret":            {emit: jump(nil, returnTarget)},
	"ret_dyn":        {emit: jump(nil, returnTarget)},
	"ret_logicalz":   {arity: 1, emit: jump(isZero, returnTarget)},
	"ret_logicalnz":  {arity: 1, emit: jump(isNotZero, returnTarget)},
}

func (t *translator) begin(kind string) *construct {
	c := &construct{kind: kind, pos: t.Pos, after: t.Func.NewBlock(), other: t.Func.NewBlock()}
	t.frame.constructs = append(t.frame.constructs, c)
	return c
}

// innermost returns the construct that an instruction belongs to.
func (t *translator) innermost(in *instruction, kind string) *construct {
	open := t.frame.constructs
	if len(open) == 0 || open[len(open)-1].kind != kind {
		t.Refuse("this '%s' belongs to no '%s'", in.name, kind)
	}
	return open[len(open)-1]
}

// finish ends the innermost construct c, and goes on after it. If c still has an other block, that jumps to target.
// If not, the current block does.
func (t *translator) finish(c *construct, target *ir.Block) {
	t.frame.constructs = t.frame.constructs[:len(t.frame.constructs)-1]
	if c.other != nil {
		t.Jump(c.after)
		t.Block = c.other
	}
	t.Jump(target)
	t.Block = c.after
}

func branch(holds test) func(*translator, *instruction) {
	return func(t *translator, in *instruction) {
		condition := holds(t, in)
		then := t.Func.NewBlock()
		t.Branch(condition, then, t.begin(ifKind).other)
		t.Block = then
	}
}

func (t *translator) otherwise(in *instruction) {
	c := t.innermost(in, ifKind)
	if c.other == nil {
		t.Refuse("the 'if' on line %d already has an 'else'", c.pos.Line)
	}
	t.Jump(c.after)
	t.Block = c.other
	c.other = nil
}

func (t *translator) endIf(in *instruction) {
	c := t.innermost(in, ifKind)
	t.finish(c, c.after)
}

func (t *translator) loop(*instruction) { t.Enter(t.begin(loopKind).other) }

func (t *translator) endLoop(in *instruction) {
	c := t.innermost(in, loopKind)
	start := c.other
	c.other = nil
	t.finish(c, start)
}

func (t *translator) enclosing(in *instruction, kinds ...string) *construct {
	for _, c := range slices.Backward(t.frame.constructs) {
		if slices.Contains(kinds, c.kind) {
			return c
		}
	}
	t.Refuse("this '%s' is in no loop", in.name)
	return nil
}

func breakTarget(t *translator, in *instruction) *ir.Block {
	return t.enclosing(in, loopKind, switchKind).after
}

func continueTarget(t *translator, in *instruction) *ir.Block { return t.enclosing(in, loopKind).other }

func returnTarget(t *translator, _ *instruction) *ir.Block { return t.frame.exit }

// jump returns the emitter of a break, a continue or a return. It is unconditional if holds is nil.
func jump(holds test, target func(*translator, *instruction) *ir.Block) func(*translator, *instruction) {
	return func(t *translator, in *instruction) {
		if holds == nil {
			t.Leave(target(t, in))
		} else {
			t.LeaveIf(holds(t, in), target(t, in))
		}
	}
}

func (t *translator) startSwitch(in *instruction) {
	subject := t.scalar(in.operands[0])
	c := t.begin(switchKind)
	c.subject = subject
	c.otherwise = c.after
	t.Leave(c.other)
}

// label emits a case or a default. The code before it falls through, and a case adds its test to the chain of
// tests.
func (t *translator) label(in *instruction) {
	c := t.innermost(in, switchKind)
	body := t.Func.NewBlock()
	t.Jump(body)
	if len(in.operands) == 0 {
		c.otherwise = body
	} else {
		value, err := strconv.ParseInt(in.operands[0], 0, 64)
		if err != nil || value < math.MinInt32 || value > math.MaxUint32 {
			t.Refuse("%s is no integer of 32 bits", amd.Quote(in.operands[0]))
		}
		t.Block = c.other
		t.LeaveIf(t.OpConst(ir.Eq, c.subject, uint64(value)), body)
		c.other = t.Block
	}
	t.Block = body
}

func (t *translator) endSwitch(in *instruction) {
	c := t.innermost(in, switchKind)
	t.finish(c, c.otherwise)
}

// call returns the emitter of a call. It is unconditional if holds is nil.
func call(holds test) func(*translator, *instruction) {
	return func(t *translator, in *instruction) {
		number := in.operands[len(in.operands)-1]
		if t.functions[number] == nil {
			t.Refuse("there is no function %s", amd.Quote(number))
		}
		after := t.Func.NewBlock()
		if holds != nil {
			t.LeaveIf(t.Not(holds(t, in)), after)
		}
		t.expand(t.functions[number], "")
		t.Enter(after)
	}
}

// callMacro copies the inputs to the macro's registers in0, in1 and so on, expands it, and copies out0, out1 and so
// on to the outputs.
func (t *translator) callMacro(in *instruction) {
	macro := t.macros[in.options[""]]
	if macro == nil {
		t.Refuse("there is no macro %s in this text", amd.Quote(in.options[""]))
	}
	list := func(i int) []string {
		return amd.SplitOperands(strings.TrimSuffix(strings.TrimPrefix(in.operands[i], "("), ")"))
	}
	outputs := list(0)
	inputs := list(1)
	prefix := macro.name + "_"
	if len(outputs) != macro.outputs || len(inputs) != macro.inputs {
		t.Refuse("the macro takes %d outputs and %d inputs", macro.outputs, macro.inputs)
	}
	for i, text := range inputs {
		s := t.source(text)
		for lane := range amd.Lanes {
			t.Write(fmt.Sprint(prefix, "in", i), lane, t.lane(s, lane, ir.F32))
		}
	}
	t.expand(macro, prefix)
	for i, text := range outputs {
		t.assign(t.destination(text), func(lane int) *ir.Value { return t.Read(fmt.Sprint(prefix, "out", i), lane) })
	}
}
