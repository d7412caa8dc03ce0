package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// emitted is the code for a value of the IR. An affine value has a base, a likely one a base and a test,
// and a varying one a vector.
type emitted struct {
	// base is the scalar to which each lane adds its offset.
	base llvm.Value
	// valid says whether the lanes really are the base plus their offsets.
	valid  llvm.Value
	vector llvm.Value
}

// A widening is the vector of a value that has none of its own, computed where some user needed it.
type widening struct {
	of     *ir.Value
	vector llvm.Value
}

// scoped emits code that does not dominate what follows it, and so forgets the widenings made in it.
func (e *emitter) scoped(emit func()) {
	outer := len(e.widened)
	emit()
	e.widened = e.widened[:min(outer, len(e.widened))]
}

func (e *emitter) shape(v *ir.Value) simd.Shape { return e.region.Shape(v) }

// typeOf returns the type in which a value of some shape is kept in a phi or a slot.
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

// as returns v as a base or a vector, as a shape needs that is v's own or a worse one.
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

// vector returns all lanes of v. If v has no vector of its own, they are computed here, which is often a rare path.
func (e *emitter) vector(v *ir.Value) llvm.Value {
	if vector := e.values[v.ID].vector; !vector.IsNil() {
		return vector
	}
	const recent = 64 // a longer search is not needed, as LLVM merges what is computed twice
	for _, w := range e.widened[max(len(e.widened)-recent, 0):] {
		if w.of == v {
			return w.vector
		}
	}
	vector := e.widen(v)
	e.widened = append(e.widened, widening{v, vector})
	return vector
}

func (e *emitter) widen(v *ir.Value) llvm.Value {
	shape := e.shape(v)
	if shape.Kind != simd.Affine {
		return e.apply(v, e.vector)
	}
	bases := e.Splat(e.base(v), e.lanes)
	if shape.Offsets == nil {
		return bases
	}
	return e.add(bases, e.constantVector(v.Type, shape.Offsets))
}

// emitValue emits a value that is neither a phi nor a terminator.
func (e *emitter) emitValue(v *ir.Value) {
	e.setPosition(v.Pos)
	switch {
	case v.Op.IsArithmetic():
		e.emitArithmetic(v)
	case v.Op.IsGridQuery():
		e.define(v, e.gridValue(v.Op, int(v.Int)))
	case v.Op == ir.Read || v.Op == ir.Write:
		if a := e.plan.accesses[v]; a != nil { // otherwise v is emitted with another member of its run
			e.emitAccess(a)
		}
	default:
		e.emitOther(v)
	}
}

func (e *emitter) emitOther(v *ir.Value) {
	switch v.Op {
	case ir.Argument:
		e.resume(v)
	case ir.Suspend:
		e.suspend(v)
	case ir.Info:
		e.define(v, e.objectField(v.Args[0], ir.Field(v.Int), v.Type))
	case ir.Update:
		e.update(v)
	case ir.Clear:
		e.clear(e.region.Func.StaticObject(v.Args[0]))
	case ir.Fence:
		e.fence(v)
	case ir.Yield:
		e.yield(v)
	case ir.Ballot:
		e.define(v, e.maskBits(e.enabled(v.Args[0])))
	case ir.Shuffle:
		e.shuffle(v)
	case ir.Notify:
		e.notify(v)
	case ir.Locate:
		pointers := e.lanePointers(e.locate(v.Args[0]), v.Args[1])
		e.define(v, e.Cast(llvm.OpPtrToInt, pointers, e.vectorType(ir.I64)))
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
	// A test of affine values is left to its users, which may need only its first and last lane; see allLanesAre.
	hasVector := func(arg *ir.Value) bool { return !e.values[arg.ID].vector.IsNil() }
	if v.Type != ir.I1 || slices.ContainsFunc(v.Args, hasVector) {
		e.define(v, e.apply(v, e.vector))
	}
}

// shuffle emits an ir.Shuffle. The vectors of a kernel that has one are exactly its wavefronts.
func (e *emitter) shuffle(v *ir.Value) {
	values := e.Select(e.orAll(e.mask), e.vector(v.Args[0]), llvm.ConstZero(e.vectorType(v.Type)))
	source := e.as(v.Args[1], e.shape(v))
	source = e.and(source, e.constantLike(source, ir.I32, uint64(e.lanes-1)))
	if e.shape(v).Uniform() {
		e.define(v, e.Extract(values, source))
		return
	}
	t := e.scalarType(v.Type)
	e.define(v, e.gather(t, e.Index(t, e.spill(values), source), llvm.Value{}))
}
