package race

import (
	"math/bits"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A stamp is a word that remembers one access. From its lowest bit up it has:
//
//   - a digest of the value written;
//   - the site, which is never 0, so that an empty slot is told from any stamp;
//   - the work-item's number in its group;
//   - the group's number, except in local memory;
//   - the time on the group's clock, or for an asynchronous copy the number of that copy;
//   - foreignBit, which slots.go explains.
//
// The widths of the work-item's and the group's numbers depend on the launch, and the time gets what is left. Should it
// overflow, the stamp looks older than it is, which can only hide a race within a group.
//
// In shared memory a generation stands above all that. A stamp of an earlier one counts as empty, so that launches can
// hand on their stamps without clearing them.
const (
	stampSize  = 8
	digestBits = 8
	digestMask = 1<<digestBits - 1
	foreignBit = 1 << 60
	// StampGenerations is how many launches can use one shadow.
	StampGenerations = 8
)

// StampFloor returns the least stamp of a generation. A shadow has it in the top bits of its ir.FieldAddress.
func StampFloor(generation uint64) uint64 { return generation * 2 * foreignBit }

// A layout has the positions of the lowest bits of a stamp's parts, for one launch and one kind of memory.
type layout struct {
	sites                            []*site
	itemShift, groupShift, timeShift uint64
}

func (p *plan) layoutFor(grid *engine.Grid, memory memoryKind) layout {
	l := layout{sites: p.sites, itemShift: digestBits + p.siteBits}
	l.groupShift = l.itemShift + uint64(bits.Len64(grid.GroupSize()-1))
	l.timeShift = l.groupShift
	if memory.isShared() {
		l.timeShift += uint64(bits.Len64(grid.GroupCount() - 1))
	}
	return l
}

// A side is one of the two accesses of a conflict.
type side struct {
	site         *site
	item         engine.Item
	time, digest uint64
}

// decode returns the access that a stamp remembers. It takes the group that reads the stamp, for local memory.
func (l *layout) decode(stamp uint64, group uint64) side {
	part := func(from, to uint64) uint64 { return stamp & (1<<to - 1) >> from }
	if l.timeShift > l.groupShift {
		group = part(l.groupShift, l.timeShift)
	}
	return side{
		site:   l.sites[part(digestBits, l.itemShift)],
		item:   engine.Item{Group: group, Local: part(l.itemShift, l.groupShift)},
		time:   stamp % foreignBit >> l.timeShift,
		digest: stamp & digestMask,
	}
}

// identity returns the part of a stamp that names a work-item.
func (l *layout) identity(item engine.Item) uint64 {
	return (item.Group<<l.groupShift)&(1<<l.timeShift-1) | item.Local<<l.itemShift
}

// A stampFormat is a layout as the kernel computes it.
type stampFormat struct {
	*emitter
	shared bool

	identity, timeShift *ir.Value
	groupSize           *ir.Value
	// units has, by scope, the lowest bit of those that tell one instance of the scope from another.
	units [ir.ItemScope + 1]*ir.Value
}

func (e *emitter) emitFormat(memory memoryKind) stampFormat {
	b, p := e.Builder, e.plan
	zero, one := b.Const(ir.I64, 0), b.Const(ir.I64, 1)
	item, items := zero, one
	group, groups := zero, one
	for d := range uint64(3) {
		size := b.EmitInt(ir.LocalSize, ir.I64, d)
		item = b.Op(ir.Add, item, b.Op(ir.Mul, b.EmitInt(ir.LocalID, ir.I64, d), items))
		items = b.Op(ir.Mul, items, size)
		across := b.Op(ir.UDiv, b.Op(ir.Add, b.EmitInt(ir.GlobalSize, ir.I64, d), b.OpConst(ir.Sub, size, 1)), size)
		group = b.Op(ir.Add, group, b.Op(ir.Mul, b.EmitInt(ir.GroupID, ir.I64, d), groups))
		groups = b.Op(ir.Mul, groups, across)
	}
	// above returns the position after a part that starts at shift and holds the numbers below count.
	above := func(shift, count *ir.Value) *ir.Value {
		return b.Op(ir.Sub, b.OpConst(ir.Add, shift, 64), b.Op(ir.Clz, b.OpConst(ir.Sub, count, 1)))
	}
	itemShift := b.Const(ir.I64, digestBits+p.siteBits)
	groupShift := above(itemShift, items)
	f := stampFormat{
		emitter: e, shared: memory.isShared(),
		identity: b.Op(ir.Shl, item, itemShift), timeShift: groupShift, groupSize: items,
	}
	if f.shared {
		f.timeShift = above(groupShift, groups)
		f.identity = b.Op(ir.Add, f.identity, b.Op(ir.Shl, group, groupShift))
	}
	itemUnit := uint64(1) << itemShift.Int
	f.units[ir.ItemScope] = b.Const(ir.I64, itemUnit)
	f.units[ir.GroupScope] = b.Op(ir.Shl, one, groupShift)
	f.units[ir.WavefrontScope] = b.OpConst(ir.UMin, f.units[ir.GroupScope], itemUnit*p.Wavefront)
	f.units[ir.DeviceScope] = b.Op(ir.Shl, one, f.timeShift)
	return f
}

// newStamp returns the stamp of the current work-item's access.
func (f *stampFormat) newStamp(s *site, time, digest *ir.Value) *ir.Value {
	shifted := f.OpConst(ir.And, f.Op(ir.Shl, time, f.timeShift), foreignBit-1)
	return f.Op(ir.Or, f.Op(ir.Add, f.OpConst(ir.Add, f.identity, s.index<<digestBits), shifted), digest)
}

// digestOf folds the bytes of some integers, so that any two contents which differ only within one byte stay different.
// It does not matter how the bytes are divided among the integers.
func (f *stampFormat) digestOf(values []*ir.Value) *ir.Value {
	const wordSize = 4
	sum := f.Const(ir.I32, 0)
	var offset uint64
	for _, value := range values {
		size := value.Type.Size()
		for at := uint64(0); at < size; at += wordSize {
			word := f.Resize(f.OpConst(ir.LShr, value, 8*at), ir.I32, ir.ZExt)
			// Without the rotation, equal components of a vector would cancel.
			sum = f.Op(ir.Xor, sum, f.OpConst(ir.RotL, word, (offset+at)/wordSize))
		}
		offset += size
	}
	for span := 8 * min(offset, wordSize) / 2; span >= digestBits; span /= 2 {
		sum = f.Op(ir.Xor, sum, f.OpConst(ir.LShr, sum, span))
	}
	return f.Resize(f.OpConst(ir.And, sum, digestMask), ir.I64, ir.ZExt)
}

func (f *stampFormat) timeOf(stamp *ir.Value) *ir.Value { return f.Op(ir.LShr, stamp, f.timeShift) }

// siteOf returns the bits of a stamp's site, in their place.
func (f *stampFormat) siteOf(stamp *ir.Value) *ir.Value {
	return f.OpConst(ir.And, stamp, f.units[ir.ItemScope].Int-1-digestMask)
}

func (f *stampFormat) sameSite(a, b *ir.Value) *ir.Value {
	return f.Op(ir.Eq, f.siteOf(a), f.siteOf(b))
}

func (f *stampFormat) sameDigest(a, b *ir.Value) *ir.Value {
	return f.OpConst(ir.Eq, f.OpConst(ir.And, f.Op(ir.Xor, a, b), digestMask), 0)
}

// within tests whether the work-items of two stamps lie in one instance of a scope.
func (f *stampFormat) within(scope ir.Scope, a, b *ir.Value) *ir.Value {
	if scope == ir.DeviceScope || scope == ir.GroupScope && !f.shared {
		return f.Func.Bool(true)
	}
	difference := f.Op(ir.And, f.Op(ir.Xor, a, b), f.OpConst(ir.Sub, f.units[ir.DeviceScope], 1))
	return f.Op(ir.ULt, difference, f.units[scope])
}
