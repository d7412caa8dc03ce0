package race

import (
	"math/bits"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Each granule of an object has up to five stamps, each of which remembers one access:
//
//   - the last plain write;
//   - a plain read, and another by a different work-item, so that any write finds one that is not its own;
//   - the same two for atomic operations.
//
// Two accesses are unordered if they come from different groups, or from different work-items in the same
// epoch. A barrier starts a new epoch for the spaces that it fences, so stamps are never cleared.
//
// Every access publishes its stamp before it reads the others, atomically where other threads see it.
// So of two accesses at least one sees the other, even as lanes of one instruction.
//
// From its lowest bit up, a stamp has a digest of the value written, the site, the work-item's number
// in its group, the group's number, the epoch, and one bit that marks another reader as from another group.
// The widths of the middle three depend on the launch. In global memory a generation stands above all
// that, and a stamp of an earlier one counts as empty, so that launches can hand on their stamps uncleared.
const (
	stampSize  = 8
	digestBits = 12
	foreignBit = 1 << 60
	// StampGenerations is how many launches can use one shadow.
	StampGenerations = 8
	// onlyLoads stands in the digest of an atomic operation that writes nothing.
	onlyLoads = 1
)

// StampFloor returns the least stamp of a generation. A shadow has it in the top bits of its ir.FieldAddress.
func StampFloor(generation uint64) uint64 { return generation * 2 * foreignBit }

// The shadows that hold the five stamps of a granule.
var (
	lastWriter  = newStampField("writer")
	firstReader = newStampField("reader")
	// OtherReader is written only when a second work-item reads a granule with no barrier in between.
	OtherReader  = newStampField("otherreader")
	firstUpdater = newStampField("updater")
	otherUpdater = newStampField("otherupdater")
)

func newStampField(name string) ir.Field {
	return ir.NewShadowField(ir.ShadowKind{Name: name, ShowsOrder: true, Storage: ir.SharedByAliases})
}

// IsStamp reports whether a field leads to a shadow of stamps.
func IsStamp(field ir.Field) bool {
	return slices.Contains([]ir.Field{lastWriter, firstReader, OtherReader, firstUpdater, otherUpdater}, field)
}

// ConflictTopic announces a race that the stamps have found.
var ConflictTopic = ir.NewTopic[ConflictArgs]("stamps")

// ConflictArgs are the arguments of a [ConflictTopic].
type ConflictArgs struct {
	check.MemoryArgs
	Own, Other uint64 // the stamp of this access, and the one that it conflicts with
}

// stampFields returns the shadows in which an access leaves its stamp.
func stampFields(mode ir.Mode) []ir.Field {
	switch {
	case mode&ir.Atomically != 0:
		return []ir.Field{firstUpdater, otherUpdater}
	case mode == ir.Reads:
		return []ir.Field{firstReader, OtherReader}
	}
	return []ir.Field{lastWriter}
}

// unstampedTopic is that of a placeholder for the stamps of one granule, which the host never receives. Most are proved
// away before expandStamps. The alignment of its extent is the size of a granule.
var unstampedTopic = ir.NewTopic[accessArgs]("unstamped")

// expandStamps replaces the placeholders by code.
func expandStamps(f *ir.Function, inserted *check.Inserted, evenly bool) (expanded bool) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !unstampedTopic.Matches(v) {
			return v
		}
		expanded = true
		s := newStamper(b, planOf(inserted), v)
		if evenly || !s.global || s.extent.Mode != ir.Reads {
			s.stamp()
			return nil
		}
		b.If(b.All(s.active, b.Not(s.isWidelyRead())), func() []*ir.Value {
			s.active = f.Bool(true)
			s.stamp()
			return nil
		})
		return nil
	})
	return expanded
}

// A stamper emits the check of one access to one granule.
type stamper struct {
	*ir.Builder
	plan   *plan
	extent ir.Extent
	global bool

	active                             *ir.Value // the condition of the access
	object, offset, site, epoch, value *ir.Value // see accessArgs

	at  *ir.Value // the offset of the granule's stamps
	own *ir.Value // the stamp of this access

	// These are the positions of the lowest bits of those parts of a stamp.
	itemShift, groupShift, epochShift *ir.Value
}

func newStamper(b *ir.Builder, p *plan, placeholder *ir.Value) *stamper {
	operand := func(name string) *ir.Value { return unstampedTopic.Operand(placeholder, name) }
	extent := placeholder.Notice().Extent
	return &stamper{
		Builder: b, plan: p, extent: extent, global: extent.Space != ir.Local,
		active: placeholder.Args[0],
		object: operand("Object"), offset: operand("Offset"),
		site: operand("Site"), epoch: operand("Epoch"), value: operand("Value"),
		at: b.OpConst(ir.Mul, operand("Offset"), stampSize/extent.Align),
	}
}

// isWidelyRead tests that two groups have read a granule, and that nobody has written it. A further read
// then has nothing to find, and nothing to add: any write will meet one of those two.
func (s *stamper) isWidelyRead() *ir.Value {
	leastForeign := s.OpConst(ir.Or, s.floor(OtherReader), foreignBit)
	widely := s.Op(ir.ULe, leastForeign, s.stored(OtherReader, s.active))
	for _, field := range []ir.Field{lastWriter, firstUpdater} {
		widely = s.All(widely, s.Op(ir.ULe, s.stored(field, s.active), s.floor(field)))
	}
	return widely
}

// stamp publishes the access's stamp, and compares it with its rivals:
// the stamps of the accesses that it may race with.
func (s *stamper) stamp() {
	mode := s.extent.Mode
	active := s.active
	low := s.Op(ir.Or, s.digest(), s.OpConst(ir.Shl, s.site, digestBits))
	if mode == ir.Reads|ir.Atomically {
		low = s.OpConst(ir.Or, low, onlyLoads)
	}
	s.own = s.Op(ir.Or, s.identity(), low)

	// Of several unordered rivals the last is reported, so the one that may be a mere warning comes first.
	var rivals []*ir.Value
	if fields := stampFields(mode); mode == ir.Writes {
		rivals = s.publishWrite()
	} else {
		s.publishShared(fields[0], fields[1])
		rivals = append(rivals, s.read(lastWriter, active))
	}
	if mode&ir.Writes != 0 {
		rivals = append(rivals, s.read(OtherReader, active), s.read(firstReader, active))
	}
	if mode&ir.Atomically == 0 {
		for _, field := range []ir.Field{otherUpdater, firstUpdater} {
			rival := s.read(field, active)
			if mode == ir.Reads {
				rival = s.Select(s.NonZero(s.OpConst(ir.And, rival, onlyLoads)), s.Const(ir.I64, 0), rival)
			}
			rivals = append(rivals, rival)
		}
	}
	raced := s.Func.Bool(false)
	other := s.Const(ir.I64, 0)
	for _, rival := range rivals {
		unordered := s.unordered(rival)
		raced = s.Op(ir.Or, raced, unordered)
		other = s.Select(unordered, rival, other)
	}
	ConflictTopic.Emit(s.Builder, s.All(active, raced), s.object, s.offset, s.own, other)
}

// digest folds the value so that any two which differ only within digestBits neighbouring bits stay different.
func (s *stamper) digest() *ir.Value {
	value := s.value
	for span := uint64(4 * digestBits); span >= digestBits; span /= 2 {
		if span < 8*s.extent.Size {
			value = s.Op(ir.Xor, value, s.OpConst(ir.LShr, value, span))
		}
	}
	return s.OpConst(ir.And, value, 1<<digestBits-1)
}

// identity returns the upper part of a stamp: the work-item, the group and the epoch.
// There epochs count from 1, so that none is that of an empty stamp.
func (s *stamper) identity() *ir.Value {
	item, items := s.Const(ir.I64, 0), s.Const(ir.I64, 1)
	group, groups := item, items
	for d := range uint64(3) {
		size := s.EmitInt(ir.LocalSize, ir.I64, d)
		item = s.Op(ir.Add, item, s.Op(ir.Mul, s.EmitInt(ir.LocalID, ir.I64, d), items))
		items = s.Op(ir.Mul, items, size)
		across := s.Op(ir.UDiv, s.Op(ir.Add, s.EmitInt(ir.GlobalSize, ir.I64, d), s.OpConst(ir.Sub, size, 1)), size)
		group = s.Op(ir.Add, group, s.Op(ir.Mul, s.EmitInt(ir.GroupID, ir.I64, d), groups))
		groups = s.Op(ir.Mul, groups, across)
	}
	// above returns the position after a part that starts at shift and holds the numbers below count.
	above := func(shift, count *ir.Value) *ir.Value {
		return s.Op(ir.Sub, s.OpConst(ir.Add, shift, 64), s.Op(ir.Clz, s.OpConst(ir.Sub, count, 1)))
	}
	s.itemShift = s.Const(ir.I64, digestBits+s.plan.siteBits)
	s.groupShift = above(s.itemShift, items)
	s.epochShift = s.groupShift
	identity := s.Op(ir.Shl, item, s.itemShift)
	if s.global {
		s.epochShift = above(s.groupShift, groups)
		identity = s.Op(ir.Add, identity, s.Op(ir.Shl, group, s.groupShift))
	}
	epoch := s.Op(ir.Shl, s.OpConst(ir.Add, s.epoch, 1), s.epochShift)
	return s.Op(ir.Add, identity, s.OpConst(ir.And, epoch, foreignBit-1))
}

// decode returns the access that a stamp remembers. Those of local memory lack the group, so that is given.
func (p *plan) decode(stamp uint64, grid *engine.Grid, global bool, group uint64) side {
	take := func(width uint64) uint64 {
		field := stamp & (1<<width - 1)
		stamp >>= width
		return field
	}
	a := side{value: take(digestBits), site: &p.sites[take(p.siteBits)]}
	a.item = engine.Item{Group: group, Local: take(uint64(bits.Len64(grid.GroupSize() - 1)))}
	if global {
		a.item.Group = take(uint64(bits.Len64(grid.GroupCount() - 1)))
	}
	return a
}

func (s *stamper) bit(shift *ir.Value) *ir.Value { return s.Op(ir.Shl, s.Const(ir.I64, 1), shift) }

// foreign tests whether a stamp that is not empty comes from another group.
func (s *stamper) foreign(stamp *ir.Value) *ir.Value {
	if !s.global {
		return s.Func.Bool(false)
	}
	groupBits := s.Op(ir.Sub, s.bit(s.epochShift), s.bit(s.groupShift))
	return s.All(s.NonZero(stamp), s.NonZero(s.Op(ir.And, s.Op(ir.Xor, stamp, s.own), groupBits)))
}

// difference returns a stamp's bits that differ from this access's, without foreignBit.
func (s *stamper) difference(stamp *ir.Value) *ir.Value {
	if s.global {
		stamp = s.OpConst(ir.And, stamp, foreignBit-1)
	}
	return s.Op(ir.Xor, stamp, s.own)
}

// unordered tests whether a stamp comes from another work-item of the group in this epoch, or from another group.
func (s *stamper) unordered(stamp *ir.Value) *ir.Value {
	least := s.bit(s.itemShift)
	neighbour := s.Op(ir.ULt, s.Op(ir.Sub, s.difference(stamp), least), s.Op(ir.Sub, s.bit(s.groupShift), least))
	return s.All(s.NonZero(stamp), s.Op(ir.Or, neighbour, s.foreign(stamp)))
}

// floor returns the StampFloor of a shadow in this launch.
func (s *stamper) floor(field ir.Field) *ir.Value {
	return s.OpConst(ir.And, s.Info(s.Info(s.object, field), ir.FieldAddress), StampFloor(StampGenerations-1))
}

// current takes the generation off a stamp as it is stored.
func (s *stamper) current(field ir.Field, stored *ir.Value) *ir.Value {
	if !s.global {
		return stored
	}
	floor := s.floor(field)
	return s.Op(ir.Sub, s.Op(ir.UMax, stored, floor), floor)
}

func (s *stamper) stored(field ir.Field, condition *ir.Value) *ir.Value {
	shadow, usable := check.ShadowOf(s.Builder, s.object, field, condition)
	return s.Emit(ir.Read, ir.I64, shadow, s.at, usable)
}

func (s *stamper) read(field ir.Field, condition *ir.Value) *ir.Value {
	return s.current(field, s.stored(field, condition))
}

func (s *stamper) write(field ir.Field, condition, stamp *ir.Value) {
	shadow, usable := check.ShadowOf(s.Builder, s.object, field, condition)
	s.Emit(ir.Write, ir.Void, shadow, s.at, usable, stamp)
}

func (s *stamper) update(kind ir.AtomicKind, field ir.Field, condition, stamp, expected *ir.Value) *ir.Value {
	shadow, usable := check.ShadowOf(s.Builder, s.object, field, condition)
	stamp = s.Op(ir.Or, stamp, s.floor(field))
	old := s.EmitAux(ir.Update, ir.I64, ir.Atomicity{Kind: kind}, shadow, s.at, usable, stamp, expected)
	return s.current(field, old)
}

// publishWrite stores the stamp of a plain write, and returns the stamps of the writes that this one may race with.
func (s *stamper) publishWrite() []*ir.Value {
	if s.global {
		return []*ir.Value{s.update(ir.AtomicExchange, lastWriter, s.active, s.own, s.Const(ir.I64, 0))}
	}
	earlier := s.read(lastWriter, s.active)
	s.write(lastWriter, s.active, s.own)
	return []*ir.Value{s.read(lastWriter, s.active), earlier} // the first is another lane's, if any won
}

// publishShared stores the stamp of a read or an atomic operation. The first field keeps the first stamp of
// the epoch, and the second one that is unordered with it. Once that is from another group, it stays.
func (s *stamper) publishShared(first, second ir.Field) {
	stored := s.stored(first, s.active)
	kept := s.current(first, stored)
	current := s.Op(ir.ULt, s.difference(kept), s.bit(s.groupShift))
	stale := s.All(s.active, s.Not(s.Op(ir.Or, current, s.foreign(kept))))
	if !s.global {
		s.write(first, stale, s.own)
		s.write(second, s.All(s.active, s.unordered(s.read(first, s.active))), s.own)
		return
	}
	kept = s.Select(stale, s.update(ir.AtomicCompareExchange, first, stale, s.own, stored), kept)
	marked := s.Select(s.foreign(kept), s.OpConst(ir.Or, s.own, foreignBit), s.own)
	wanted := s.All(s.active, s.unordered(kept))
	// Skipping the atomic operation for a stamp that is as good keeps a widely read granule cheap.
	other := s.read(second, wanted)
	isOwnGroup := s.OpConst(ir.ULt, other, foreignBit)
	isOlder := s.Op(ir.ULt, s.Op(ir.LShr, other, s.epochShift), s.Op(ir.LShr, marked, s.epochShift))
	better := s.All(isOwnGroup, isOlder)
	s.update(ir.AtomicUMax, second, s.All(wanted, better), marked, s.Const(ir.I64, 0))
}
