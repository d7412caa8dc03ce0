package jit

import (
	"slices"

	"clinic/internal/ir"
	"clinic/internal/llvm"
)

// accessWindows reads or writes a covering for the lanes of a mask. If the windows are
// nearby, they may be read and rewritten whole.
func (e *emitter) accessWindows(a *access, c *covering, start, mask llvm.Value, nearby bool) []llvm.Value {
	everyMember := make([]int, len(a.members))
	for member := range everyMember {
		everyMember[member] = member
	}
	t := a.element.Vector(c.length)
	var results, values []llvm.Value
	if a.writes() {
		for member := range a.members {
			values = append(values, e.written(a, member))
		}
	} else {
		results = make([]llvm.Value, len(a.members))
	}
	for i := range c.windows {
		w := &c.windows[i]
		at, owners := e.Index(a.element, start, e.i64(uint64(w.start))), c.owners(w, everyMember...)
		if a.writes() {
			var contents llvm.Value
			for member, value := range values {
				contents = e.merge(contents, value, c.owners(w, member))
			}
			e.writeWindow(at, contents, owners, mask, nearby)
			continue
		}
		var contents llvm.Value
		if mask.IsNil() || nearby {
			contents = e.Load(t, at)
		} else {
			contents = e.Intrinsic("llvm.masked.load", []llvm.Type{t, at.Type()},
				at, e.constant(ir.I32, 1), e.windowMask(mask, owners), llvm.ConstZero(t))
		}
		for member := range results {
			results[member] = e.merge(results[member], contents, w.cells[member])
		}
	}
	return results
}

// merge returns into with some lanes replaced by the picked ones of from. A null into has no lanes yet.
func (e *emitter) merge(into, from llvm.Value, picks []int) llvm.Value {
	if slices.Max(picks) < 0 {
		return into
	}
	if into.IsNil() || into.Type() != from.Type() {
		from = e.Shuffle(from, llvm.ConstPoison(from.Type()), picks)
		if into.IsNil() {
			return from
		}
		picks = slices.Clone(picks)
		for lane := range picks {
			if picks[lane] >= 0 {
				picks[lane] = lane
			}
		}
	}
	both := make([]int, len(picks))
	for lane, pick := range picks {
		if both[lane] = lane; pick >= 0 {
			both[lane] = len(picks) + pick
		}
	}
	return e.Shuffle(into, from, both)
}

// windowMask returns the elements of a window whose owners are in a mask.
func (e *emitter) windowMask(mask llvm.Value, owners []int) llvm.Value {
	picks := slices.Clone(owners)
	for i, owner := range owners {
		if owner < 0 {
			picks[i] = e.lanes
		}
	}
	return e.Shuffle(e.orAll(mask), llvm.ConstZero(e.vectorType(ir.I1)), picks)
}

func (e *emitter) writeWindow(at, contents llvm.Value, owners []int, mask llvm.Value, nearby bool) {
	switch {
	case mask.IsNil() && !slices.Contains(owners, -1):
		e.Store(at, contents)
	case nearby:
		e.Store(at, e.Select(e.windowMask(mask, owners), contents, e.Load(contents.Type(), at)))
	case mask.IsNil() && !e.nativeMasks:
		for i, owner := range owners {
			if index := e.i64(uint64(i)); owner >= 0 {
				element := e.Extract(contents, index)
				e.Store(e.Index(element.Type(), at, index), element)
			}
		}
	default:
		e.Intrinsic("llvm.masked.store", []llvm.Type{contents.Type(), at.Type()},
			contents, at, e.constant(ir.I32, 1), e.windowMask(mask, owners))
	}
}
