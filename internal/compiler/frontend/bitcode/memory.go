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
	return ir.Extent{Align: v.Alignment(), Space: t.space(pointer), Volatile: v.IsVolatile()}
}

// A run is one access: some neighbouring components of a value.
type run struct {
	first      int
	components []component
}

// runs splits the chosen lanes of a vector, or all the components of anything else, into accesses.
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

// access announces a run, and returns a pointer to each of its components.
func (r run) access(b *ir.Builder, pointer *ir.Value, extent ir.Extent, mode ir.Mode) scalars {
	start, last := r.components[0].offset, r.components[len(r.components)-1]
	extent.Size, extent.Mode = last.offset+stored(last.typ).Size()-start, mode
	if start != 0 {
		extent.Align = min(extent.Align, start&-start)
	}
	access := b.EmitAux(ir.Access, ir.Ptr, extent, b.Offset(pointer, start))
	pointers := make(scalars, len(r.components))
	for i, c := range r.components {
		pointers[i] = b.Offset(access, c.offset-start)
	}
	return pointers
}

// stored returns the type that holds a value in memory.
func stored(typ ir.Type) ir.Type { return max(typ, ir.I8) }

func (t *translator) load(v llvm.Value) scalars {
	if sampler := t.initialSampler(v); sampler != nil {
		return sampler
	}
	lanes := allLanes
	if t.isNarrowable(v.Type()) {
		if t.isIndexedRead(v) {
			return nil
		}
		lanes = readLanes(v)
	}
	return t.read(t.b, t.scalar(v.Operand(0)), t.extent(v, v.Operand(0)), v.Type(), lanes)
}

// initialSampler returns what a load of a sampler gives. Its variable cannot change,
// and a filter that is known here saves the code of the other.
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
	if !known {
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

// lanePointer points to one lane of the vector that a load or store accesses.
func (t *translator) lanePointer(v, vector llvm.Value, index *ir.Value, lane ir.Type) (*ir.Value, ir.Extent) {
	extent := t.extent(v, vector)
	extent.Align = min(extent.Align, lane.Size())
	return emit.Element(t.b, t.scalar(vector), t.b.Resize(index, ir.I64, ir.SExt), lane.Size()), extent
}

// transfer translates memcpy, memmove and memset.
func (t *translator) transfer(call llvm.Value, name string) {
	b, to, from, size := t.b, t.scalar(call.Operand(0)), t.scalar(call.Operand(1)), t.scalar(call.Operand(2))
	bytewise := size.Op != ir.Const || name == "memmove"
	extent := func(i int) ir.Extent {
		e := ir.Extent{Align: 1, Space: t.space(call.Operand(i)), Volatile: !call.Operand(3).IsZero()}
		if !bytewise {
			e.Align = call.ParameterAlignment(i)
		}
		return e
	}
	move := func(offset *ir.Value, count uint64) {
		target, written := emit.Element(b, to, offset, 1), extent(0)
		if name != "memset" {
			emit.Copy(b, target, written, emit.Element(b, from, offset, 1), extent(1), count)
			return
		}
		written.Size, written.Mode = count, ir.Writes
		b.EmitInt(ir.Fill, ir.Void, count, b.EmitAux(ir.Access, ir.Ptr, written, target), from)
	}
	if !bytewise {
		if size.Int > 0 {
			move(b.Const(ir.I64, 0), size.Int)
		}
		return
	}
	size = b.Resize(size, ir.I64, ir.ZExt)
	emit.Loop(b, b.Const(ir.I64, 0), size, b.Const(ir.I64, 1), func(i *ir.Value) {
		if name == "memmove" {
			i = b.Select(b.Op(ir.ULt, emit.Bits(b, from), emit.Bits(b, to)), b.Op(ir.Add, size, b.Not(i)), i)
		}
		move(i, 1)
	})
}
