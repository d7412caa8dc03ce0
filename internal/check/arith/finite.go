package arith

import (
	"fmt"
	"math"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// FiniteCheck is a part of the check that --checks calls arith. The build options -cl-finite-math-only and
// -cl-fast-relaxed-math promise that there are no NaNs and no infinities, and a vendor's compiler then drops the code
// that handles them. The check finds the usual ways of breaking that promise:
//
//   - a division by zero;
//   - a variable that starts as INFINITY or NAN, and is then compared;
//   - a call of isnan, isinf or isfinite that meets such a value.
//
// It does not test the result of every operation. NaNCheck does that, on request.
var FiniteCheck = &check.Check{
	Name:    "finite",
	Phase:   check.TestValues,
	Enabled: check.WhenChosen(options.Arith),
	Insert:  insertFinite,
	Adopts:  []*ir.Topic{builtins.NotFiniteTopic.Topic},
	Rules: []check.Rule{{
		Topic: builtins.NotFiniteTopic.Topic, Classify: check.AsWarning(finding.Undefined), Explain: explainNotFinite,
		BlamesOperands: true,
	}},
}

// The texts of the notices that do not come from a function.
const (
	byDivision   = "/"
	byComparison = "<"
)

func insertFinite(f *ir.Function, _ *check.Inserted) {
	if !f.FiniteMath {
		check.Silence(f, builtins.NotFiniteTopic.Topic)
		return
	}
	usedUnguarded := findUnguardedUses(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.FDiv:
			if !usedUnguarded[v.ID] {
				break
			}
			byZero := b.Op(ir.FEq, v.Args[1], b.Const(v.Type, 0))
			builtins.NotFiniteTopic.WithText(byDivision).Emit(b, byZero, b.Append(v))
		case ir.FLt, ir.FLe, ir.FMin, ir.FMax:
			for _, operand := range v.Args {
				variable := operand.Unmarked()
				if variable.Op == ir.Phi && slices.ContainsFunc(variable.Args, isNonFiniteConstant) {
					builtins.NotFiniteTopic.WithText(byComparison).Emit(b, b.Not(emit.IsFinite(b, operand)), operand)
				}
			}
		}
		return v
	})
}

// findUnguardedUses tells, by ID, the values that have a use which no selection may guard. A division of vectors is
// made in all lanes, even in those that are guarded by ?: or select, and in those that nothing reads. A selection
// between vectors may reinterpret its arms as integers first, so a Bitcast counts as guarded too.
func findUnguardedUses(f *ir.Function) []bool {
	usedUnguarded := make([]bool, f.ValueCount())
	for v := range f.Values {
		if v.Op == ir.Select || v.Op == ir.Bitcast || v.Op == ir.Mark {
			continue
		}
		for _, arg := range v.Args {
			usedUnguarded[arg.ID] = true
		}
	}
	return usedUnguarded
}

func isNonFiniteConstant(v *ir.Value) bool {
	if v.Op != ir.Const {
		return false
	}
	x := v.Type.Float(v.Int)
	return math.IsInf(x, 0) || math.IsNaN(x)
}

func explainNotFinite(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	const promise = "although the build options promise finite numbers"
	value := t.First.Numbers()[0]
	switch t.First.Text {
	case byDivision:
		f.Message = fmt.Sprintf("a division by zero gives %s, %s", value, promise)
		f.Hint = "test the divisor first"
	case byComparison:
		f.Message = fmt.Sprintf("a comparison meets %s, %s", value, promise)
		f.Hint = "start with the greatest or the least finite number"
	default:
		f.Message = fmt.Sprintf("%s is given %s, %s", t.First.Text, value, promise)
		f.Hint = "a compiler may remove this test; look at the bits with as_uint"
	}
	f.Hint += ", or build without -cl-fast-relaxed-math and -cl-finite-math-only"
}
