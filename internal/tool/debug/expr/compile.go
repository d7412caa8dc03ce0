package expr

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A Compiler turns a condition into code, so that a conditional breakpoint need not stop the kernel to test it.
//
// It is the usual evaluator, with scalars that are values of the IR wherever only the running kernel knows their bits.
// The code cannot always tell what Expression.Holds would say: an index may be out of bounds, a value may be
// uninitialised, or a part of the condition may be impossible to compile. The code then says that it is unsure.
type Compiler struct {
	*ir.Builder
	// All three are of type ir.I1.
	reached *ir.Value // whether &&, || and ?: lead to the part that is being compiled
	fails   *ir.Value // whether evaluating the condition gives an error
	inexact *ir.Value // whether the condition may be false although its code gives true
}

// NewCompiler returns a compiler for one condition, which emits with a builder.
func NewCompiler(b *ir.Builder) *Compiler {
	return &Compiler{Builder: b, reached: b.Func.Bool(true), fails: b.Func.Bool(false), inexact: b.Func.Bool(false)}
}

// FailsIf says that the operation which is being compiled is an error if a test holds.
func (c *Compiler) FailsIf(test *ir.Value) { c.fails = c.Op(ir.Or, c.fails, c.All(c.reached, test)) }

// InexactIf says that the value which is being compiled may be uninitialised if a test holds.
func (c *Compiler) InexactIf(test *ir.Value) {
	c.inexact = c.Op(ir.Or, c.inexact, c.All(c.reached, test))
}

// Compile emits two tests of type ir.I1. Where unsure is false, Expression.Holds would give holds and no error.
// The scope's variables must lie in blocks that are Running or that never change, and its Item is not used.
func (c *Compiler) Compile(e *Expression, scope Scope) (holds, unsure *ir.Value) {
	holds = c.condition(e, scope)
	return holds, c.Op(ir.Or, c.fails, c.All(holds, c.inexact))
}

// condition compiles each operand of && and || by itself. One that cannot be compiled counts as true and inexact, so
// the others can still rule a hit out.
func (c *Compiler) condition(e *Expression, scope Scope) (holds *ir.Value) {
	if e.form == infix && (e.text == "&&" || e.text == "||") {
		left := c.condition(e.operands[0], scope)
		op, undecided := ir.And, left
		if e.text == "||" {
			op, undecided = ir.Or, c.Not(left)
		}
		defer c.restrict(undecided)()
		return c.Op(op, left, c.condition(e.operands[1], scope))
	}
	err := func() (err error) {
		defer fault.Refused(&err)
		evaluator := &evaluator{scope, c}
		holds = evaluator.code(evaluator.condition(evaluator.evaluate(e)), ir.I1)
		return nil
	}()
	if err != nil {
		holds = c.Func.Bool(true)
		c.InexactIf(holds)
	}
	return holds
}

// restrict says that the next parts of the condition are evaluated only if a test holds, until undo is called.
func (c *Compiler) restrict(test *ir.Value) (undo func()) {
	outer := c.reached
	c.reached = c.All(outer, test)
	return func() { c.reached = outer }
}

// evaluateIf evaluates an operand that counts only if a test holds. The test need be known only to the running kernel.
func (c *evaluator) evaluateIf(test scalar, e *Expression) Value {
	if test.code != nil {
		defer c.compiler.restrict(test.code)()
	}
	return c.read(c.evaluate(e))
}

// choose compiles a ?: whose test only the running kernel knows.
func (c *evaluator) choose(test scalar, e *Expression) Value {
	yes, no := c.evaluateIf(test, e.operands[1]), c.evaluateIf(c.not(test), e.operands[2])
	t := commonType(yes.Type, no.Type)
	machine := machineType(laneType(t))
	yes, no = c.convert(yes, t), c.convert(no, t)
	for i := range yes.lanes {
		chosen := c.compiler.Select(test.code, c.code(yes.lanes[i], machine), c.code(no.lanes[i], machine))
		yes.lanes[i] = scalar{code: chosen}
	}
	return yes
}

// Running stands for the contents of a block that only the running kernel has.
type Running struct {
	Compiler *Compiler
	// Start is the address of the block. It and the addresses made from it are constants where that is possible.
	Start *ir.Value
	// Load returns the number or the pointer that lies at an address in the block's object.
	Load func(address *ir.Value, t *ir.DataType) (Value, error)
}

func (r *Running) address(offset uint64) *ir.Value {
	if r.Start.Op == ir.Const {
		return r.Compiler.Const(ir.I64, r.Start.Int+offset)
	}
	return r.Compiler.OpConst(ir.Add, r.Start, offset)
}

// Computed returns a number that only the running kernel knows. Each lane's code has the MachineType of the lane.
func Computed(t *ir.DataType, lanes ...*ir.Value) Value {
	v := Value{Type: t}
	for _, code := range lanes {
		v.lanes = append(v.lanes, scalarOf(code))
	}
	return v
}

func scalarOf(code *ir.Value) scalar {
	if code.Op == ir.Const {
		return scalar{bits: code.Int}
	}
	return scalar{code: code}
}
