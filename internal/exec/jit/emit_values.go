package jit

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A value is what was emitted for a value of the IR. Which fields are set depends on its shape.
type value struct {
	base llvm.Value // to which each lane adds its offset
	// valid says, for a likely shape, that the lanes really are base plus their offsets.
	valid  llvm.Value
	vector llvm.Value
}

type widening struct {
	of     *ir.Value
	vector llvm.Value
}

// scoped emits code that does not dominate what follows it.
func (e *emitter) scoped(emit func()) {
	outer := len(e.widened)
	emit()
	e.widened = e.widened[:min(outer, len(e.widened))]
}

func (e *emitter) shape(v *ir.Value) simd.Shape { return e.region.Shape(v) }

func (e *emitter) typeOf(t ir.Type, shape simd.Shape) llvm.Type {
	if shape.Kind == simd.Affine {
		return e.scalarType(t)
	}
	return e.vectorType(t)
}

// define sets a value to a base or a vector, as its shape needs.
func (e *emitter) define(v *ir.Value, x llvm.Value) {
	if e.shape(v).Kind == simd.Affine {
		e.values[v.ID].base = x
	} else {
		e.values[v.ID].vector = x
	}
}

// as returns v in the form of a shape that covers its own.
func (e *emitter) as(v *ir.Value, shape simd.Shape) llvm.Value {
	if shape.Kind == simd.Affine {
		return e.base(v)
	}
	return e.vector(v)
}

func (e *emitter) base(v *ir.Value) llvm.Value {
	if v.Op == ir.Const {
		return e.constant(v.Type, v.Int)
	}
	return e.values[v.ID].base
}

func (e *emitter) valid(v *ir.Value) llvm.Value { return e.values[v.ID].valid }

// vector returns all lanes of v. Unless v varies, they are computed here, which is often a rare path.
func (e *emitter) vector(v *ir.Value) llvm.Value {
	if vector := e.values[v.ID].vector; !vector.IsNil() {
		return vector
	}
	const recent = 64 // LLVM merges what this misses
	for _, w := range e.widened[max(len(e.widened)-recent, 0):] {
		if w.of == v {
			return w.vector
		}
	}
	var vector llvm.Value
	if shape := e.shape(v); shape.Kind != simd.Affine {
		vector = e.apply(v, e.vector)
	} else if vector = e.Splat(e.base(v), e.lanes); shape.Offsets != nil {
		vector = e.add(vector, e.constantVector(v.Type, shape.Offsets))
	}
	e.widened = append(e.widened, widening{v, vector})
	return vector
}

func (e *emitter) emitBody(values []*ir.Value) {
	runs := findRuns(e.region.Func, values)
	for _, v := range values {
		switch e.at(v.Pos); {
		case v.Op.IsArithmetic():
			e.emitArithmetic(v)
		case ir.GlobalID <= v.Op && v.Op <= ir.WorkDim:
			e.define(v, e.gridValue(v.Op, int(v.Int)))
		case v.Op == ir.Read || v.Op == ir.Write:
			if run := runs[v]; run != nil {
				e.emitRun(run)
			}
		default:
			e.emitOther(v)
		}
	}
}

func (e *emitter) emitOther(v *ir.Value) {
	switch v.Op {
	case ir.Argument:
		e.resume(v)
	case ir.Suspend:
		e.suspend(v)
	case ir.Info:
		e.define(v, e.bindingWord(v.Args[0], unsafe.Offsetof(engine.Binding{}.Fields)+8*uintptr(v.Int), e.scalarType(v.Type)))
	case ir.Update:
		e.update(v)
	case ir.Clear:
		e.clear(e.region.Func.StaticObject(v.Args[0]))
	case ir.Fence:
		if flags := v.Args[0]; v.Aux.(ir.Atomicity).Scope == ir.DeviceScope && (flags.Op != ir.Const || flags.Int&ir.FenceGlobal != 0) {
			e.Fence()
		}
	case ir.Ballot:
		e.define(v, e.maskBits(e.enabled(v.Args[0])))
	case ir.Shuffle:
		e.shuffle(v)
	case ir.Notify:
		e.notify(v)
	case ir.Find:
		e.find(v)
	default:
		panic("no code for " + v.String())
	}
}

func (e *emitter) emitArithmetic(v *ir.Value) {
	if e.shape(v).Kind != simd.Varying {
		e.emitAffine(v)
		return
	}
	// A test of affine values waits for its users, which may need only its first and last lane.
	if v.Type != ir.I1 || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !e.values[arg.ID].vector.IsNil() }) {
		e.define(v, e.apply(v, e.vector))
	}
}

// shuffle relies on the vector being the wavefront.
func (e *emitter) shuffle(v *ir.Value) {
	values := e.Select(e.orAll(e.mask), e.vector(v.Args[0]), llvm.ConstZero(e.vectorType(v.Type)))
	source := e.as(v.Args[1], e.shape(v))
	source = e.Binary(llvm.OpAnd, source, e.constantLike(source, ir.I32, uint64(e.lanes-1)))
	if e.shape(v).Uniform() {
		e.define(v, e.Extract(values, source))
		return
	}
	t := e.scalarType(v.Type)
	e.define(v, e.gather(t, e.Index(t, e.spill(values), source), llvm.Value{}))
}

func (e *emitter) gridValue(op ir.Op, d int) llvm.Value {
	switch op {
	case ir.GlobalID:
		group := e.mul(e.groupID[d], e.i64(e.plan.Layout.Local[d]))
		return e.add(e.add(e.gridValue(ir.GlobalOffset, d), group), e.tileStart[d])
	case ir.LocalID:
		return e.tileStart[d]
	case ir.GroupID:
		return e.groupID[d]
	case ir.GlobalSize:
		return e.frameWord(unsafe.Offsetof(frame{}.global), d)
	case ir.GlobalOffset:
		return e.frameWord(unsafe.Offsetof(frame{}.offset), d)
	}
	return e.Resize(e.frameWord(unsafe.Offsetof(frame{}.dimensions), 0), e.scalarType(ir.I32))
}

// An invariant is a place in memory that keeps its value throughout a launch.
type invariant struct {
	pointer llvm.Value
	offset  uint64
	typ     llvm.Type
}

// loadInvariant reads such a place once, on entry, where the pointer must be known.
func (e *emitter) loadInvariant(t llvm.Type, pointer llvm.Value, offset uint64) llvm.Value {
	key := invariant{pointer, offset, t}
	if e.invariants[key].IsNil() {
		e.invariants[key] = e.entry.Load(t, e.entry.Index(e.scalarType(ir.I8), pointer, e.i64(offset)))
	}
	return e.invariants[key]
}

func (e *emitter) frameWord(field uintptr, index int) llvm.Value {
	return e.loadInvariant(e.scalarType(ir.I64), e.frame, uint64(field)+8*uint64(index))
}

func (e *emitter) framePointer(field uintptr) llvm.Value {
	return e.loadInvariant(e.context.Pointer(), e.frame, uint64(field))
}

// bindingWord reads part of an object's binding: a scalar if the object is uniform, otherwise a vector.
func (e *emitter) bindingWord(object *ir.Value, field uintptr, t llvm.Type) llvm.Value {
	const size = uint64(unsafe.Sizeof(engine.Binding{}))
	table := e.framePointer(unsafe.Offsetof(frame{}.objects))
	if object.Op == ir.Const {
		return e.loadInvariant(t, table, object.Int*size+uint64(field))
	}
	table, binding := e.advance(table, e.i64(uint64(field))), e.scalarType(ir.I8).Array(size)
	if e.shape(object).Uniform() {
		return e.Load(t, e.Index(binding, table, e.base(object)))
	}
	return e.gather(t, e.Index(binding, table, e.vector(object)), e.mask)
}
