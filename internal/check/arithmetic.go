package check

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// The topics of the arithmetic checks. Each notice has the operands that matter, and names the operation or the type.
var (
	divisionTopic   = ir.NewVariadicTopic[struct{}]("division").Topic
	overflowTopic   = ir.NewVariadicTopic[struct{}]("overflow").Topic
	conversionTopic = ir.NewVariadicTopic[struct{}]("conversion").Topic
	nanTopic        = ir.NewVariadicTopic[struct{}]("nan").Topic // the result comes first
)

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.SDiv: "/", ir.UDiv: "/", ir.SRem: "%", ir.URem: "%",
	ir.FAdd: "+", ir.FSub: "-", ir.FMul: "*", ir.FDiv: "/",
}

var integerNames = map[ir.Type]string{ir.I1: "bool", ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long"}

func insertArithmetic(f *ir.Function, _ *Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		overflow := ir.Notice{Topic: overflowTopic, Text: operators[v.Op]}
		switch v.Op {
		case ir.Add, ir.Sub, ir.Mul:
			if v.Int == ir.SignedArithmetic {
				notify(b, b.Op(v.Op.OverflowTest(), v.Args...), overflow, v.Args...)
			}
		case ir.SDiv, ir.SRem:
			least := b.OpConst(ir.Eq, v.Args[0], 1<<(v.Type.Bits()-1))
			notify(b, all(b, least, b.OpConst(ir.Eq, v.Args[1], v.Type.Mask())), overflow, v.Args...)
			fallthrough
		case ir.UDiv, ir.URem:
			notify(b, b.OpConst(ir.Eq, v.Args[1], 0), ir.Notice{Topic: divisionTopic, Text: operators[v.Op]}, v.Args[1])
		case ir.FToS, ir.FToU:
			checkConversion(b, v)
		}
		return v
	})
}

func checkConversion(b *ir.Builder, v *ir.Value) {
	x, name := v.Args[0], integerNames[v.Type]
	least, limit := 0.0, math.Ldexp(1, int(v.Type.Bits()))
	if v.Op == ir.FToS {
		least, limit = -limit/2, limit/2
	} else {
		name = "u" + name
	}
	fits := all(b, b.Op(ir.FLe, emit.Real(b, x.Type, least), b.Op(ir.FTrunc, x)), b.Op(ir.FLt, x, emit.Real(b, x.Type, limit)))
	notify(b, b.Not(fits), ir.Notice{Topic: conversionTopic, Text: name}, x)
}

// insertNaN reports a result that is not finite although every floating-point operand is.
func insertNaN(f *ir.Function, _ *Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		name, operands := operators[v.Op], v.Args
		switch {
		case !v.Type.IsFloat():
			return v
		case v.Op == ir.Extract:
			name, operands = builtins.Spell(v.Args[0].Aux.(*ir.Function)).Name, v.Args[0].Args
		case v.Op == ir.FMA || v.Op == ir.Sqrt:
			name = v.Op.String()
		case v.Op == ir.FConv:
			name = "convert_float"
		case name == "":
			return v
		}
		finite := func(x *ir.Value) *ir.Value {
			return b.Op(ir.FLt, b.Op(ir.FAbs, x), emit.Real(b, x.Type, math.Inf(1)))
		}
		made, fromFloats := b.Not(finite(b.Append(v))), false
		for _, operand := range operands {
			if operand.Type.IsFloat() {
				made, fromFloats = all(b, made, finite(operand)), true
			}
		}
		if fromFloats {
			notify(b, made, ir.Notice{Topic: nanTopic, Text: name}, append([]*ir.Value{v}, operands...)...)
		}
		return v
	})
}

// operand spells an argument of an event as a number.
func (e *event) operand(i int) string {
	switch t, bits := e.notify.Args[i+1].Type, e.args[i]; t {
	case ir.F32, ir.F64:
		return t.FormatFloat(bits)
	default:
		return strconv.FormatInt(t.Signed(bits), 10)
	}
}

func explainDivision(_ *LaunchInfo, t *tally, f *finding.Finding) {
	f.Message = "integer division by zero"
	if t.first.Text == "%" {
		f.Message = "integer remainder by zero"
	}
	f.Detail = "clinic gives 0; a device may give anything"
}

func explainOverflow(_ *LaunchInfo, t *tally, f *finding.Finding) {
	e := &t.first
	f.Message = fmt.Sprintf("signed overflow of '%s' in %s", integerNames[e.notify.Args[1].Type], e.Text)
	f.Detail = fmt.Sprintf("%s %s %s does not fit", e.operand(0), e.Text, e.operand(1))
	f.Hint = "use a wider type, or an unsigned one if it is meant to wrap"
}

func explainConversion(_ *LaunchInfo, t *tally, f *finding.Finding) {
	f.Message = fmt.Sprintf("conversion to '%s' is out of range", t.first.Text)
	f.Detail = fmt.Sprintf("the value is %s; devices differ in what they give for it", t.first.operand(0))
	f.Hint = fmt.Sprintf("convert_%s_sat gives the nearest value in range", t.first.Text)
}

func explainNaN(_ *LaunchInfo, t *tally, f *finding.Finding) {
	e := &t.first
	var operands []string
	for i := range e.args[1:] {
		operands = append(operands, e.operand(i+1))
	}
	expression, what := fmt.Sprintf("%s(%s)", e.Text, strings.Join(operands, ", ")), "an infinity"
	if len(e.Text) == 1 {
		expression = strings.Join(operands, " "+e.Text+" ")
	}
	if e.operand(0) == "NaN" {
		what = "a NaN"
	}
	f.Message = fmt.Sprintf("'%s' makes %s from finite values", e.Text, what)
	f.Detail = fmt.Sprintf("%s is %s", expression, e.operand(0))
}
