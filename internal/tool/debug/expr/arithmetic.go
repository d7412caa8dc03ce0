package expr

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// operate applies an operation of the IR to scalars, so the result has exactly the bits that a kernel would get. If an
// operand is known only to a running kernel, it emits the operation instead.
func (c *evaluator) operate(op ir.Op, result, operand ir.Type, args ...scalar) (x scalar) {
	if slices.ContainsFunc(args, func(arg scalar) bool { return arg.code != nil }) {
		codes := make([]*ir.Value, len(args))
		for i, arg := range args {
			codes[i] = c.code(arg, operand)
		}
		return scalar{code: c.compiler.Emit(op, result, codes...)}
	}
	var bits [3]uint64
	for i, arg := range args {
		bits[i] = arg.bits
		x.undefined = x.undefined || arg.undefined
	}
	x.bits = ir.Evaluator(op, result, operand)(bits[0], bits[1], bits[2])
	return x
}

// code returns a scalar as a value of the IR.
func (c *evaluator) code(x scalar, t ir.Type) *ir.Value {
	if x.code != nil {
		return x.code
	}
	return c.compiler.Const(t, x.bits)
}

func (c *evaluator) not(x scalar) scalar { return c.operate(ir.Xor, ir.I1, ir.I1, x, scalar{bits: 1}) }

// condition returns whether a scalar is not zero, as an I1.
func (c *evaluator) condition(v Value) scalar {
	v = c.read(v)
	if isVector(v.Type) {
		fail("a condition must be a scalar, not %s; use any() or all()", spell(v.Type))
	}
	return c.isTrue(v.lanes[0], v.Type)
}

func (c *evaluator) isTrue(x scalar, t *ir.DataType) scalar {
	if t.Kind != ir.FloatData {
		return c.operate(ir.Ne, ir.I1, machineType(t), x, scalar{})
	}
	return c.not(c.operate(ir.FEq, ir.I1, ir.F64, c.convertLane(x, t, doubleType), scalar{}))
}

// convert converts a value to another type with as many lanes, or copies a scalar into all lanes of a vector.
func (c *evaluator) convert(v Value, to *ir.DataType) Value {
	v = c.read(v)
	if isVector(v.Type) && laneCount(v.Type) != laneCount(to) {
		fail("%s cannot be converted to %s", spell(v.Type), spell(to))
	}
	converted := Value{Type: to, lanes: make([]scalar, laneCount(to))}
	for i := range converted.lanes {
		converted.lanes[i] = c.convertLane(v.lanes[i%len(v.lanes)], laneType(v.Type), laneType(to))
	}
	return converted
}

func (c *evaluator) convertLane(x scalar, from, to *ir.DataType) scalar {
	source, target := machineType(from), machineType(to)
	fromReal, toReal := from.Kind == ir.FloatData, to.Kind == ir.FloatData
	op := ir.ZExt
	switch {
	case fromReal && !isNumber(to), toReal && !isNumber(from):
		fail("%s cannot be converted to %s", spell(from), spell(to))
	case to.Kind == ir.BoolData:
		return c.operate(ir.ZExt, target, ir.I1, c.isTrue(x, from))
	case fromReal == toReal && source == target:
		if to.Kind != ir.PointerData {
			x.origin = nil
		}
		return x
	case fromReal && source == ir.I16:
		return c.convertLane(c.operate(ir.HalfToFloat, ir.F32, source, x), floatType, to)
	case toReal && target == ir.I16:
		return c.operate(ir.FloatToHalf, target, ir.F32, c.convertLane(x, from, floatType))
	case fromReal && toReal:
		op = ir.FConv
	case fromReal:
		op = variants{ir.FToS, ir.FToU, ir.Invalid}.of(to)
	case toReal:
		op = variants{ir.SToF, ir.UToF, ir.Invalid}.of(from)
	case target < source:
		op = ir.Trunc
	case from.Kind == ir.SignedData:
		op = ir.SExt
	}
	return c.operate(op, target, source, x)
}

// variants are the operations that one operator stands for, by the type of its operands. ir.Invalid marks a kind of
// type for which the operator is not defined.
type variants struct{ signed, unsigned, real ir.Op }

func (v variants) of(t *ir.DataType) ir.Op {
	op := v.unsigned
	switch laneType(t).Kind {
	case ir.SignedData:
		op = v.signed
	case ir.FloatData:
		op = v.real
	}
	if op == ir.Invalid || laneType(t).Kind == ir.FloatData && laneType(t).Size == 2 {
		fail("the operation is not defined for %s", spell(t))
	}
	return op
}

var operators = map[string]variants{
	"+": {ir.Add, ir.Add, ir.FAdd}, "-": {ir.Sub, ir.Sub, ir.FSub}, "*": {ir.Mul, ir.Mul, ir.FMul},
	"/": {ir.SDiv, ir.UDiv, ir.FDiv}, "%": {ir.SRem, ir.URem, ir.Invalid},
	"&": {ir.And, ir.And, ir.Invalid}, "|": {ir.Or, ir.Or, ir.Invalid}, "^": {ir.Xor, ir.Xor, ir.Invalid},
	"<<": {ir.Shl, ir.Shl, ir.Invalid}, ">>": {ir.AShr, ir.LShr, ir.Invalid},
	"==": {ir.Eq, ir.Eq, ir.FEq}, "<": {ir.SLt, ir.ULt, ir.FLt}, "<=": {ir.SLe, ir.ULe, ir.FLe},
}

// lanewise converts the operands to a type, and applies an operation to each lane.
func (c *evaluator) lanewise(t *ir.DataType, op ir.Op, operands ...Value) Value {
	for i, operand := range operands {
		operands[i] = c.convert(operand, t)
	}
	result := Value{Type: t}
	machine := machineType(laneType(t))
	if op.IsComparison() {
		result.Type = intType
		if isVector(t) {
			result.Type = vectorOf(scalarType(ir.SignedData, t.Element.Size), laneCount(t))
		}
	}
	for lane := range laneCount(t) {
		args := make([]scalar, len(operands))
		for i, operand := range operands {
			args[i] = operand.lanes[lane]
		}
		if op.IsDivision() && args[1] == (scalar{}) {
			fail("division by zero")
		}
		if op.IsDivision() && args[1].code != nil {
			c.compiler.FailsIf(c.compiler.OpConst(ir.Eq, args[1].code, 0))
		}
		var x scalar
		switch answer := machineType(laneType(result.Type)); {
		case !op.IsComparison():
			x = c.operate(op, machine, machine, args...)
		case isVector(t): // a comparison of vectors gives -1 for true
			x = c.operate(ir.SExt, answer, ir.I1, c.operate(op, ir.I1, machine, args...))
		default:
			x = c.operate(ir.ZExt, answer, ir.I1, c.operate(op, ir.I1, machine, args...))
		}
		result.lanes = append(result.lanes, x)
	}
	return result
}

func (c *evaluator) infix(operator string, x, y Value) Value {
	switch operator {
	case "@":
		return c.repeat(x, c.integer(y))
	case ">":
		return c.infix("<", y, x)
	case ">=":
		return c.infix("<=", y, x)
	case "!=":
		return c.prefix("!", c.infix("==", x, y))
	}
	x, y = c.read(x), c.read(y)
	if x.Type.Kind == ir.PointerData || y.Type.Kind == ir.PointerData {
		return c.onPointers(operator, x, y)
	}
	t := commonType(x.Type, y.Type)
	if op := operators[operator].of(t); !op.IsShift() || isVector(t) {
		return c.lanewise(t, op, x, y)
	}
	t = promoted(x.Type) // the type of a scalar shift depends on its left operand alone
	return c.lanewise(t, operators[operator].of(t), x, y)
}

// repeat evaluates first@count: an array of count elements that starts at first.
func (c *evaluator) repeat(first Value, count int64) Value {
	if first.block == nil || first.swizzle != nil || first.Type.Size == 0 {
		fail("the left side of @ must be in memory")
	}
	if count <= 0 || count > int64(len(first.block.Bytes)) {
		fail("'%s' does not have %d elements", first.block.Name, count)
	}
	return Place(first.block, first.offset, ArrayOf(first.Type, uint64(count)))
}

// onPointers applies an infix operator of which at least one operand is a pointer.
func (c *evaluator) onPointers(operator string, x, y Value) Value {
	if operator == "+" && isInteger(x.Type) {
		x, y = y, x
	}
	switch op := operators[operator].unsigned; {
	case op.IsComparison() && x.Type.Kind != ir.FloatData && y.Type.Kind != ir.FloatData:
		return c.lanewise(ulongType, op, x, y)
	case (op == ir.Add || op == ir.Sub) && isInteger(y.Type):
		distance := c.lanewise(longType, ir.Mul, y, number(longType, elementSize(x.Type)))
		moved := c.lanewise(longType, op, x, distance)
		moved.Type = x.Type
		moved.lanes[0].origin = x.lanes[0].origin
		return moved
	case op == ir.Sub && x.Type.Kind == y.Type.Kind:
		return c.lanewise(longType, ir.SDiv, c.lanewise(longType, op, x, y), number(longType, elementSize(x.Type)))
	}
	fail("%s is not defined for %s and %s", operator, spell(x.Type), spell(y.Type))
	return Value{}
}

func (c *evaluator) prefix(operator string, x Value) Value {
	switch operator {
	case "*":
		return c.dereference(x)
	case "&":
		if x.block == nil || x.swizzle != nil {
			fail("only what is in memory has an address")
		}
		return Pointer(x.block, x.offset, x.Type)
	case "!":
		return c.infix("==", x, number(intType, 0))
	}
	switch t := commonType(x.Type, x.Type); {
	case operator == "+":
		return c.convert(x, t)
	case operator == "~":
		return c.lanewise(t, operators["^"].of(t), x, number(longType, ^uint64(0)))
	case laneType(t).Kind == ir.FloatData:
		return c.lanewise(t, variants{real: ir.FNeg}.of(t), x)
	default:
		return c.lanewise(t, ir.Sub, number(intType, 0), x)
	}
}
