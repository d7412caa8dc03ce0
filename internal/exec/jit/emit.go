package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// An emitter writes the one function that a module exports:
//
//	i64 kernel(frame *launch, byte *scratch)
//
// which runs the frame's range of groups, and returns 0 if it was stopped.
type emitter struct {
	llvm.Builder
	context  llvm.Context
	module   llvm.Module
	function llvm.Value
	// entry appends to the function's first block, for variables and what never changes in a launch.
	entry  llvm.Builder
	target llvm.Target
	// smallBuffers is that of the options.
	smallBuffers bool
	// nativeMasks says that the target has masked loads and stores of every size, at no extra cost.
	nativeMasks bool

	plan    *simd.Plan
	lanes   int
	objects []*ir.Object
	homes   map[*ir.Object]*home
	result  *code
	methods map[*ir.Value]string // of each access, for people to read
	lines   *lineTable           // or nil

	// How much there is so far of what is slow to compile.
	tileCount, prefetches int
	lookedUp              uint64

	frame, scratch llvm.Value
	sink           llvm.Value // takes what idle lanes scatter
	invariants     map[invariant]llvm.Value
	stacked        map[*ir.Object]llvm.Value
	routines       map[movement]llvm.Value
	embedded       map[*ir.Object]llvm.Value
	slots          []uint64 // where each slot starts in the scratch memory
	slotStrides    []uint64

	group       llvm.Value    // the number of the first lane's group
	groupID     [3]llvm.Value // its coordinates
	vectorIndex llvm.Value    // within the group
	tileStart   [3]llvm.Value // the first lane's local id
	round       round

	regionEmitter
}

func emit(context llvm.Context, module llvm.Module, plan *simd.Plan, options Options) (llvm.Value, *code) {
	e := &emitter{
		Builder: context.NewBuilder(module), entry: context.NewBuilder(module), context: context, module: module,
		target: options.Target, smallBuffers: options.SmallBuffers,
		nativeMasks: options.Target.Has("avx512bw"),
		plan:        plan, lanes: plan.Layout.Lanes(), objects: plan.Regions[0].Func.Objects,
		result:     &code{layout: plan.Layout, scattered: plan.Scattered},
		invariants: map[invariant]llvm.Value{}, stacked: map[*ir.Object]llvm.Value{}, embedded: map[*ir.Object]llvm.Value{},
		routines: map[movement]llvm.Value{}, methods: map[*ir.Value]string{},
	}
	for lane := range e.lanes {
		item, _ := plan.Layout.Item(0, 0, lane)
		e.result.laneItems = append(e.result.laneItems, item)
	}
	for vector := range plan.Layout.Vectors() {
		first, _ := plan.Layout.Item(0, vector, 0)
		e.result.vectorItems = append(e.result.vectorItems, first.Local)
	}
	defer e.Dispose()
	defer e.entry.Dispose()
	e.declare()
	if options.Lines != nil {
		e.startLines(module, options.Lines)
		defer e.lines.Finish()
	}
	e.layOutScratch(options.Extents)

	first, body := e.newBlock(), e.newBlock()
	e.entry.MoveTo(first)
	e.MoveTo(body)
	e.runGroups()
	e.entry.Jump(body)
	e.result.scratch.size += scratchMargin
	if options.Describe {
		e.result.description = plan.Text(e.methods)
	}
	return e.function, e.result
}

func (e *emitter) declare() {
	pointer := e.context.Pointer()
	e.function = e.module.AddFunction("kernel", e.scalarType(ir.I64).Function(pointer, pointer))
	params := e.function.Parameters()
	e.frame, e.scratch = params[0], params[1]
	e.context.AddFlag(e.function, 2, "noalias")
	e.tune()
	if e.target.Has("avx512f") && e.lanes > registerWords && !e.movesSmallElements() {
		// With the instructions for bytes come masks of 64 bits, which LLVM would join and split at every use.
		e.context.AddSetting(e.function, "target-features", e.target.Features+",-avx512bw")
	}
}

// tune sets what every function needs.
func (e *emitter) tune() {
	e.context.AddFlag(e.function, -1, "nounwind")
	switch {
	case e.target.Has("avx512f"):
		e.context.AddSetting(e.function, "prefer-vector-width", "512")
		e.context.AddSetting(e.function, "min-legal-vector-width", "512")
		e.context.AddSetting(e.function, "tune-cpu", "icelake-server")
	case e.target.Has("avx2"):
		// Tuned for others, LLVM spells gathers out, which runs no faster and compiles four times slower.
		e.context.AddSetting(e.function, "tune-cpu", "skylake")
	}
}

// movesSmallElements reports whether the kernel reads or writes vectors of less than words.
func (e *emitter) movesSmallElements() bool {
	for _, region := range e.plan.Regions {
		for v := range region.Func.Values {
			if (v.Op == ir.Write || v.Op == ir.Read && !region.Shape(v).Uniform()) && v.AccessType().Size() < wordSize {
				return true
			}
		}
	}
	return false
}

func (e *emitter) layOutScratch(extents []uint64) {
	scratch, layout, lanes := &e.result.scratch, e.plan.Layout, uint64(e.lanes)
	e.homes = scratch.placeObjects(e.plan, extents)
	scratch.states = scratch.reserve(2 * lanes * layout.Vectors())

	e.slotStrides = make([]uint64, len(e.plan.Slots))
	arguments := 1
	for _, region := range e.plan.Regions {
		e.result.barriers = append(e.result.barriers, region.Barrier)
		for _, param := range region.Params {
			size := max(param.Slot.Type.Size(), 1)
			if param.Shape.Kind != simd.Affine {
				size *= lanes
			}
			e.slotStrides[param.Slot.Index] = max(e.slotStrides[param.Slot.Index], size)
		}
		for v := range region.Func.Values {
			if v.Op == ir.Notify {
				arguments = max(arguments, len(v.Args))
			}
		}
	}
	for _, stride := range e.slotStrides {
		e.slots = append(e.slots, scratch.reserve(stride*layout.Vectors()))
	}
	scratch.arguments = scratch.reserve(8 * lanes * uint64(arguments))
}

func (e *emitter) newBlock() llvm.Block { return e.context.AddBlock(e.function) }

func (e *emitter) scalarType(t ir.Type) llvm.Type {
	switch t {
	case ir.F32:
		return e.context.Float()
	case ir.F64:
		return e.context.Double()
	}
	return e.context.Int(t.Bits())
}

func (e *emitter) vectorType(t ir.Type) llvm.Type { return e.scalarType(t).Vector(e.lanes) }

// typeLike returns a scalar type if x is a scalar, and otherwise a vector type as wide as x.
func typeLike(x llvm.Value, scalar llvm.Type) llvm.Type {
	if lanes := x.Type().Lanes(); lanes > 0 {
		return scalar.Vector(lanes)
	}
	return scalar
}

func (e *emitter) constant(t ir.Type, bits uint64) llvm.Value {
	return e.Cast(llvm.OpBitCast, llvm.ConstInt(e.context.Int(t.Bits()), bits&t.Mask()), e.scalarType(t))
}

func (e *emitter) i64(n uint64) llvm.Value { return e.constant(ir.I64, n) }

func (e *emitter) i32(n int64) llvm.Value { return e.constant(ir.I32, uint64(n)) }

// constantLike returns a constant that is a vector if x is one.
func (e *emitter) constantLike(x llvm.Value, t ir.Type, bits uint64) llvm.Value {
	if lanes := x.Type().Lanes(); lanes > 0 {
		return llvm.ConstVector(slices.Repeat([]llvm.Value{e.constant(t, bits)}, lanes))
	}
	return e.constant(t, bits)
}

func (e *emitter) constantVector(t ir.Type, offsets simd.Offsets) llvm.Value {
	lanes := make([]llvm.Value, e.lanes)
	for lane := range lanes {
		lanes[lane] = e.constant(t, uint64(offsets.At(lane)))
	}
	return llvm.ConstVector(lanes)
}

func (e *emitter) add(x, y llvm.Value) llvm.Value { return e.Binary(llvm.OpAdd, x, y) }
func (e *emitter) mul(x, y llvm.Value) llvm.Value { return e.Binary(llvm.OpMul, x, y) }

// and returns the conjunction of truth values or masks, where a null one stands for true.
func (e *emitter) and(conditions ...llvm.Value) (all llvm.Value) {
	for _, condition := range conditions {
		switch {
		case condition.IsNil():
		case all.IsNil():
			all = condition
		default:
			all = e.Binary(llvm.OpAnd, all, condition)
		}
	}
	return all
}

// advance adds bytes to a pointer.
func (e *emitter) advance(pointer, bytes llvm.Value) llvm.Value {
	return e.Index(e.scalarType(ir.I8), pointer, bytes)
}

// A variable is a stack slot that LLVM will turn into SSA form.
type variable struct {
	pointer llvm.Value
	typ     llvm.Type
}

// newVariable returns a variable that is set to initial here.
func (e *emitter) newVariable(initial llvm.Value) variable {
	v := variable{e.entry.Alloca(initial.Type(), 1), initial.Type()}
	e.set(v, initial)
	return v
}

func (e *emitter) get(v variable) llvm.Value    { return e.Load(v.typ, v.pointer) }
func (e *emitter) set(v variable, x llvm.Value) { e.Store(v.pointer, x) }

// either emits two ways to get the same results: the usual one if the condition holds, and a rare one.
// A null condition always holds.
func (e *emitter) either(condition llvm.Value, usual, rare func() []llvm.Value) []llvm.Value {
	if condition.IsNil() {
		return usual()
	}
	blocks, after := []llvm.Block{e.newBlock(), e.newBlock()}, e.newBlock()
	e.BranchLikely(condition, blocks[0], blocks[1])
	var results [2][]llvm.Value
	for i, way := range []func() []llvm.Value{usual, rare} {
		e.MoveTo(blocks[i])
		e.scoped(func() { results[i] = way() })
		blocks[i] = e.Block()
		e.Jump(after)
	}
	e.MoveTo(after)
	for i := range results[0] {
		results[0][i] = e.Phi([]llvm.Value{results[0][i], results[1][i]}, blocks)
	}
	return results[0]
}

// unless emits code that runs in the rare case that the condition fails.
func (e *emitter) unless(condition llvm.Value, rare func()) {
	e.either(condition, func() []llvm.Value { return nil }, func() []llvm.Value {
		rare()
		return nil
	})
}

// repeat emits a loop over the I64 numbers from 0 up to count, which is at least 1.
func (e *emitter) repeat(count uint64, body func(index llvm.Value)) {
	if count == 1 {
		body(e.i64(0))
		return
	}
	counter, header, after := e.newVariable(e.i64(0)), e.newBlock(), e.newBlock()
	e.Jump(header)
	e.MoveTo(header)
	index := e.get(counter)
	body(index)
	next := e.add(index, e.i64(1))
	e.set(counter, next)
	e.Branch(e.Compare(llvm.TestULT, next, e.i64(count)), header, after)
	e.MoveTo(after)
}
