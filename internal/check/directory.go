package check

import "clinic/internal/compiler/ir"

// A launch that touches a few scattered words of a large buffer would touch a page of each shadow for every one of
// them, and other pages in the next launch. With [Options.Compact], the shadows are packed instead. The object is cut
// into blocks, and each block gets the next free slot in the shadows when a work-item first touches it. All launches
// then use the shadows from their start.
//
// A directory, which is a shadow itself, has an entry for each block. It serves many launches without being cleared,
// so each launch has a floor, in the directory's ir.FieldAddress. An entry means:
//
//	at most floor    the block has no slot
//	floor + 1        a work-item is about to give it one
//	floor + 2 + n    it has slot n
//
// The last block may be short, so it always has the last slot. Its entry counts the other slots that are taken.
const (
	// DirectoryBlock is the size of a block.
	DirectoryBlock = 256
	// DirectoryEntry is the size of an entry.
	DirectoryEntry = 8
)

// Directory is the field that leads to an object's directory.
var Directory = ir.NewShadowField(ir.ShadowKind{Name: "directory", Storage: ir.SharedByAliases})

// NextFloor returns a floor for the next launch with a directory, after one that has taken some slots.
func NextFloor(floor, slots uint64) uint64 { return floor + 1 + slots }

// IsPacked reports whether a shadow of a global object is packed.
func (o Options) IsPacked(shadow *ir.Shadow) bool { return o.Compact && shadow.Field.Packable() }

// addDirectories gives a directory to each object that has a packed shadow.
func (o Options) addDirectories(f *ir.Function) {
	for _, object := range f.Objects {
		if object.Shadow != nil && object.Space == ir.Global && o.IsPacked(object.Shadow) {
			owner := object.Shadow.Of
			f.AddShadow(ir.Shadow{Of: owner, Field: Directory, Granule: DirectoryBlock, Width: DirectoryEntry})
		}
	}
}

// Pack emits the offset that stands for one of a global object's in its packed shadows, before it is scaled by their
// granule. Without Compact that is the offset itself. The result holds where active is true, for which the offset must
// lie inside the object. It is good for the bytes of one granule, as the next may lie in another block.
//
// Pack may add blocks to the function.
func (o Options) Pack(b *ir.Builder, object, offset, active *ir.Value) *ir.Value {
	if !o.Compact {
		return offset
	}
	if o.Aliased {
		offset = b.Op(ir.Add, offset, b.Info(object, ir.FieldStart))
	}
	shadow, usable := ShadowOf(b, object, Directory, active)
	d := directory{
		Builder: b,
		shadow:  shadow,
		entry:   b.OpConst(ir.Mul, b.OpConst(ir.UDiv, offset, DirectoryBlock), DirectoryEntry),
		counter: b.OpConst(ir.Sub, b.Info(shadow, ir.FieldSize), DirectoryEntry),
		claimed: b.OpConst(ir.Add, b.Info(shadow, ir.FieldAddress), 1),
	}
	moves := b.All(usable, b.Op(ir.Ne, d.entry, d.counter))
	seen := b.Emit(ir.Read, ir.I64, shadow, d.entry, moves)
	settled := b.If(b.All(moves, b.Op(ir.ULe, seen, d.claimed)), func() []*ir.Value {
		d.assignSlot(seen)
		return []*ir.Value{d.awaitSlot()}
	}, seen)[0]
	slot := b.OpConst(ir.Sub, b.Op(ir.Sub, settled, d.claimed), 1)
	packed := b.Op(ir.Add, b.OpConst(ir.Mul, slot, DirectoryBlock), b.OpConst(ir.And, offset, DirectoryBlock-1))
	return b.Select(moves, packed, offset)
}

// A directory emits the accesses to one entry.
type directory struct {
	*ir.Builder
	shadow         *ir.Value
	entry, counter *ir.Value // offsets in the shadow
	claimed        *ir.Value // floor + 1
}

func (d *directory) update(kind ir.AtomicKind, at, condition, operand, expected *ir.Value) *ir.Value {
	return d.EmitAux(ir.Update, ir.I64, ir.Atomicity{Kind: kind}, d.shadow, at, condition, operand, expected)
}

// assignSlot gives the block a slot, unless another work-item has claimed the entry first. Claiming comes before
// counting so that no slot is wasted, as the shadows have only one for each block.
func (d *directory) assignSlot(seen *ir.Value) {
	zero, one := d.Const(ir.I64, 0), d.Const(ir.I64, 1)
	vacant := d.Op(ir.ULt, seen, d.claimed)
	won := d.All(vacant, d.Op(ir.Eq, d.update(ir.AtomicCompareExchange, d.entry, vacant, d.claimed, seen), seen))
	slot := d.update(ir.AtomicAdd, d.counter, won, one, zero)
	d.update(ir.AtomicStore, d.entry, won, d.Op(ir.Add, d.Op(ir.Add, d.claimed, one), slot), zero)
}

// awaitSlot returns the entry once it names a slot. It can only have to wait for another thread, and for a few
// instructions: all lanes of its own have been through assignSlot.
func (d *directory) awaitSlot() *ir.Value {
	again, done := d.Func.NewBlock(), d.Func.NewBlock()
	d.Jump(again)
	d.Block = again
	zero := d.Const(ir.I64, 0)
	entry := d.update(ir.AtomicLoad, d.entry, d.Func.Bool(true), zero, zero)
	d.Branch(d.Op(ir.ULe, entry, d.claimed), again, done)
	d.Block = done
	return entry
}
