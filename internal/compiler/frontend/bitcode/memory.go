package bitcode

import (
	"iter"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// extent returns what a load or store promises about its pointer.
func (t *translator) extent(v, pointer llvm.Value) ir.Extent {
	if v.IsAtomic() {
		t.refuseInstruction(v)
	}
	accessed := v
	if v.Operation() == llvm.OpStore {
		accessed = v.Operand(0)
	}
	extent := ir.Extent{Align: v.Alignment(), Space: t.space(pointer), Volatile: v.IsVolatile()}
	if !t.isViewedAsUnion(pointer) && !t.mayAlias(v) {
		extent.Type = aliasType(accessed.Type())
	}
	return extent
}

// mayAlias reports whether a load or store has the alias tag of a character, as one through a type with the attribute
// may_alias does. A tag has the accessed type as its second operand, and a type has its name as the first.
func (t *translator) mayAlias(v llvm.Value) bool {
	return v.Attached(t.aliasTag).Operand(1).Operand(0).Text() == "omnipotent char"
}

// isViewedAsUnion reports whether a pointer comes from a variable that points to a union, whatever its object is.
func (t *translator) isViewedAsUnion(pointer llvm.Value) bool {
	for pointer.Operation() == llvm.OpGetElementPtr {
		pointer = pointer.Operand(0)
	}
	if pointer.Operation() != llvm.OpLoad {
		return false
	}
	variable := t.objects[pointer.Operand(0)]
	return variable != nil && variable.Type != nil && variable.Type.Element.HasUnion()
}

var (
	integerAliasTypes = map[uint]ir.AliasType{16: ir.AsShort, 32: ir.AsInt, 64: ir.AsLong}
	otherAliasTypes   = map[llvm.TypeKind]ir.AliasType{
		llvm.HalfKind: ir.AsHalf, llvm.FloatKind: ir.AsFloat, llvm.DoubleKind: ir.AsDouble, llvm.PointerKind: ir.AsPointer,
	}
)

func aliasType(t llvm.Type) ir.AliasType {
	if t.Kind() == llvm.IntegerKind {
		return integerAliasTypes[t.Width()]
	}
	return otherAliasTypes[t.Kind()]
}

// A run is some consecutive components of a value, which are read or written in one access.
type run struct {
	first      int // the index of the first of them
	components []component
}

// runs splits the chosen lanes of a vector, or all the components of any other value, into accesses. The lanes of v.xyw
// make two runs: x with y, and w.
func runs(shape []component, lanes laneSet) iter.Seq[run] {
	chosen := func(i int) bool { return lanes == allLanes || lanes&(1<<i) != 0 }
	return func(yield func(run) bool) {
		for first := 0; first < len(shape); first++ {
			end := first
			for end < len(shape) && chosen(end) {
				end++
			}
			if end > first && !yield(run{first, shape[first:end]}) {
				return
			}
			first = end
		}
	}
}

// access emits the ir.Access for a run of the value at pointer, and returns a pointer to each of the run's components.
func (r run) access(b *ir.Builder, pointer *ir.Value, extent ir.Extent, mode ir.Mode) scalars {
	start := r.components[0].offset
	last := r.components[len(r.components)-1]
	size := last.offset + stored(last.typ).Size() - start
	if start != 0 {
		extent.Align = min(extent.Align, start&-start)
	}
	access := emit.Access(b, b.Offset(pointer, start), extent, size, mode)
	pointers := make(scalars, len(r.components))
	for i, c := range r.components {
		pointers[i] = b.Offset(access, c.offset-start)
	}
	return pointers
}

// stored returns the type that holds a value in memory: an I1 takes a byte.
func stored(typ ir.Type) ir.Type { return max(typ, ir.I8) }

func (t *translator) load(v llvm.Value) scalars {
	if sampler := t.initialSampler(v); sampler != nil {
		return sampler
	}
	lanes := allLanes
	if t.isNarrowable(v.Type()) {
		if t.isIndexedRead(v) {
			return nil // extractLane reads the one lane, once its index is known
		}
		lanes = readLanes(v)
	}
	return t.read(t.b, t.scalar(v.Operand(0)), t.extent(v, v.Operand(0)), v.Type(), lanes)
}

// initialSampler returns the value with which a sampler variable was initialised, if the load reads such a variable,
// and otherwise nil. A sampler cannot change. If it is a known constant, only the code for its own filter has to be
// emitted.
func (t *translator) initialSampler(load llvm.Value) scalars {
	if isSampler(load.Type()) {
		for user := range load.Operand(0).Users() {
			if user.Operation() == llvm.OpStore {
				return t.values[user.Operand(0)]
			}
		}
	}
	return nil
}

// read loads some lanes of a value. The others are zero.
func (m *importer) read(b *ir.Builder, pointer *ir.Value, extent ir.Extent, typ llvm.Type, lanes laneSet) scalars {
	shape := m.shape(typ)
	values := make(scalars, len(shape))
	for r := range runs(shape, lanes) {
		for i, at := range r.access(b, pointer, extent, ir.Reads) {
			c := r.components[i]
			values[r.first+i] = b.Resize(b.Emit(ir.Load, stored(c.typ), at), c.typ, ir.ZExt)
		}
	}
	for i, c := range shape {
		if values[i] == nil {
			values[i] = b.Const(c.typ, 0)
		}
	}
	return values
}

func (t *translator) store(v llvm.Value) {
	value, target := v.Operand(0), v.Operand(1)
	lanes, known := allLanes, true
	if t.isNarrowable(value.Type()) && isWriteBack(v) {
		lanes, known = changedLanes(v)
	}
	if !known { // as in v[k] = x
		lane := t.scalar(value.Operand(1))
		pointer, extent := t.lanePointer(v, target, t.scalar(value.Operand(2)), lane.Type)
		emit.StoreLanes(t.b, pointer, extent, lane)
		return
	}
	values, pointer := t.operand(value), t.scalar(target)
	for r := range runs(t.shape(value.Type()), lanes) {
		for i, at := range r.access(t.b, pointer, t.extent(v, target), ir.Writes) {
			component := values[r.first+i]
			t.b.Emit(ir.Store, ir.Void, at, t.b.Resize(component, stored(component.Type), ir.ZExt))
		}
	}
}

// lanePointer returns the pointer and the extent for one lane of the vector that v, a load or a store, accesses.
func (t *translator) lanePointer(v, vector llvm.Value, index *ir.Value, lane ir.Type) (*ir.Value, ir.Extent) {
	extent := t.extent(v, vector)
	extent.Align = min(extent.Align, lane.Size())
	return emit.Element(t.b, t.scalar(vector), t.b.Resize(index, ir.I64, ir.SExt), lane.Size()), extent
}

// transfer translates memcpy, memmove and memset. With a constant size, memcpy and memset are one operation. Otherwise
// they become a loop over the bytes, as memmove always does.
func (t *translator) transfer(call llvm.Value, name string) {
	b := t.b
	to := t.scalar(call.Operand(0))
	from := t.scalar(call.Operand(1)) // for memset, this is the byte
	size := t.scalar(call.Operand(2))
	bytewise := size.Op != ir.Const || name == "memmove"
	extent := func(i int) ir.Extent {
		e := ir.Extent{Align: 1, Space: t.space(call.Operand(i)), Volatile: !call.Operand(3).IsZero()}
		if !bytewise {
			e.Align = call.ParameterAlignment(i)
		}
		return e
	}
	move := func(offset *ir.Value, count uint64) {
		target := emit.Element(b, to, offset, 1)
		written := extent(0)
		if name != "memset" {
			emit.Copy(b, target, written, emit.Element(b, from, offset, 1), extent(1), count)
			return
		}
		b.EmitInt(ir.Fill, ir.Void, count, emit.Access(b, target, written, count, ir.Writes), from)
	}
	if !bytewise {
		if size.Int > 0 {
			move(b.Const(ir.I64, 0), size.Int)
		}
		return
	}
	size = b.Resize(size, ir.I64, ir.ZExt)
	emit.Loop(b, b.Const(ir.I64, 0), size, b.Const(ir.I64, 1), func(i *ir.Value) {
		if name == "memmove" { // it copies backwards if the target lies above the source
			backwards := b.Op(ir.ULt, emit.Bits(b, from), emit.Bits(b, to))
			i = b.Select(backwards, b.Op(ir.Add, size, b.Not(i)), i)
		}
		move(i, 1)
	})
}
