package arith

import (
	"fmt"
	"strings"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// NaNCheck is the check that --checks calls nan. It reports each result that is a NaN or an infinity although every
// floating-point operand is finite. So it shows where such a value arises, and not where it spreads to.
var NaNCheck = &check.Check{
	Name:    "nan",
	Phase:   check.TestValues,
	Enabled: check.WhenChosen(options.NaN),
	Insert:  insertNaN,
	Rules: []check.Rule{
		{Topic: nanTopic.Topic, Classify: check.AsError(finding.NaN), Explain: explainNaN, BlamesOperands: true},
	},
}

// nanTopic has the operands after the result. Its text is the operator, or the name of the function.
var nanTopic = ir.NewVariadicTopic[struct{ Result uint64 }]("nan")

func insertNaN(f *ir.Function, _ *check.Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		name, operands := floatOperation(v)
		if name == "" {
			return v
		}
		result := emit.Widen(b, b.Append(v), max(v.Type, ir.F32))
		arises := b.Not(emit.IsFinite(b, result))
		hasFloats := false
		for _, operand := range operands {
			if operand.Type.IsFloat() {
				arises = b.All(arises, emit.IsFinite(b, operand))
				hasFloats = true
			}
		}
		if hasFloats {
			nanTopic.WithText(name).Emit(b, arises, append([]*ir.Value{result}, operands...)...)
		}
		return v
	})
}

// floatOperation returns the name that the source has for v, and its operands.
// The name is empty unless v is an operation that can make a NaN or an infinity.
func floatOperation(v *ir.Value) (name string, operands []*ir.Value) {
	switch {
	case v.Op == ir.FloatToHalf: // arithmetic on halves is done in floats, and overflows here
		return "convert_half", v.Args
	case !v.Type.IsFloat():
		return "", nil
	case v.Op == ir.Extract:
		call := v.Args[0]
		return builtins.Spell(call.Aux.(*ir.Function)).Name, call.Args
	case v.Op == ir.FMA || v.Op == ir.Sqrt:
		return v.Op.String(), v.Args
	case v.Op == ir.FConv:
		return "convert_float", v.Args
	}
	return operators[v.Op], v.Args
}

func explainNaN(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	name := t.First.Text
	numbers := t.First.Numbers()
	result, operands := numbers[0], numbers[1:]

	expression := fmt.Sprintf("%s(%s)", name, strings.Join(operands, ", "))
	if len(name) == 1 { // an operator
		expression = strings.Join(operands, " "+name+" ")
	}
	what := "an infinity"
	if result == "NaN" {
		what = "a NaN"
	}
	f.Message = fmt.Sprintf("'%s' makes %s from finite values", name, what)
	f.Detail = fmt.Sprintf("%s is %s", expression, result)
}
