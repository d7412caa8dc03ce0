package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// accessWindows reads or writes a covering for the lanes of a mask. If the windows are
// nearby, they may be read and rewritten whole.
func (e *emitter) accessWindows(a *access, c *covering, start, mask llvm.Value, nearby bool) []llvm.Value {
	everyMember := make([]int, len(a.members))
	for member := range everyMember {
		everyMember[member] = member
	}
	t, contents := a.element.Vector(c.length), make([]llvm.Value, len(c.windows))
	if a.writes() {
		contents = e.toWindows(c, e.allWritten(a))
	}
	for i := range c.windows {
		w := &c.windows[i]
		switch at, owners := e.Index(a.element, start, e.i64(uint64(w.start))), c.owners(w, everyMember...); {
		case a.writes():
			e.writeWindow(at, contents[i], owners, mask, nearby)
		case mask.IsNil() || nearby:
			contents[i] = e.Load(t, at)
		default:
			contents[i] = e.loadMasked(t, at, e.windowMask(mask, owners))
		}
	}
	if a.writes() {
		return nil
	}
	return e.toMembers(c, contents)
}

func (e *emitter) toWindows(c *covering, members []llvm.Value) []llvm.Value {
	windows := make([]llvm.Value, len(c.windows))
	if c.columns != nil {
		for member, column := range c.columns {
			windows[column] = members[member]
		}
		return e.interleave(windows)
	}
	for i := range windows {
		for member, value := range members {
			windows[i] = e.merge(windows[i], value, c.owners(&c.windows[i], member))
		}
	}
	return windows
}

func (e *emitter) toMembers(c *covering, windows []llvm.Value) []llvm.Value {
	members := make([]llvm.Value, len(c.windows[0].cells))
	if c.columns != nil {
		columns := e.deinterleave(windows)
		for member, column := range c.columns {
			members[member] = columns[column]
		}
		return members
	}
	for i, contents := range windows {
		for member := range members {
			members[member] = e.merge(members[member], contents, c.windows[i].cells[member])
		}
	}
	return members
}

// interleave turns n columns into rows with n log n shuffles. Each round rotates the bits of every element's index by one.
func (e *emitter) interleave(vectors []llvm.Value) []llvm.Value {
	half, lanes := len(vectors)/2, vectors[0].Type().Lanes()
	for n := half; n > 0; n /= 2 {
		var next []llvm.Value
		for i, x := range vectors[:half] {
			for _, first := range []int{0, lanes / 2} {
				next = append(next, e.permute(x, vectors[half+i], func(lane int) int { return first + lane/2 + lane%2*lanes }))
			}
		}
		vectors = next
	}
	return vectors
}

// deinterleave undoes interleave.
func (e *emitter) deinterleave(vectors []llvm.Value) []llvm.Value {
	for n := len(vectors) / 2; n > 0; n /= 2 {
		var next []llvm.Value
		for parity := range 2 {
			for pair := range slices.Chunk(vectors, 2) {
				next = append(next, e.permute(pair[0], pair[1], func(lane int) int { return 2*lane + parity }))
			}
		}
		vectors = next
	}
	return vectors
}

func (e *emitter) permute(x, y llvm.Value, pick func(lane int) int) llvm.Value {
	return e.Shuffle(x, y, picksOf(x.Type().Lanes(), pick))
}

func picksOf(lanes int, pick func(lane int) int) []int {
	picks := make([]int, lanes)
	for lane := range picks {
		picks[lane] = pick(lane)
	}
	return picks
}

// slice returns some consecutive lanes of x.
func (e *emitter) slice(x llvm.Value, first, lanes int) llvm.Value {
	return e.Shuffle(x, llvm.ConstPoison(x.Type()), picksOf(lanes, func(lane int) int { return first + lane }))
}

// concatenate joins vectors of one length, whose number is a power of two.
func (e *emitter) concatenate(parts []llvm.Value) llvm.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	x, y := e.concatenate(parts[:len(parts)/2]), e.concatenate(parts[len(parts)/2:])
	return e.Shuffle(x, y, picksOf(2*x.Type().Lanes(), func(lane int) int { return lane }))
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
		e.storeMasked(at, contents, e.windowMask(mask, owners))
	}
}

func (e *emitter) loadMasked(t llvm.Type, at, mask llvm.Value) llvm.Value {
	return e.Intrinsic("llvm.masked.load", []llvm.Type{t, at.Type()}, at, e.i32(1), mask, llvm.ConstZero(t))
}

func (e *emitter) storeMasked(at, contents, mask llvm.Value) {
	e.Intrinsic("llvm.masked.store", []llvm.Type{contents.Type(), at.Type()}, contents, at, e.i32(1), mask)
}
