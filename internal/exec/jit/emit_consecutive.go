package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// accessConsecutive makes an access through the windows of its covering, under a scalar test that it can.
// The test includes the guards of the offset and, where possible, that the access's condition holds in all lanes.
func (e *emitter) accessConsecutive(a *locatedAccess, m consecutive) []llvm.Value {
	shape := e.shape(a.offset())
	allEnabled, scalarCondition := e.allLanesAre(a.condition(), true)
	mask := e.mask
	if !scalarCondition {
		mask = e.enabled(a.condition())
	}
	usual := e.and(allEnabled, e.valid(a.offset()))
	start := func() llvm.Value { return e.advance(a.start, e.mul(e.base(a.offset()), e.i64(uint64(a.scale)))) }
	fallback := func() []llvm.Value { return e.accessAsFallback(a) }

	// On the usual path some lane is inside the object. If the elements of all others are then in the runner's
	// memory too, the windows may be read and written back whole, whatever the mask.
	withinPadding := a.padded && m.span()*uint64(a.size()) <= scratchMargin
	whole := a.owned && scalarCondition && (shape.Offsets == nil || withinPadding)
	oneAddress := (scalarCondition || a.writes()) && a.offsetsInMemory(shape) == nil
	// Without native masks, LLVM would branch for each small element.
	masksAreSlow := a.size() < wordSize && !e.features.nativeMasks && !whole
	switch {
	case mask.IsNil() || oneAddress && !a.writes():
		mask = llvm.Value{}
	case oneAddress:
		return e.either(usual, func() []llvm.Value {
			e.ifElse(e.any(mask), func() { e.writeLastLane(a, start(), mask) }, func() {})
			return nil
		}, fallback)
	case m.shared || masksAreSlow: // only a full vector takes the usual path
		usual = e.and(usual, e.all(mask))
		mask = llvm.Value{}
	}
	return e.either(usual, func() []llvm.Value {
		e.prefetchAhead(m, start())
		if !a.writes() {
			return e.readWindows(a, m.covering, start(), mask, whole)
		}
		write := func(mask llvm.Value) { e.writeWindows(a, m.covering, start(), mask, whole) }
		if mask.IsNil() || whole || e.features.nativeMasks {
			write(mask)
		} else { // a masked store is slow enough to be worth a test
			e.ifElse(e.all(mask), func() { write(llvm.Value{}) }, func() { write(mask) })
		}
		return nil
	}, fallback)
}

func (e *emitter) prefetchAhead(m consecutive, start llvm.Value) {
	for line := range m.prefetches {
		e.prefetch(e.advance(start, e.i64(m.ahead+line*cacheLine)), forReading)
	}
}

// writeLastLane makes a write in which all lanes have one address. The value of the highest lane of the mask,
// which must not be empty, is the one that stays.
func (e *emitter) writeLastLane(a *locatedAccess, start, mask llvm.Value) {
	bits := e.maskBits(mask)
	leadingZeros := e.Intrinsic("llvm.ctlz", []llvm.Type{bits.Type()}, bits, e.constant(ir.I1, 1))
	lane := e.Binary(llvm.OpXor, leadingZeros, e.i64(63))
	for member, v := range a.members {
		value := e.base(v.Args[3])
		if !e.shape(v.Args[3]).Uniform() {
			value = e.Extract(e.vector(v.Args[3]), lane)
		}
		e.Store(e.memberPointer(a, start, member), value)
	}
}

// readWindows reads a covering for the lanes of a mask. If whole is set, it may read for the other lanes too.
func (e *emitter) readWindows(a *locatedAccess, c *covering, start, mask llvm.Value, whole bool) []llvm.Value {
	t := a.element.Vector(c.length)
	contents := make([]llvm.Value, len(c.windows))
	for i := range c.windows {
		at, owners := e.locateWindow(a, c, start, i)
		if mask.IsNil() || whole {
			contents[i] = e.Load(t, at)
		} else {
			contents[i] = e.loadMasked(t, at, e.windowMask(mask, owners))
		}
	}
	return e.toMembers(c, contents)
}

// writeWindows writes a covering for the lanes of a mask.
// If whole is set, it may read the other elements of the windows and write them back.
func (e *emitter) writeWindows(a *locatedAccess, c *covering, start, mask llvm.Value, whole bool) {
	for i, contents := range e.toWindows(c, e.writtenVectors(a)) {
		at, owners := e.locateWindow(a, c, start, i)
		switch {
		case mask.IsNil() && !slices.Contains(owners, -1):
			e.Store(at, contents)
		case whole:
			e.Store(at, e.Select(e.windowMask(mask, owners), contents, e.Load(contents.Type(), at)))
		case mask.IsNil() && !e.features.nativeMasks:
			e.storeOwned(at, contents, owners)
		default:
			e.storeMasked(at, contents, e.windowMask(mask, owners))
		}
	}
}

// locateWindow returns the pointer to a window, and the lane that owns each of its elements, or -1.
func (e *emitter) locateWindow(a *locatedAccess, c *covering, start llvm.Value, index int) (llvm.Value, []int) {
	w := &c.windows[index]
	everyMember := tabulate(len(a.members), func(member int) int { return member })
	return e.Index(a.element, start, e.i64(uint64(w.start))), c.owners(w, everyMember...)
}

// storeOwned stores the elements of a window that have an owner, one by one.
func (e *emitter) storeOwned(at, contents llvm.Value, owners []int) {
	for i, owner := range owners {
		if owner >= 0 {
			index := e.i64(uint64(i))
			element := e.Extract(contents, index)
			e.Store(e.Index(element.Type(), at, index), element)
		}
	}
}

// windowMask returns the mask of the elements of a window whose owners are in a mask of lanes.
func (e *emitter) windowMask(mask llvm.Value, owners []int) llvm.Value {
	picks := slices.Clone(owners)
	for i, owner := range owners {
		if owner < 0 {
			picks[i] = e.lanes // the first element of the shuffle's second operand, which is false
		}
	}
	return e.Shuffle(e.orAll(mask), llvm.ConstZero(e.vectorType(ir.I1)), picks)
}

// toWindows shuffles a vector for each member into a vector for each window.
func (e *emitter) toWindows(c *covering, members []llvm.Value) []llvm.Value {
	windows := make([]llvm.Value, len(c.windows))
	if c.fields != nil {
		for member, field := range c.fields {
			windows[field] = members[member]
		}
		return e.interleave(windows)
	}
	for i := range windows {
		for member, value := range members {
			windows[i] = e.blend(windows[i], value, c.owners(&c.windows[i], member))
		}
	}
	return windows
}

// toMembers undoes toWindows.
func (e *emitter) toMembers(c *covering, windows []llvm.Value) []llvm.Value {
	members := make([]llvm.Value, len(c.windows[0].indices))
	if c.fields != nil {
		fields := e.deinterleave(windows)
		for member, field := range c.fields {
			members[member] = fields[field]
		}
		return members
	}
	for i, contents := range windows {
		for member := range members {
			members[member] = e.blend(members[member], contents, c.windows[i].indices[member])
		}
	}
	return members
}
