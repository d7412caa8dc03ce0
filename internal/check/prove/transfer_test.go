package prove

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/compiler/ir"
)

func drawSample(t *rapid.T, typ ir.Type) sample {
	all := anyOf(typ)
	zeros := rapid.IntRange(0, 3).Draw(t, "zeros")
	if typ == ir.I1 {
		zeros = 0
	}
	draw := func() int64 { return rapid.Int64Range(all.lo, all.hi).Draw(t, "number") >> zeros << zeros }
	member := draw()
	return sample{exactly(member).union(exactly(draw())).union(exactly(draw())), uint64(member) & typ.Mask()}
}

func (r interval) has(typ ir.Type, bits uint64) bool {
	return !r.intersect(constant(typ, bits)).empty()
}

var integerTypes = []ir.Type{ir.I1, ir.I8, ir.I32, ir.I64}

// A sample is an interval and one of its numbers.
type sample struct {
	interval
	bits uint64
}

// edgeSamples returns every sample that is made of the numbers at which operations change their behaviour.
// Random draws meet some of these too seldom.
func edgeSamples(typ ir.Type) (samples []sample) {
	all := anyOf(typ)
	edges := []int64{all.lo, -2, -1, 0, 1, 2, all.hi}
	if typ == ir.I1 {
		edges = []int64{0, 1}
	}
	for i, lo := range edges {
		for j, member := range edges[i:] {
			for _, hi := range edges[i+j:] {
				r := exactly(lo).union(exactly(member)).union(exactly(hi))
				samples = append(samples, sample{r, uint64(member) & typ.Mask()})
			}
		}
	}
	return samples
}

// forPairs runs a test on all pairs of edge samples of a type, and on random pairs.
func forPairs(t *testing.T, typ ir.Type, test func(t rapid.TB, x, y sample)) {
	t.Helper()
	samples := edgeSamples(typ)
	for _, x := range samples {
		for _, y := range samples {
			test(t, x, y)
		}
	}
	rapid.Check(t, func(t *rapid.T) { test(t, drawSample(t, typ), drawSample(t, typ)) })
}

// resultTypes returns the types that an operation can give for an operand's.
func resultTypes(op ir.Op, operand ir.Type) []ir.Type {
	i := slices.Index(integerTypes, operand)
	switch {
	case op.IsComparison():
		return []ir.Type{ir.I1}
	case op == ir.Trunc:
		return integerTypes[:i]
	case op > ir.Trunc:
		return integerTypes[i+1:]
	}
	return []ir.Type{operand}
}

// A proof is only as sound as this: the interval of a result holds whatever the operation can give.
func TestIntervalsHoldEveryResult(t *testing.T) {
	for op := ir.Add; op <= ir.SExt; op++ {
		if ir.Popcount < op && op < ir.Eq || ir.MulOverflows < op && op < ir.Trunc {
			continue
		}
		t.Run(op.String(), func(t *testing.T) {
			for _, operand := range integerTypes {
				for _, typ := range resultTypes(op, operand) {
					checkOperation(t, &ir.Value{Op: op, Type: typ, Args: []*ir.Value{{Type: operand}}})
				}
			}
		})
	}
}

func checkOperation(t *testing.T, v *ir.Value) {
	t.Helper()
	evaluate := ir.Evaluator(v.Op, v.Type, v.Args[0].Type)
	forPairs(t, v.Args[0].Type, func(t rapid.TB, x, y sample) {
		r := arithmetic(v, x.interval, y.interval)
		if result := evaluate(x.bits, y.bits, 0); !r.has(v.Type, result) {
			t.Fatalf("%v and %v give %d, outside %v", x, y, result, r)
		}
	})
}

func TestBranchesKeepTheNumbersThatTakeThem(t *testing.T) {
	for op := ir.Eq; op <= ir.ULe; op++ {
		t.Run(op.String(), func(t *testing.T) {
			for _, typ := range []ir.Type{ir.I8, ir.I64} {
				operands := []*ir.Value{{ID: 0, Op: ir.Phi, Type: typ}, {ID: 1, Op: ir.Phi, Type: typ}}
				test := &ir.Value{Op: op, Args: operands}
				forPairs(t, typ, func(t rapid.TB, x, y sample) {
					p := &Prover{relations: make([][]relation, 2)}
					(&edge{Prover: p}).assume(test, ir.Evaluator(op, ir.I1, typ)(x.bits, y.bits, 0) == 1)
					keepsX := p.relations[0][0].narrow(typ, x.interval, y.interval).has(typ, x.bits)
					keepsY := p.relations[1][0].narrow(typ, y.interval, x.interval).has(typ, y.bits)
					if !keepsX || !keepsY {
						t.Fatalf("lost %v or %v", x, y)
					}
				})
			}
		})
	}
}
