package interp

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"clinic/internal/compiler/ir"
)

// edgeCases returns values of a type at which operations change their behaviour, and some random ones.
func edgeCases(t ir.Type) (values []uint64) {
	if t.IsFloat() {
		for _, x := range []float64{0, 0.5, 1, 1.5, 2.5, 127.5, 128, 255, 256, 65535.5, 1 << 31, 1<<32 - 1, 1 << 32, 1e30,
			1e-40, 1e-310, math.Pi, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN()} {
			values = append(values, t.FromFloat(x), t.FromFloat(-x))
		}
	}
	for _, x := range []uint64{0, 1, 2, 7, 31, 32, 63, 64, 1<<24 + 1, 1<<53 + 1, t.Mask() / 2, t.Mask()/2 + 1} {
		values = append(values, x&t.Mask(), -x&t.Mask())
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 24 {
		values = append(values, random.Uint64()&t.Mask())
	}
	return values
}

// signatures returns the types of the result and the arguments for each use of an operation that has a routine.
func signatures(op ir.Op) (all [][]ir.Type) {
	integers := []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64}
	floats := []ir.Type{ir.F32, ir.F64}
	add := func(types ...ir.Type) { all = append(all, types) }
	for _, i := range integers {
		switch {
		case op == ir.Select:
			add(i, ir.I1, i, i)
		case ir.Add <= op && op <= ir.Popcount:
			add(i, i, i)
		case ir.Eq <= op && op <= ir.MulOverflows:
			add(ir.I1, i, i)
		case op == ir.Trunc:
			add(i, ir.I64)
		case op == ir.ZExt || op == ir.SExt:
			add(ir.I64, i)
			add(max(i, ir.I32), i)
		}
	}
	for n, f := range floats {
		switch {
		case ir.FAdd <= op && op <= ir.FMax:
			add(f, f, f, f)
		case ir.FEq <= op && op <= ir.FUnordered:
			add(ir.I1, f, f)
		case op == ir.FConv:
			add(floats[1-n], f)
		case op == ir.Bitcast:
			add(f.AsInt(), f)
		}
		for _, i := range integers[1:] {
			switch op {
			case ir.FToS, ir.FToU:
				add(i, f)
			case ir.SToF, ir.UToF:
				add(f, i)
			}
		}
	}
	return all
}

// arithmeticValues yields a value for each operation and each of its signatures.
func arithmeticValues(yield func(*ir.Value) bool) {
	for op := ir.Add; op <= ir.Bitcast; op++ {
		for _, types := range signatures(op) {
			v := &ir.Value{Op: op, Type: types[0]}
			for _, argument := range types[1:] {
				v.Args = append(v.Args, &ir.Value{Type: argument})
			}
			if !yield(v) {
				return
			}
		}
	}
}

func TestRoutinesAgreeWithTheEvaluator(t *testing.T) {
	if size := unsafe.Sizeof(step{}); size != 32 {
		t.Fatalf("runSteps takes a step to have 32 bytes, but it has %d", size)
	}
	if !hasAVX512 {
		t.Skip("this processor lacks AVX-512")
	}
	tested := map[routine]bool{routineNone: true, routineSkipNotify: true}
	for v := range arithmeticValues {
		if routineFor(v) == routineNone {
			continue
		}
		tested[routineFor(v)] = true
		compareWithEvaluator(t, v, func(w *wavefront, in *instruction, lanes mask) {
			if done := w.runSteps([]step{w.stepFor(in), {}}, lanes); done != 1 {
				t.Fatalf("%v: %d steps have run", v.Op, done)
			}
		})
	}
	if len(tested) != int(routineRead8) {
		t.Errorf("only %d of %d routines were tested", len(tested), routineRead8)
	}
}

// compareWithEvaluator executes a value for all pairs of edge cases, each under a random mask.
func compareWithEvaluator(t *testing.T, v *ir.Value, execute func(*wavefront, *instruction, mask)) {
	t.Helper()
	const untouched = 0xdead
	w := newWavefront(&runner{program: &program{width: MaxWidth, registers: 4}})
	in := instruction{value: v, result: 3, args: []register{0, 1, 2}, compute: ir.Evaluator(v.Op, v.Type, v.Args[0].Type)}
	a, b, c, result := w.vector(0), w.vector(1), w.vector(2), w.vector(3)
	random := rand.New(rand.NewPCG(3, 4))
	others := edgeCases(v.Args[len(v.Args)-1].Type)
	for _, first := range edgeCases(v.Args[0].Type) {
		for round := range 6 {
			for lane := range MaxWidth {
				a[lane] = first
				b[lane] = others[(round*MaxWidth+lane)%len(others)]
				c[lane] = others[random.IntN(len(others))]
				result[lane] = untouched
			}
			lanes := mask(random.Uint64()|random.Uint64()|1) << (round / 4 * random.IntN(MaxWidth))
			execute(w, &in, lanes)
			for lane := range MaxWidth {
				want := uint64(untouched)
				if lanes.has(lane) {
					want = in.compute(a[lane], b[lane], c[lane])
				}
				bothNaN := v.Type.IsFloat() && math.IsNaN(v.Type.Float(want)) && math.IsNaN(v.Type.Float(result[lane]))
				if result[lane] != want && (!bothNaN || result[lane] > v.Type.Mask()) {
					t.Fatalf("%v %v of %v %#x, %#x, %#x gives %#x, want %#x",
						v.Op, v.Type, v.Args[0].Type, a[lane], b[lane], c[lane], result[lane], want)
				}
			}
		}
	}
}

// An accessTrial is a wavefront that is about to make one access, to an object of 256 bytes.
type accessTrial struct {
	*wavefront
	in     instruction
	memory []byte
}

func newAccessTrial(op ir.Op, t ir.Type, stride uint64, offset func(lane uint64) uint64) accessTrial {
	const size = 256
	trial := accessTrial{wavefront: newWavefront(&runner{program: &program{width: MaxWidth, registers: 4}})}
	random := rand.NewChaCha8([32]byte{})
	trial.memory = make([]byte, size*MaxWidth)
	_, _ = random.Read(trial.memory)
	trial.memories = []objectMemory{{}, {startOf(trial.memory), size, stride}}
	for lane := range uint64(MaxWidth) {
		trial.vector(0)[lane] = 1
		trial.vector(1)[lane] = offset(lane)
		trial.vector(2)[lane] = min(lane%5, 1)
		trial.vector(3)[lane] = random.Uint64() & t.Mask()
	}
	v := &ir.Value{Op: op, Type: t, Args: []*ir.Value{{Op: ir.Const, Int: 1}, nil, nil, {Type: t}}}
	trial.in = instruction{value: v, result: 3, args: []register{0, 1, 2, 3}, execute: executor(op)}
	return trial
}

func (trial *accessTrial) runRoutine(lanes mask) (done bool) {
	return trial.runSteps([]step{trial.stepFor(&trial.in), {}}, lanes) == 1
}

func TestRoutinesAccessWhatGoDoes(t *testing.T) {
	if !hasAVX512 {
		t.Skip("this processor lacks AVX-512")
	}
	for _, op := range []ir.Op{ir.Read, ir.Write} {
		for _, element := range []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64} {
			size := element.Size()
			if op == ir.Write && size < 4 {
				continue
			}
			for name, offset := range map[string]func(uint64) uint64{
				"in a row":    func(lane uint64) uint64 { return lane % 32 * size },
				"at the end":  func(uint64) uint64 { return 256 - size },
				"overlapping": func(lane uint64) uint64 { return lane * lane * 2 % 14 },
			} {
				for _, stride := range []uint64{0, 256} {
					const lanes = 0x7fff_00f3_ffff_0000
					want, got := newAccessTrial(op, element, stride, offset), newAccessTrial(op, element, stride, offset)
					want.in.execute(want.wavefront, &want.in, lanes)
					if !got.runRoutine(lanes) || !slices.Equal(got.words, want.words) || !bytes.Equal(got.memory, want.memory) {
						t.Errorf("%v of %v %s, with a stride of %d, goes wrong", op, element, name, stride)
					}
				}
			}
			for _, outside := range []uint64{257 - size, 1 << 63, ^uint64(0)} {
				trial := newAccessTrial(op, element, 0, func(uint64) uint64 { return outside })
				if trial.runRoutine(2) {
					t.Errorf("%v of %v at %d is not left to Go", op, element, outside)
				}
			}
		}
	}
	straddling := newAccessTrial(ir.Read, ir.I16, 0, func(lane uint64) uint64 { return lane })
	if straddling.runRoutine(0xff) {
		t.Error("an element that lies in two words is not left to Go")
	}
}
