// Package arith finds arithmetic whose result OpenCL leaves undefined: integer division by zero, signed overflow,
// conversion of a floating-point number that is out of range, and operands that a built-in function does not allow.
// On request it also finds where NaNs arise.
package arith

import (
	"fmt"
	"math"

	"clinic/internal/check"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is the check that --checks calls arith.
var Check = &check.Check{
	Name:    "arith",
	Phase:   check.TestValues,
	Enabled: check.WhenChosen(options.Arith),
	Insert:  insert,
	Adopts:  []*ir.Topic{undefinedRule.Topic},
	Rules: []check.Rule{
		undefinedRule,
		{Topic: divisionTopic.Topic, Classify: check.AsError(finding.DivisionByZero), Explain: explainDivision},
		{
			Topic: overflowTopic.Topic, Classify: check.AsWarning(finding.Overflow), Explain: explainOverflow,
			BlamesOperands: true,
		},
		{
			Topic: conversionTopic.Topic, Classify: check.AsWarning(finding.Overflow), Explain: explainConversion,
			BlamesOperands: true,
		},
	},
}

// Each field of a topic's struct receives the bits of one value, whatever its type. A notice may also have a fixed
// text: here the operator of a division or an overflow, and the type of a conversion's result.
var (
	divisionTopic   = ir.NewTopic[struct{ Divisor uint64 }]("division")
	overflowTopic   = ir.NewTopic[struct{ Left, Right uint64 }]("overflow")
	conversionTopic = ir.NewTopic[struct{ Operand uint64 }]("conversion")
)

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.SDiv: "/", ir.UDiv: "/", ir.SRem: "%", ir.URem: "%",
	ir.FAdd: "+", ir.FSub: "-", ir.FMul: "*", ir.FDiv: "/",
}

var integerNames = map[ir.Type]string{ir.I1: "bool", ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long"}

// insert puts a test before each operation that may go wrong.
func insert(f *ir.Function, _ *check.Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op.CanOverflow() && v.Int == ir.SignedArithmetic:
			overflows := b.Op(v.Op.OverflowTest(), v.Args...)
			overflowTopic.WithText(operators[v.Op]).Emit(b, overflows, v.Args...)
		case v.Op.IsDivision():
			testDivision(b, v)
		case v.Op == ir.FToS || v.Op == ir.FToU:
			testConversion(b, v)
		}
		return v
	})
}

func testDivision(b *ir.Builder, v *ir.Value) {
	dividend, divisor := v.Args[0], v.Args[1]
	if v.Op == ir.SDiv || v.Op == ir.SRem { // the least integer divided by -1 overflows
		isLeast := b.OpConst(ir.Eq, dividend, 1<<(v.Type.Bits()-1))
		byMinusOne := b.OpConst(ir.Eq, divisor, v.Type.Mask())
		overflowTopic.WithText(operators[v.Op]).Emit(b, b.All(isLeast, byMinusOne), dividend, divisor)
	}
	divisionTopic.WithText(operators[v.Op]).Emit(b, b.OpConst(ir.Eq, divisor, 0), divisor)
}

func testConversion(b *ir.Builder, v *ir.Value) {
	x := v.Args[0]
	name := integerNames[v.Type]
	least, limit := 0.0, math.Ldexp(1, int(v.Type.Bits()))
	if v.Op == ir.FToS {
		least, limit = -limit/2, limit/2
	} else {
		name = "u" + name
	}
	reachesLeast := b.Op(ir.FLe, emit.Real(b, x.Type, least), b.Op(ir.FTrunc, x))
	belowLimit := b.Op(ir.FLt, x, emit.Real(b, x.Type, limit))
	conversionTopic.WithText(name).Emit(b, b.Not(b.All(reachesLeast, belowLimit)), x)
}

func explainDivision(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	f.Message = "integer division by zero"
	if t.First.Text == "%" {
		f.Message = "integer remainder by zero"
	}
	f.Detail = "clinic gives 0; a device may give anything"
}

func explainOverflow(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	e := &t.First
	operands := overflowTopic.Args(e.Args)
	typ := overflowTopic.Operand(e.Notify, "Left").Type
	f.Message = fmt.Sprintf("signed overflow of '%s' in %s", integerNames[typ], e.Text)
	f.Detail = fmt.Sprintf("%d %s %d does not fit", typ.Signed(operands.Left), e.Text, typ.Signed(operands.Right))
	f.Hint = "use a wider type, or an unsigned one if it is meant to wrap"
}

func explainConversion(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	e := &t.First
	value := conversionTopic.Operand(e.Notify, "Operand").Type.FormatFloat(conversionTopic.Args(e.Args).Operand)
	f.Message = fmt.Sprintf("conversion to '%s' is out of range", e.Text)
	f.Detail = fmt.Sprintf("the value is %s; devices differ in what they give for it", value)
	f.Hint = fmt.Sprintf("convert_%s_sat gives the nearest value in range", e.Text)
}
