package jit

import (
	"math"
	"math/rand/v2"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// expanded returns a function that evaluates what takes the place of an operation on the oldest x86-64 processor.
func expanded(t *testing.T, op ir.Op, result ir.Type, params ...ir.Type) func(args ...uint64) uint64 {
	t.Helper()
	f := &ir.Function{}
	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	var operands []*ir.Value
	for i, param := range params {
		operands = append(operands, b.EmitInt(ir.Argument, param, uint64(i)))
	}
	end := b.Emit(ir.Return, ir.Void, b.Emit(op, result, operands...))
	expandMissingOperations(f, llvm.Target{Triple: "x86_64-pc-linux-gnu", Features: "+sse2"})
	if f.Has(op) {
		t.Fatalf("%v is still there", op)
	}
	return func(args ...uint64) uint64 {
		var evaluate func(v *ir.Value) uint64
		evaluate = func(v *ir.Value) uint64 {
			switch v.Op {
			case ir.Const:
				return v.Int
			case ir.Argument:
				return args[v.Int]
			}
			var values [3]uint64
			for i, arg := range v.Args {
				values[i] = evaluate(arg)
			}
			return ir.Evaluator(v.Op, v.Type, v.Args[0].Type)(values[0], values[1], values[2])
		}
		return evaluate(end.Args[0])
	}
}

func isNaN(bits uint64) bool { return math.IsNaN(float64(math.Float32frombits(uint32(bits)))) }

// Each half is widened, and narrowed again together with the floats at and beside the tie with the next half.
func TestHalvesWithoutTheirInstructions(t *testing.T) {
	widen, narrow := expanded(t, ir.HalfToFloat, ir.F32, ir.I16), expanded(t, ir.FloatToHalf, ir.I16, ir.F32)
	wantWide, wantNarrow := ir.Evaluator(ir.HalfToFloat, ir.F32, ir.I16), ir.Evaluator(ir.FloatToHalf, ir.I16, ir.F32)
	for half := range uint64(1 << 16) {
		wide := wantWide(half, 0, 0)
		if isNaN(wide) {
			if !isNaN(widen(half)) || !isNaN(wantWide(narrow(wide), 0, 0)) {
				t.Fatalf("%#x does not stay a NaN", half)
			}
			continue
		}
		if got := widen(half); got != wide {
			t.Fatalf("%#x widens to %#x, want %#x", half, got, wide)
		}
		tie := floatBits((math.Float32frombits(uint32(wide)) + math.Float32frombits(uint32(wantWide(half+1, 0, 0)))) / 2)
		for _, x := range []uint64{wide, wide + 1<<12, tie - 1, tie, tie + 1} {
			if got, want := narrow(x), wantNarrow(x, 0, 0); got != want && !isNaN(x) {
				t.Fatalf("%#x narrows to %#x, want %#x", x, got, want)
			}
		}
	}
}

// A product of 25 bits is a tie between floats, which the tiniest addend decides. A sum in doubles would lose that.
func TestFusedMultiplyAddWithoutItsInstruction(t *testing.T) {
	fma, want := expanded(t, ir.FMA, ir.F32, ir.F32, ir.F32, ir.F32), ir.Evaluator(ir.FMA, ir.F32, ir.F32)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		x, y, z := uint64(random.Uint32()), uint64(random.Uint32()), uint64(random.Uint32())
		if i%2 == 0 {
			x, y = floatBits(float32(4097+2*random.IntN(800))), floatBits(float32(4097+2*random.IntN(800)))
		}
		if got, want := fma(x, y, z), want(x, y, z); got != want && !isNaN(want) {
			t.Fatalf("fma(%#x, %#x, %#x) is %#x, want %#x", x, y, z, got, want)
		}
	}
}
