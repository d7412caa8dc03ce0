package prove

import (
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/ir"
)

// drawMember returns an interval and one of its numbers.
func drawMember(t *rapid.T, typ ir.Type) (interval, uint64) {
	all := anyOf(typ)
	zeros := rapid.IntRange(0, 3).Draw(t, "zeros")
	if typ == ir.I1 {
		zeros = 0
	}
	draw := func() int64 { return rapid.Int64Range(all.lo, all.hi).Draw(t, "number") >> zeros << zeros }
	member := draw()
	return exactly(member).union(exactly(draw())).union(exactly(draw())), uint64(member) & typ.Mask()
}

func (r interval) has(typ ir.Type, bits uint64) bool {
	return !r.intersect(constant(typ, bits)).empty()
}

var integerTypes = rapid.SampledFrom([]ir.Type{ir.I1, ir.I8, ir.I32, ir.I64})

// A proof is only as sound as this: the interval of a result holds whatever the operation can give.
func TestIntervalsHoldEveryResult(t *testing.T) {
	var operations []ir.Op
	for op := ir.Add; op <= ir.SExt; op++ {
		if op <= ir.Popcount || ir.Eq <= op && op <= ir.MulOverflows || op >= ir.Trunc {
			operations = append(operations, op)
		}
	}
	for _, op := range operations {
		t.Run(op.String(), rapid.MakeCheck(func(t *rapid.T) {
			operand := integerTypes.Draw(t, "operand")
			v := &ir.Value{Op: op, Type: operand, Args: []*ir.Value{{Type: operand}}}
			switch {
			case op.IsComparison():
				v.Type = ir.I1
			case op >= ir.Trunc:
				if v.Type = integerTypes.Draw(t, "result"); v.Type == operand || (v.Type < operand) != (op == ir.Trunc) {
					return
				}
			}
			x, a := drawMember(t, operand)
			y, b := drawMember(t, operand)
			if r, result := arithmetic(v, x, y), ir.Evaluator(op, v.Type, operand)(a, b, 0); !r.has(v.Type, result) {
				t.Fatalf("%d in %v and %d in %v give %d, outside %v", a, x, b, y, result, r)
			}
		}))
	}
}

func TestBranchesKeepTheNumbersThatTakeThem(t *testing.T) {
	for op := ir.Eq; op <= ir.ULe; op++ {
		t.Run(op.String(), rapid.MakeCheck(func(t *rapid.T) {
			typ := rapid.SampledFrom([]ir.Type{ir.I8, ir.I64}).Draw(t, "type")
			x, a := drawMember(t, typ)
			y, b := drawMember(t, typ)
			p := &Prover{relations: make([][]relation, 2)}
			test := &ir.Value{Op: op, Args: []*ir.Value{{ID: 0, Op: ir.Phi, Type: typ}, {ID: 1, Op: ir.Phi, Type: typ}}}
			(&edge{Prover: p}).assume(test, ir.Evaluator(op, ir.I1, typ)(a, b, 0) == 1)
			if !p.relations[0][0].narrow(typ, x, y).has(typ, a) || !p.relations[1][0].narrow(typ, y, x).has(typ, b) {
				t.Fatalf("lost %d in %v or %d in %v", a, x, b, y)
			}
		}))
	}
}
