package analysis_test

import (
	"math/rand/v2"
	"testing"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// TestUpperBound tries random expressions of one byte on all its values.
func TestUpperBound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	ops := []ir.Op{ir.And, ir.UMin, ir.Or, ir.Xor, ir.Add, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.URem}
	informative := 0
	for range 600 {
		f := &ir.Function{}
		given := f.NewValue(ir.Argument, ir.I8)
		v := given
		for range 4 {
			if random.IntN(4) == 0 && v.Type == ir.I8 {
				v = f.NewValue([]ir.Op{ir.SExt, ir.ZExt}[random.IntN(2)], []ir.Type{ir.I16, ir.I64}[random.IntN(2)], v)
			} else {
				v = f.NewValue(ops[random.IntN(len(ops))], v.Type, v, f.Const(v.Type, random.Uint64()&v.Type.Mask()>>random.UintN(v.Type.Bits())))
			}
		}
		bound := analysis.UpperBound(v)
		if bound < v.Type.Mask() {
			informative++
		}
		for x := range uint64(256) {
			if got, _ := analysis.ConstantGiven(v, given, x); got > bound {
				t.Fatalf("%v gives %d for %d, above its bound of %d", v, got, x, bound)
			}
		}
	}
	if informative < 150 {
		t.Errorf("only %d bounds say anything", informative)
	}
}
