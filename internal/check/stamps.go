package check

import (
	"math/bits"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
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

// StampTopic is that of a race which the stamps have found. It has the object, the offset, the access's own stamp, and the one that it conflicts with.
var StampTopic = ConflictTopic.Topic

// ConflictTopic is StampTopic with its arguments.
var ConflictTopic = ir.NewVariadicTopic[struct{ Object ir.ObjectArg }]("stamps")

// The shadows of the checks.
var (
	FieldWritten      = ir.NewShadowField(ir.ShadowKind{Name: "written"})
	FieldTaint        = ir.NewShadowField(ir.ShadowKind{Name: "taint"})
	FieldWriter       = ir.NewShadowField(ir.ShadowKind{Name: "writer", ShowsOrder: true})
	FieldReader       = ir.NewShadowField(ir.ShadowKind{Name: "reader", ShowsOrder: true})
	FieldOtherReader  = ir.NewShadowField(ir.ShadowKind{Name: "otherreader", ShowsOrder: true})
	FieldUpdater      = ir.NewShadowField(ir.ShadowKind{Name: "updater", ShowsOrder: true})
	FieldOtherUpdater = ir.NewShadowField(ir.ShadowKind{Name: "otherupdater", ShowsOrder: true})
	FieldBytesRead    = ir.NewShadowField(ir.ShadowKind{Name: "bytesread"})
	FieldBytesWritten = ir.NewShadowField(ir.ShadowKind{Name: "byteswritten"})
	FieldPages        = ir.NewShadowField(ir.ShadowKind{Name: "pages"})
)

func stampFields(mode ir.Mode) []ir.Field {
	switch {
	case mode&ir.Atomically != 0:
		return []ir.Field{FieldUpdater, FieldOtherUpdater}
	case mode == ir.Reads:
		return []ir.Field{FieldReader, FieldOtherReader}
	}
	return []ir.Field{FieldWriter}
}

// unstampedTopic is that of a notice which stands for the stamps of one granule until Expand. Most are proved
// away before that. It has the arguments of an accessTopic, and the granule as the alignment of its extent.
var unstampedTopic = ir.NewVariadicTopic[struct{}]("unstamped").Topic

// Expand puts the stamps into a kernel that is about to run, and simplifies it.
func (i *Inserted) Expand(f *ir.Function) { i.expandStamps(f, true) }

// ExpandEvenly is Expand without short cuts, so that what other groups have left in the stamps
// does not change how many instructions a work-item executes. Those are a debugger's time.
func (i *Inserted) ExpandEvenly(f *ir.Function) { i.expandStamps(f, false) }

func (i *Inserted) expandStamps(f *ir.Function, shortCuts bool) {
	opt.Simplify(f)
	expanded := false
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !notifies(unstampedTopic)(v) {
			return v
		}
		extent := v.Aux.(ir.Notice).Extent
		s := &stamper{
			Builder: b, plan: &i.stamps, extent: extent, global: extent.Space != ir.Local,
			active: v.Args[0], object: v.Args[1], offset: v.Args[2], site: v.Args[3], epoch: v.Args[4], value: v.Args[5],
		}
		s.at, expanded = b.OpConst(ir.Mul, s.offset, stampSize/extent.Align), true
		if shortCuts && s.global && extent.Mode == ir.Reads {
			b.If(all(b, s.active, b.Not(s.isWidelyRead())), func() []*ir.Value {
				s.active = f.Bool(true)
				s.stamp()
				return nil
			})
		} else {
			s.stamp()
		}
		return nil
	})
	if expanded {
		opt.Simplify(f)
	}
}

// A stamper emits the check of one access to one granule.
type stamper struct {
	*ir.Builder
	plan   *stampPlan
	extent ir.Extent
	global bool

	active, object, offset, site, epoch, value *ir.Value

	at  *ir.Value // the offset of the granule's stamps
	own *ir.Value

	itemShift, groupShift, epochShift *ir.Value
}

// isWidelyRead tests that two groups have read a granule, and that nobody has written it. A further read
// then has nothing to find, and nothing to add: any write will meet one of those two.
func (s *stamper) isWidelyRead() *ir.Value {
	widely := s.Op(ir.ULe, s.OpConst(ir.Or, s.floor(FieldOtherReader), foreignBit), s.stored(FieldOtherReader, s.active))
	for _, field := range []ir.Field{FieldWriter, FieldUpdater} {
		widely = all(s.Builder, widely, s.Op(ir.ULe, s.stored(field, s.active), s.floor(field)))
	}
	return widely
}

func (s *stamper) stamp() {
	mode, active := s.extent.Mode, s.active
	low := s.Op(ir.Or, s.digest(), s.OpConst(ir.Shl, s.site, digestBits))
	if mode == ir.Reads|ir.Atomically {
		low = s.OpConst(ir.Or, low, onlyLoads)
	}
	s.own = s.Op(ir.Or, s.identity(), low)

	// The later of two rivals wins, so the one that may be a mere warning comes first.
	var rivals []*ir.Value
	if fields := stampFields(mode); mode == ir.Writes {
		rivals = s.publishWrite()
	} else {
		s.publishShared(fields[0], fields[1])
		rivals = append(rivals, s.read(FieldWriter, active))
	}
	if mode&ir.Writes != 0 {
		rivals = append(rivals, s.read(FieldOtherReader, active), s.read(FieldReader, active))
	}
	if mode&ir.Atomically == 0 {
		for _, field := range []ir.Field{FieldOtherUpdater, FieldUpdater} {
			rival := s.read(field, active)
			if mode == ir.Reads {
				rival = s.Select(nonZero(s.Builder, s.OpConst(ir.And, rival, onlyLoads)), s.Const(ir.I64, 0), rival)
			}
			rivals = append(rivals, rival)
		}
	}
	raced, other := s.Func.Bool(false), s.Const(ir.I64, 0)
	for _, rival := range rivals {
		unordered := s.unordered(rival)
		raced, other = s.Op(ir.Or, raced, unordered), s.Select(unordered, rival, other)
	}
	notify(s.Builder, all(s.Builder, active, raced), ir.Notice{Topic: StampTopic}, s.object, s.offset, s.own, other)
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

// identity returns the upper part of a stamp. Epochs count from 1, so that none is that of an empty stamp.
func (s *stamper) identity() *ir.Value {
	item, items := s.Const(ir.I64, 0), s.Const(ir.I64, 1)
	group, groups := item, items
	for d := range uint64(3) {
		size := s.EmitInt(ir.LocalSize, ir.I64, d)
		item, items = s.Op(ir.Add, item, s.Op(ir.Mul, s.EmitInt(ir.LocalID, ir.I64, d), items)), s.Op(ir.Mul, items, size)
		across := s.Op(ir.UDiv, s.Op(ir.Add, s.EmitInt(ir.GlobalSize, ir.I64, d), s.OpConst(ir.Sub, size, 1)), size)
		group, groups = s.Op(ir.Add, group, s.Op(ir.Mul, s.EmitInt(ir.GroupID, ir.I64, d), groups)), s.Op(ir.Mul, groups, across)
	}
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
	return s.Op(ir.Add, identity, s.OpConst(ir.And, s.Op(ir.Shl, s.OpConst(ir.Add, s.epoch, 1), s.epochShift), foreignBit-1))
}

// decode returns the access that a stamp remembers. Those of local memory lack the group.
func (p *stampPlan) decode(stamp uint64, grid *engine.Grid, global bool, group uint64) raceAccess {
	take := func(width uint64) uint64 {
		field := stamp & (1<<width - 1)
		stamp >>= width
		return field
	}
	a := raceAccess{value: take(digestBits), site: &p.sites[take(p.siteBits)]}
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
	return all(s.Builder, nonZero(s.Builder, stamp), nonZero(s.Builder, s.Op(ir.And, s.Op(ir.Xor, stamp, s.own), groupBits)))
}

// difference returns a stamp's bits that differ from this access's, without the mark.
func (s *stamper) difference(stamp *ir.Value) *ir.Value {
	if s.global {
		stamp = s.OpConst(ir.And, stamp, foreignBit-1)
	}
	return s.Op(ir.Xor, stamp, s.own)
}

func (s *stamper) unordered(stamp *ir.Value) *ir.Value {
	least := s.bit(s.itemShift)
	neighbour := s.Op(ir.ULt, s.Op(ir.Sub, s.difference(stamp), least), s.Op(ir.Sub, s.bit(s.groupShift), least))
	return all(s.Builder, nonZero(s.Builder, stamp), s.Op(ir.Or, neighbour, s.foreign(stamp)))
}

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
	shadow, usable := shadowOf(s.Builder, s.object, field, condition)
	return s.Emit(ir.Read, ir.I64, shadow, s.at, usable)
}

func (s *stamper) read(field ir.Field, condition *ir.Value) *ir.Value {
	return s.current(field, s.stored(field, condition))
}

func (s *stamper) write(field ir.Field, condition, stamp *ir.Value) {
	shadow, usable := shadowOf(s.Builder, s.object, field, condition)
	s.Emit(ir.Write, ir.Void, shadow, s.at, usable, stamp)
}

func (s *stamper) update(kind ir.AtomicKind, field ir.Field, condition, stamp, expected *ir.Value) *ir.Value {
	shadow, usable := shadowOf(s.Builder, s.object, field, condition)
	stamp = s.Op(ir.Or, stamp, s.floor(field))
	return s.current(field, s.EmitAux(ir.Update, ir.I64, ir.Atomicity{Kind: kind}, shadow, s.at, usable, stamp, expected))
}

// publishWrite returns the stamps of the writes that this one may race with.
func (s *stamper) publishWrite() []*ir.Value {
	if s.global {
		return []*ir.Value{s.update(ir.AtomicExchange, FieldWriter, s.active, s.own, s.Const(ir.I64, 0))}
	}
	earlier := s.read(FieldWriter, s.active)
	s.write(FieldWriter, s.active, s.own)
	return []*ir.Value{s.read(FieldWriter, s.active), earlier} // the first is another lane's, if any won
}

// publishShared keeps the first stamp of the epoch, and in the second field one that is unordered with it.
// Once that is from another group, it stays.
func (s *stamper) publishShared(first, second ir.Field) {
	stored := s.stored(first, s.active)
	kept := s.current(first, stored)
	current := s.Op(ir.ULt, s.difference(kept), s.bit(s.groupShift))
	stale := all(s.Builder, s.active, s.Not(s.Op(ir.Or, current, s.foreign(kept))))
	if !s.global {
		s.write(first, stale, s.own)
		s.write(second, all(s.Builder, s.active, s.unordered(s.read(first, s.active))), s.own)
		return
	}
	kept = s.Select(stale, s.update(ir.AtomicCompareExchange, first, stale, s.own, stored), kept)
	marked := s.Select(s.foreign(kept), s.OpConst(ir.Or, s.own, foreignBit), s.own)
	wanted := all(s.Builder, s.active, s.unordered(kept))
	// Skipping the atomic operation for a stamp that is as good keeps a widely read granule cheap.
	other := s.read(second, wanted)
	better := all(s.Builder, s.OpConst(ir.ULt, other, foreignBit), s.Op(ir.ULt, s.Op(ir.LShr, other, s.epochShift), s.Op(ir.LShr, marked, s.epochShift)))
	s.update(ir.AtomicUMax, second, all(s.Builder, wanted, better), marked, s.Const(ir.I64, 0))
}
