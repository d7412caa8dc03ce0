package jit

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A place says where the lanes find an object: byte n of a lane's copy is at start + n×scale + lanes[lane].
type place struct {
	start llvm.Value // a pointer, or a vector of them
	scale int64
	lanes simd.Offsets
	// own says that this is the runner's memory, where reading or rewriting a neighbour does no harm.
	own bool
	// margin says that some of that lies on both sides of the object.
	margin bool
	// small says that the offset of an enabled lane fits in 31 bits.
	small bool
}

func (e *emitter) homePlace(o *ir.Object) place {
	h := e.homes[o]
	p := place{scale: h.scale, lanes: h.lanes, own: true, margin: !h.onStack, small: true}
	switch {
	case !h.onStack:
		p.start = e.perVector(h.start, h.stride)
	case e.stacked[o].IsNil():
		e.stacked[o] = e.entry.Alloca(e.scalarType(ir.I8).Array(h.size+wordSize), cacheLine)
		fallthrough
	default:
		p.start = e.stacked[o]
	}
	return p
}

func (e *emitter) placeOf(object *ir.Value) place {
	static := e.region.Func.StaticObject(object)
	switch {
	case e.homes[static] != nil:
		return e.homePlace(static)
	case isEmbedded(static):
		if e.embedded[static].IsNil() {
			e.embedded[static] = e.context.AddConstant(e.module, slices.Concat(static.Data, make([]byte, wordSize)), cacheLine)
		}
		return place{start: e.embedded[static], scale: 1, own: true, small: true}
	}
	start := e.bindingWord(object, unsafe.Offsetof(engine.Binding{}.Memory), e.context.Pointer())
	targets, _ := e.region.Func.Targets(object)
	for _, o := range targets {
		if e.homes[o] == nil {
			continue
		}
		own, index := e.homePlace(o), e.region.Func.Object(o)
		if own.lanes == nil && start.Type().Lanes() == 0 {
			start = e.Select(e.Compare(llvm.TestEQ, e.base(object), e.constant(ir.Obj, index.Int)), own.start, start)
			continue
		}
		if start.Type().Lanes() == 0 {
			start = e.Splat(start, e.lanes)
		}
		named := e.Compare(llvm.TestEQ, e.vector(object), e.constantLike(start, ir.Obj, index.Int))
		start = e.Select(named, e.advance(own.start, e.constantVector(ir.I64, own.lanes)), start)
	}
	return place{start: start, scale: 1, small: static != nil && (e.smallBuffers && static.IsBuffer() || 0 < static.Size && static.Size <= maxSmall)}
}

// An access is a run at its place.
type access struct {
	*run
	place
	element llvm.Type
}

func (a *access) object() *ir.Value    { return a.members[0].Args[0] }
func (a *access) offset() *ir.Value    { return a.members[0].Args[1] }
func (a *access) condition() *ir.Value { return a.members[0].Args[2] }
func (a *access) writes() bool         { return a.members[0].Op == ir.Write }
func (a *access) size() int64          { return int64(a.members[0].AccessType().Size()) }

func (e *emitter) emitRun(r *run) {
	first := r.members[0]
	if isVolatile(first) {
		e.CompilerFence()
	}
	a := &access{r, e.placeOf(first.Args[0]), e.scalarType(first.AccessType())}
	if first.Op == ir.Read && e.shape(first).Uniform() {
		e.noteMethod(a, "scalar")
		for i, v := range r.members {
			e.define(v, e.readUniform(a, v, uint64(r.distances[i])))
		}
		return
	}
	for i, result := range e.accessLanes(a) {
		e.define(r.members[i], e.Cast(llvm.OpBitCast, result, e.vectorType(r.members[i].Type)))
	}
}

func (e *emitter) noteMethod(a *access, method string) {
	for _, v := range a.members {
		e.methods[v] = method
	}
}

func (e *emitter) readUniform(a *access, v *ir.Value, distance uint64) llvm.Value {
	t, offset, condition := e.scalarType(v.Type), a.offset(), a.condition()
	if e.region.Func.Repeatable(v) && offset.Op == ir.Const && condition.IsConst(1) {
		return e.loadInvariant(t, a.start, offset.Int+distance)
	}
	inside, _ := e.surely(condition, true)
	return e.either(inside,
		func() []llvm.Value {
			return []llvm.Value{e.Load(t, e.advance(a.start, e.add(e.base(offset), e.i64(distance))))}
		},
		func() []llvm.Value { return []llvm.Value{llvm.ConstZero(t)} })[0]
}

// accessLanes chooses between consecutive accesses, where the offset is affine, and a gather or scatter.
// It returns what a read gives.
func (e *emitter) accessLanes(a *access) []llvm.Value {
	general := func() []llvm.Value { return e.accessScattered(a, true) }
	c := e.coveringOf(a)
	if c == nil {
		return e.accessApart(a)
	}
	shape := e.shape(a.offset())
	offsets := a.lanes.Plus(shape.Offsets, a.scale, ir.I64)
	e.noteMethod(a, "consecutive")
	inside, decided := e.surely(a.condition(), true)
	mask := e.mask
	if !decided {
		mask = e.enabled(a.condition())
	}
	start := func() llvm.Value { return e.advance(a.start, e.mul(e.base(a.offset()), e.i64(uint64(a.scale)))) }
	usual := e.and(inside, e.valid(a.offset()))
	// With one lane inside its object, the others' elements are not far from it.
	nearby := a.own && decided && (shape.Offsets == nil || a.margin && c.span()*uint64(a.size()) <= scratchMargin)
	switch {
	case mask.IsNil() || offsets == nil && decided && !a.writes():
		mask = llvm.Value{}
	case offsets == nil && decided:
		return e.either(usual, func() []llvm.Value { return e.writeLastLane(a, start(), mask) }, general)
	case c.shared || a.size() < wordSize && !e.nativeMasks && !nearby: // LLVM would branch for each small element
		usual, mask = e.and(usual, e.all(mask)), llvm.Value{}
	}
	return e.either(usual, func() []llvm.Value {
		e.prefetch(a, c, start())
		if mask.IsNil() || nearby || e.nativeMasks || !a.writes() {
			return e.accessWindows(a, c, start(), mask, nearby)
		}
		return e.either(e.all(mask),
			func() []llvm.Value { return e.accessWindows(a, c, start(), llvm.Value{}, false) },
			func() []llvm.Value { return e.accessWindows(a, c, start(), mask, false) })
	}, general)
}

// coveringOf returns nil unless the lanes' elements lie close together.
func (e *emitter) coveringOf(a *access) *covering {
	shape := e.shape(a.offset())
	if shape.Kind == simd.Varying || a.start.Type().Lanes() > 0 {
		return nil
	}
	distances := slices.Clone(a.distances)
	for i := range distances {
		distances[i] *= a.scale
	}
	return cover(e.lanes, a.lanes.Plus(shape.Offsets, a.scale, ir.I64), distances, a.size())
}

// accessApart makes an access that has no covering.
func (e *emitter) accessApart(a *access) []llvm.Value {
	if bytes := e.lookupSize(a); bytes > 0 {
		e.noteMethod(a, "in registers")
		return []llvm.Value{e.lookUp(a, bytes)}
	}
	if t := e.newTile(a); t != nil {
		e.noteMethod(a, "streamed")
		if a.writes() {
			return e.writeStream(t)
		}
		return e.readStream(t)
	}
	e.noteMethod(a, "scattered")
	return e.accessScattered(a, false)
}

// enabled returns the mask of the active lanes for which a condition holds.
func (e *emitter) enabled(condition *ir.Value) llvm.Value {
	if condition.IsConst(1) {
		return e.mask
	}
	return e.and(e.mask, e.vector(condition))
}

// allWritten returns the lanes that each member writes, as elements of the run.
func (e *emitter) allWritten(a *access) (values []llvm.Value) {
	for _, v := range a.members {
		values = append(values, e.Cast(llvm.OpBitCast, e.vector(v.Args[3]), a.element.Vector(e.lanes)))
	}
	return values
}

// writeLastLane writes where all lanes of a mask, which has some, write to one place.
func (e *emitter) writeLastLane(a *access, start, mask llvm.Value) []llvm.Value {
	bits := e.maskBits(mask)
	lane := e.Binary(llvm.OpXor, e.Intrinsic("llvm.ctlz", []llvm.Type{bits.Type()}, bits, e.constant(ir.I1, 1)), e.i64(63))
	for i, v := range a.members {
		value := e.base(v.Args[3])
		if !e.shape(v.Args[3]).Uniform() {
			value = e.Extract(e.vector(v.Args[3]), lane)
		}
		e.Store(e.advance(start, e.i64(uint64(a.distances[i]*a.scale))), value)
	}
	return nil
}

// clear zeroes the active lanes' copies of a private object.
func (e *emitter) clear(o *ir.Object) {
	h, p := e.homes[o], e.homePlace(o)
	switch {
	case e.mask.IsNil() || e.mask == e.entryMask && !e.plan.Scattered:
		e.zero(p.start, h.size)
	case h.scale > 1:
		t := e.context.Int(8 * uint(h.lanes[1])).Vector(e.lanes)
		e.repeat(h.size/uint64(h.lanes[1]*h.scale), func(index llvm.Value) {
			at := e.advance(p.start, e.mul(index, e.i64(uint64(h.lanes[1]*h.scale))))
			e.Store(at, e.Select(e.mask, llvm.ConstZero(t), e.Load(t, at)))
		})
	default:
		size := h.size / uint64(e.lanes)
		e.forEachLane(e.mask, func(lane llvm.Value) { e.zero(e.advance(p.start, e.mul(lane, e.i64(size))), size) })
	}
}

// prefetch asks for what later vectors will access in the same row of the grid. Processors guess
// neither past the end of a page, nor along the many short rows of a group.
func (e *emitter) prefetch(a *access, c *covering, start llvm.Value) {
	const maxPrefetches, inLine, inRows, keep, data = 32, 4096, 512, 3, 1
	// In a loop the next round matters more than the next vector, and lanes down a column reach the next row of groups late.
	if a.own || e.shape(a.offset()).Offsets.At(1) <= 0 || e.region.CFG.LoopOf(a.members[0].Block) != nil || !e.plan.Layout.RunsAlongRows() {
		return
	}
	ahead := uint64(inLine)
	if e.plan.Layout.Local[1] > 1 {
		ahead = inRows
	}
	for at := uint64(0); at < c.span()*uint64(a.size()) && at < inRows && e.prefetches < maxPrefetches; at += cacheLine {
		e.Intrinsic("llvm.prefetch", []llvm.Type{start.Type()}, e.advance(start, e.i64(ahead+at)), e.i32(0), e.i32(keep), e.i32(data))
		e.prefetches++
	}
}
