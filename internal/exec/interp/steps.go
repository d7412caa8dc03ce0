package interp

// Most instructions of a kernel are simple arithmetic and accesses. With AVX-512, a routine in assembly language
// executes such an instruction for eight lanes at a time, and then jumps straight to the routine of the next. With AVX2
// it takes four lanes. All other instructions, and all on other processors, are executed lane by lane in Go, which is
// what defines their meaning.

import (
	"unsafe"

	"clinic/internal/compiler/ir"
)

// A step is an instruction in the form that the routines read.
type step struct {
	// resultMask has the bits of the result's type.
	resultMask uint64
	// These are the distances in bytes from a wavefront's first register to those of the result and the arguments.
	// An access has its offset in a, its condition in b, and what it writes in result. Its c leads from the first
	// element of wavefront.memories to that of its object.
	result, a, b, c uint32
	// unusedBits counts the bits of a word that the type of the first argument leaves clear.
	unusedBits uint32
	routine    routine
}

// A routine is an index into the tables in steps_avx512_amd64.s and steps_avx2_amd64.s, which must have its order.
type routine uint8

// The routines for integers serve every width, except where routineFor says otherwise.
const (
	// routineNone ends a run of steps, and leaves its instruction to Go.
	routineNone routine = iota
	// routineSkipNotify does the same if the first argument holds in any lane, and otherwise nothing.
	routineSkipNotify
	routineCopy
	routineSelect
	routineSExt
	routineAdd
	routineSub
	routineMul
	routineSDiv
	routineUDiv
	routineSRem
	routineURem
	routineAnd
	routineOr
	routineXor
	routineShl
	routineLShr
	routineAShr
	routineRotL
	routineSMin
	routineSMax
	routineUMin
	routineUMax
	routineClz
	routineEq
	routineNe
	routineSLt
	routineSLe
	routineULt
	routineULe
	routineAddOverflows
	routineSubOverflows
	routineMulOverflows
	routineFNeg
	routineFAbs

	// Each of these comes in a version for F32 and one for F64.
	routineFAdd32
	routineFAdd64
	routineFSub32
	routineFSub64
	routineFMul32
	routineFMul64
	routineFDiv32
	routineFDiv64
	routineFMA32
	routineFMA64
	routineSqrt32
	routineSqrt64
	routineFloor32
	routineFloor64
	routineCeil32
	routineCeil64
	routineFTrunc32
	routineFTrunc64
	routineRint32
	routineRint64
	routineFMin32
	routineFMin64
	routineFMax32
	routineFMax64
	routineFEq32
	routineFEq64
	routineFLt32
	routineFLt64
	routineFLe32
	routineFLe64
	routineFUnordered32
	routineFUnordered64
	routineFToS32
	routineFToS64
	routineFToU32
	routineFToU64
	routineSToF32
	routineSToF64
	routineUToF32
	routineUToF64
	routineFConv32
	routineFConv64

	// These access an object that is a constant. They leave it to Go to report an access outside it.
	routineRead8
	routineRead16
	routineRead32
	routineRead64
	routineWrite32
	routineWrite64

	routineCount //nolint:unused // the assembly language uses it
)

var routines = map[ir.Op]routine{
	ir.Notify: routineSkipNotify, ir.Trunc: routineCopy, ir.ZExt: routineCopy, ir.Bitcast: routineCopy,
	ir.Select: routineSelect, ir.SExt: routineSExt, ir.Add: routineAdd, ir.Sub: routineSub, ir.Mul: routineMul,
	ir.SDiv: routineSDiv, ir.UDiv: routineUDiv, ir.SRem: routineSRem, ir.URem: routineURem, ir.And: routineAnd,
	ir.Or: routineOr, ir.Xor: routineXor, ir.Shl: routineShl, ir.LShr: routineLShr, ir.AShr: routineAShr,
	ir.RotL: routineRotL, ir.SMin: routineSMin, ir.SMax: routineSMax, ir.UMin: routineUMin, ir.UMax: routineUMax,
	ir.Clz: routineClz, ir.Eq: routineEq, ir.Ne: routineNe, ir.SLt: routineSLt, ir.SLe: routineSLe,
	ir.ULt: routineULt, ir.ULe: routineULe, ir.AddOverflows: routineAddOverflows,
	ir.SubOverflows: routineSubOverflows, ir.MulOverflows: routineMulOverflows, ir.FNeg: routineFNeg,
	ir.FAbs: routineFAbs,
}

// floatRoutines has the versions for F32.
var floatRoutines = map[ir.Op]routine{
	ir.FAdd: routineFAdd32, ir.FSub: routineFSub32, ir.FMul: routineFMul32, ir.FDiv: routineFDiv32,
	ir.FMA: routineFMA32, ir.Sqrt: routineSqrt32, ir.Floor: routineFloor32, ir.Ceil: routineCeil32,
	ir.FTrunc: routineFTrunc32, ir.Rint: routineRint32, ir.FMin: routineFMin32, ir.FMax: routineFMax32,
	ir.FEq: routineFEq32, ir.FLt: routineFLt32, ir.FLe: routineFLe32, ir.FUnordered: routineFUnordered32,
	ir.FToS: routineFToS32, ir.FToU: routineFToU32, ir.SToF: routineSToF32, ir.UToF: routineUToF32,
	ir.FConv: routineFConv32,
}

// NanosecondsPerOperation returns about how long an operation takes for each work-item of a full wavefront.
func NanosecondsPerOperation() float64 {
	switch {
	case hasAVX512:
		return 0.2
	case hasRoutines:
		return 0.3
	}
	return 3
}

// routineFor returns the routine that executes a value, which may be routineNone. With AVX2, some are missing, and
// leave their instructions to Go too.
func routineFor(v *ir.Value) routine {
	if !hasRoutines || len(v.Args) == 0 {
		return routineNone
	}
	floatType := v.Args[0].Type
	switch v.Op {
	case ir.Read, ir.Write:
		return accessRoutineFor(v)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem, ir.MulOverflows:
		if v.Args[0].Type == ir.I64 { // the routines rely on a wider type that holds the exact result
			return routineNone
		}
	case ir.FToS, ir.FToU:
		if v.Type == ir.I64 { // a double does not hold the limits to which these saturate
			return routineNone
		}
	case ir.SToF, ir.UToF:
		floatType = v.Type
	case ir.FConv:
		if v.Type == floatType {
			return routineNone
		}
	}
	r, isFloat := floatRoutines[v.Op]
	switch {
	case !isFloat:
		return routines[v.Op]
	case floatType == ir.F64:
		return r + 1
	}
	return r
}

func accessRoutineFor(v *ir.Value) routine {
	bySize := [...]routine{1: routineRead8, 2: routineRead16, 4: routineRead32, 8: routineRead64}
	if v.Op == ir.Write {
		bySize = [...]routine{4: routineWrite32, 8: routineWrite64}
	}
	if v.Args[0].Op != ir.Const || !hasAVX512 {
		return routineNone
	}
	return bySize[v.AccessType().Size()]
}

// stepFor translates an instruction that is not the last of its block.
func (p *program) stepFor(in *instruction) step {
	s := step{routine: routineFor(in.value)}
	if s.routine == routineNone {
		return s
	}
	s.resultMask = in.value.Type.Mask()
	s.unusedBits = uint32(64 - in.value.Args[0].Type.Bits())
	s.result = p.distanceTo(in.result)
	s.a = p.distanceTo(in.args[0])
	switch {
	case in.value.Op.IsAccess():
		s.a = p.distanceTo(in.args[1])
		s.b = p.distanceTo(in.args[2])
		s.c = uint32(in.value.Args[0].Int * uint64(unsafe.Sizeof(objectMemory{})))
	case in.compute != nil:
		s.b = p.distanceTo(in.args[1])
		s.c = p.distanceTo(in.args[2])
	}
	if in.value.Op == ir.Write {
		s.result = p.distanceTo(in.args[3])
	}
	return s
}

// stepsForMoves translates the moves of an edge. It returns nil if Go is to make them.
func (p *program) stepsForMoves(moves []move) (steps []step) {
	if !hasRoutines || len(moves) == 0 {
		return nil
	}
	for _, m := range moves {
		copying := step{routine: routineCopy, resultMask: ir.I64.Mask(), result: p.distanceTo(m.to), a: p.distanceTo(m.from)}
		steps = append(steps, copying)
	}
	return append(steps, step{routine: routineNone})
}

func (p *program) distanceTo(r register) uint32 { return uint32(int(r) * p.width * wordSize) }

// runSteps executes steps until it comes to one that is left to Go, and returns how many it has executed.
func (w *wavefront) runSteps(steps []step, lanes mask) int {
	return runSteps(&steps[0], &w.words[0], unsafe.SliceData(w.memories), lanes)
}

// executeBlock executes all instructions of a block but the last.
func (w *wavefront) executeBlock(b *block, lanes mask) {
	for i := 0; i < len(b.code); i++ {
		if b.steps[i].routine != routineNone {
			i += w.runSteps(b.steps[i:], lanes)
			if i == len(b.code) {
				return
			}
		}
		in := &b.code[i]
		in.execute(w, in, lanes)
	}
}
