package prove

import (
	"slices"

	"clinic/internal/check/uninit"
	"clinic/internal/compiler/ir"
)

// A work-item or a group often draws its place from a counter:
//
//	out[atomic_inc(&count)] = x;
//
// The prover cannot know that number, which is called a ticket here. But if nothing else changes the counter, the ticket
// is the counter's first value plus a step for each earlier draw. The first value is the same in all work-items, and
// the number of earlier draws tells them apart, as an id does.
//
// A group gets its ticket by way of local memory, into which one of its work-items has drawn it. Work-items that find
// the same ticket there are in the same group.

// These stand for the two parts of a ticket in an id. The id's value is the draw.
const (
	firstTicket = ir.GlobalOffset // like the global offset, it is unknown but the same in all work-items
	itemsDraws  = ir.Update       // the number of earlier draws, for the work-item that draws
	groupsDraws = ir.Read         // the same, for a work-item that finds the ticket in local memory
)

// ticketBits is how many low bits of a ticket its form has. The counter may wrap.
const ticketBits = 32

func isDraw(v *ir.Value) bool {
	return v.Op == ir.Update && v.Aux.(ir.Atomicity).Kind == ir.AtomicAdd && v.Type.IsInt() && v.Type.Bits() >= ticketBits
}

// findWrites sets Prover.writes.
func (p *Prover) findWrites() {
	for v := range p.f.Values {
		if v.Op.IsAccess() && v.AccessMode()&ir.Writes != 0 && v.Args[0].Op != ir.Info || v.Op == ir.Clear {
			p.writes = append(p.writes, v)
		}
	}
	if !slices.ContainsFunc(p.writes, isDraw) {
		p.writes = nil
	}
}

// expandTicket returns the form of a ticket, given the Update that draws it. kind is itemsDraws or groupsDraws.
func (a *launchAnalysis) expandTicket(draw *ir.Value, kind ir.Op) (form, bool) {
	if !isDraw(draw) || a.cfg.LoopOf(draw.Block) != nil || a.onlyWriteTo(draw) != draw {
		return form{}, false
	}
	step, draws := a.at(draw.Args[3], draw.Block, 0), a.workItemsIn(draw.Block)
	if !a.f.StaticObject(draw.Args[0]).IsBuffer() || step.lo != step.hi || step.lo == 0 || draws >= maxMagnitude {
		return form{}, false
	}
	first := term{id: id{op: firstTicket, of: draw}, factor: 1, hi: 1<<ticketBits - 1}
	earlier := term{id: id{op: kind, of: draw}, factor: step.lo, hi: int64(draws) - 1}
	return form{terms: []term{first, earlier}}.wrapped(ticketBits), true
}

// expandGroupTicket returns the form of a Read, if that surely finds a ticket which its group has drawn.
func (a *launchAnalysis) expandGroupTicket(read *ir.Value) (form, bool) {
	write := a.onlyWriteTo(read)
	if write == nil || write.Op != ir.Write || write.AccessType() != read.Type {
		return form{}, false
	}
	o := a.f.StaticObject(read.Args[0])
	shadow := slices.Index(a.f.Objects, a.f.ShadowOf(o, uninit.Written))
	isFilled := shadow >= 0 && a.cleared != nil && a.cleared[shadow]
	isAtSamePlace := a.at(write.Args[1], write.Block, 0) == a.at(read.Args[1], read.Block, 0)
	if o.Space != ir.Local || !isFilled || !isAtSamePlace {
		return form{}, false
	}
	return a.expandTicket(storedBy(write), groupsDraws)
}

// storedBy returns the value that a Write stores, before any extension.
func storedBy(write *ir.Value) *ir.Value {
	stored := write.Args[3]
	if stored.Op == ir.ZExt || stored.Op == ir.SExt {
		return stored.Args[0]
	}
	return stored
}

// onlyWriteTo returns the one value that may change the bytes of an access. It returns nil if there are several, or
// unless the access always happens, and at one place.
func (a *launchAnalysis) onlyWriteTo(access *ir.Value) (only *ir.Value) {
	place := a.at(access.Args[1], access.Block, 0)
	happens := a.at(access.Args[2], access.Block, 0) == exactly(1)
	if access.Args[0].Op != ir.Const || place.lo != place.hi || !happens {
		return nil
	}
	for _, write := range a.writes {
		if !a.reached[write.Block.ID] || !a.mayChange(write, int(access.Args[0].Int), place.lo, access.AccessType()) {
			continue
		}
		if only != nil {
			return nil
		}
		only = write
	}
	return only
}

// mayChange reports whether one of Prover.writes may change a number at some offset in an object.
func (a *launchAnalysis) mayChange(write *ir.Value, object int, offset int64, t ir.Type) bool {
	if write.Op != ir.Clear && write.Args[0].IsConst(uint64(object)) {
		// The interval of an offset is empty if no question depends on it.
		at := a.at(write.Args[1], write.Block, 0)
		return at.empty() || at.lo < offset+int64(t.Size()) && at.hi > offset-int64(write.AccessType().Size())
	}
	targets, open := a.f.Targets(write.Args[0])
	return open || slices.ContainsFunc(targets, func(o *ir.Object) bool {
		return a.familyOf(slices.Index(a.f.Objects, o)) == a.familyOf(object)
	})
}

// workItemsIn returns how many work-items may run a block.
func (a *launchAnalysis) workItemsIn(b *ir.Block) float64 {
	count := func(op ir.Op, d uint64) float64 {
		t := a.idTerm(id{op: op, dimension: d}, b)
		return float64(t.hi) - float64(t.lo) + 1
	}
	items := 1.0
	for d := range uint64(3) {
		items *= min(count(ir.GlobalID, d), count(ir.GroupID, d)*count(ir.LocalID, d))
	}
	return items
}

// impliedByTicket returns the ids in which two work-items agree if they do in the number of draws before a ticket.
func impliedByTicket(draws id) []id {
	op := ir.GlobalID
	if draws.op == groupsDraws {
		op = ir.GroupID
	}
	return []id{{op: op, dimension: 0}, {op: op, dimension: 1}, {op: op, dimension: 2}}
}
