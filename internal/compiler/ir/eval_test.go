package ir_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"clinic/internal/compiler/ir"
)

func f32(x float32) uint64 { return uint64(math.Float32bits(x)) }

func TestEvaluatorEdges(t *testing.T) {
	const nan32, least64, ones = 0x7fc00000, 1 << 63, math.MaxUint64
	f64 := math.Float64bits
	for _, c := range []struct {
		op              ir.Op
		result, operand ir.Type
		a, b, want      uint64
	}{
		{ir.Add, ir.I8, ir.I8, 200, 100, 44},
		{ir.Add, ir.I1, ir.I1, 1, 1, 0},
		{ir.Sub, ir.I16, ir.I16, 0, 1, 0xffff},
		{ir.Mul, ir.I32, ir.I32, 0x10001, 0x10001, 0x20001},
		{ir.SDiv, ir.I8, ir.I8, 0xf9, 2, 0xfd},
		{ir.SDiv, ir.I8, ir.I8, 0x80, 0xff, 0x80},
		{ir.SDiv, ir.I64, ir.I64, least64, ones, least64},
		{ir.SDiv, ir.I32, ir.I32, 7, 0, 0},
		{ir.SRem, ir.I8, ir.I8, 0xf9, 2, 0xff},
		{ir.SRem, ir.I64, ir.I64, least64, ones, 0},
		{ir.UDiv, ir.I8, ir.I8, 0xf9, 2, 0x7c},
		{ir.URem, ir.I8, ir.I8, 0xf9, 16, 9},
		{ir.URem, ir.I8, ir.I8, 0xf9, 0, 0},
		{ir.And, ir.I8, ir.I8, 12, 10, 8},
		{ir.Or, ir.I8, ir.I8, 12, 10, 14},
		{ir.Xor, ir.I8, ir.I8, 12, 10, 6},
		{ir.Shl, ir.I8, ir.I8, 0x81, 9, 2},
		{ir.LShr, ir.I32, ir.I32, 0x80000000, 63, 1},
		{ir.AShr, ir.I16, ir.I16, 0x8000, 20, 0xf800},
		{ir.RotL, ir.I8, ir.I8, 0x81, 9, 3},
		{ir.RotL, ir.I64, ir.I64, 5, 64, 5},
		{ir.SMin, ir.I8, ir.I8, 1, 0xff, 0xff},
		{ir.SMax, ir.I8, ir.I8, 1, 0xff, 1},
		{ir.UMin, ir.I8, ir.I8, 1, 0xff, 1},
		{ir.UMax, ir.I8, ir.I8, 1, 0xff, 0xff},
		{ir.Clz, ir.I16, ir.I16, 0, 0, 16},
		{ir.Clz, ir.I32, ir.I32, 3, 0, 30},
		{ir.Ctz, ir.I8, ir.I8, 0, 0, 8},
		{ir.Ctz, ir.I64, ir.I64, 24, 0, 3},
		{ir.Popcount, ir.I64, ir.I64, ones, 0, 64},
		{ir.Eq, ir.I1, ir.Obj, 3, 3, 1},
		{ir.Ne, ir.I1, ir.I8, 3, 3, 0},
		{ir.SLt, ir.I1, ir.I8, 0x80, 0, 1},
		{ir.SLe, ir.I1, ir.I1, 0, 1, 0},
		{ir.ULt, ir.I1, ir.I8, 0x80, 0, 0},
		{ir.ULe, ir.I1, ir.I8, 4, 4, 1},

		{ir.FAdd, ir.F32, ir.F32, f32(1 << 24), f32(1), f32(1 << 24)},
		{ir.FSub, ir.F64, ir.F64, f64(1), f64(1), 0},
		{ir.FMul, ir.F32, ir.F32, 3, f32(0.5), 2},
		{ir.FMul, ir.F32, ir.F32, f32(math.MaxFloat32), f32(2), 0x7f800000},
		{ir.FDiv, ir.F32, ir.F32, f32(1), f32(3), f32(1.0 / 3)},
		{ir.FNeg, ir.F32, ir.F32, 0, 0, 1 << 31},
		{ir.FAbs, ir.F32, ir.F32, 0xff800001, 0, 0x7f800001},
		{ir.Sqrt, ir.F32, ir.F32, f32(2), 0, f32(math.Sqrt2)},
		{ir.Floor, ir.F64, ir.F64, f64(-0.5), 0, f64(-1)},
		{ir.Ceil, ir.F32, ir.F32, f32(-0.5), 0, 1 << 31},
		{ir.FTrunc, ir.F32, ir.F32, f32(-1.9), 0, f32(-1)},
		{ir.Rint, ir.F32, ir.F32, f32(2.5), 0, f32(2)},
		{ir.FMin, ir.F32, ir.F32, nan32, f32(1), f32(1)},
		{ir.FMin, ir.F32, ir.F32, 0, 1 << 31, 0},
		{ir.FMax, ir.F32, ir.F32, f32(1), nan32, f32(1)},
		{ir.FMax, ir.F64, ir.F64, f64(1), f64(2), f64(2)},
		{ir.FEq, ir.I1, ir.F32, 0, 1 << 31, 1},
		{ir.FEq, ir.I1, ir.F32, nan32, nan32, 0},
		{ir.FLt, ir.I1, ir.F32, f32(-1), f32(1), 1},
		{ir.FLe, ir.I1, ir.F32, nan32, f32(1), 0},
		{ir.FUnordered, ir.I1, ir.F32, f32(1), nan32, 1},

		{ir.Trunc, ir.I1, ir.I8, 2, 0, 0},
		{ir.ZExt, ir.I32, ir.I8, 0xff, 0, 0xff},
		{ir.SExt, ir.I16, ir.I1, 1, 0, 0xffff},
		{ir.FToS, ir.I8, ir.F32, f32(-1.9), 0, 0xff},
		{ir.FToS, ir.I32, ir.F32, f32(1 << 31), 0, math.MaxInt32},
		{ir.FToS, ir.I64, ir.F64, f64(-1e30), 0, least64},
		{ir.FToS, ir.I32, ir.F32, nan32, 0, 0},
		{ir.FToU, ir.I32, ir.F32, f32(-3), 0, 0},
		{ir.FToU, ir.I8, ir.F32, f32(254.9), 0, 254},
		{ir.FToU, ir.I64, ir.F64, f64(1 << 63), 0, least64},
		{ir.FToU, ir.I64, ir.F64, f64(1 << 64), 0, ones},
		{ir.SToF, ir.F64, ir.I8, 0xff, 0, f64(-1)},
		{ir.SToF, ir.F32, ir.I64, 1<<62 + 1<<38 + 1, 0, f32(1<<62 + 1<<39)},
		{ir.UToF, ir.F32, ir.I64, 1<<63 + 1<<39 + 1, 0, f32(1<<63 + 1<<40)},
		{ir.UToF, ir.F64, ir.I64, 1<<63 + 1<<10 + 1, 0, f64(1<<63 + 1<<11)},
		{ir.FConv, ir.F32, ir.F64, f64(1e300), 0, 0x7f800000},
		{ir.HalfToFloat, ir.F32, ir.I16, 1, 0, f32(1.0 / (1 << 24))},
		{ir.FloatToHalf, ir.I16, ir.F32, f32(2049), 0, 0x6800},
		{ir.FloatToHalf, ir.I16, ir.F32, f32(65520), 0, 0x7c00},
		{ir.Bitcast, ir.F32, ir.I32, 0x7f800001, 0, 0x7f800001},
	} {
		if got := ir.Evaluator(c.op, c.result, c.operand)(c.a, c.b, 0); got != c.want {
			t.Errorf("%v of the %v %#x, %#x = %#x, want %#x", c.op, c.operand, c.a, c.b, got, c.want)
		}
	}
}

func TestEveryArithmeticOperationHasAnEvaluator(t *testing.T) {
	for op := ir.Add; op.IsArithmetic(); op++ {
		if ir.Evaluator(op, ir.I32, ir.I32) == nil {
			t.Errorf("%v has none", op)
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	fma := ir.Evaluator(ir.FMA, ir.F32, ir.F32)
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(1000) }
	random := rand.New(rand.NewPCG(1, 2))
	number := func(digits, exponent int) float32 {
		return float32(math.Ldexp(float64(random.IntN(2<<digits)-1<<digits|1), exponent))
	}
	hard := 0
	for range 20000 {
		// Products of about 25 bits are often ties, which only a far smaller addend breaks.
		scale := random.IntN(260) - 160
		a, b, c := number(13, scale/2), number(13, scale/2), number(23, scale-random.IntN(90))
		sum := exact(a)
		want, _ := sum.Mul(sum, exact(b)).Add(sum, exact(c)).Float32()
		if got := fma(f32(a), f32(b), f32(c)); got != f32(want) {
			t.Fatalf("fma(%x, %x, %x) = %#x, want %#x", a, b, c, got, f32(want))
		}
		if want != float32(math.FMA(float64(a), float64(b), float64(c))) {
			hard++
		}
	}
	if hard == 0 {
		t.Error("no case tells one rounding from two")
	}
}
