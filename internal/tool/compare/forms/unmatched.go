package forms

// This file finds the stores that are responsible for a difference in the results.
//
// The stores of both forms are sorted by the bytes that they write. For each byte, a store is "unmatched" if the other
// form never leaves the same value there. A form may reach the right result by other steps, so such a store counts only
// if it decides a byte that differs in the end, or if the forms are aligned and so should agree at every barrier.
// The unmatched store that comes first, by barriers passed and then by work-item, is the one to report.

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A comparison is the search for the first unmatched store of two forms whose results differ.
type comparison struct {
	forms    [2]*Form
	result   *difference
	near     Near
	sameGrid bool
	// aligned says that the forms have the same grid and the same number of barriers, so that their intermediate
	// results can be compared too.
	aligned bool

	// partings has the unmatched stores of each form, each with the offset of the first byte that has no match.
	unmatched [2]map[*store]uint64
	cells     map[cell]*history
}

// A cell is cellSize neighbouring bytes of a region, and the key under which their stores are collected. Its region is
// that of the first form. Each group has its own cells of local memory.
type cell struct {
	*region
	group, start uint64
}

const cellSize = 16

// A history is the stores of each form, in the order in which they happened.
type history [2][]*store

func (s *store) covers(offset uint64) bool { return offset-s.Offset < s.Size }

func (s *store) cell(form int, offset uint64) cell {
	c := cell{region: s.region, start: offset &^ (cellSize - 1)}
	if form == 1 {
		c.region = s.region.peer
	}
	if s.Object.Space == ir.Local {
		c.group = s.Item.Group
	}
	return c
}

// findUnmatched collects the stores by cell, and then compares the history of each byte.
func (c *comparison) findUnmatched() {
	c.cells = map[cell]*history{}
	for form, f := range c.forms {
		c.unmatched[form] = map[*store]uint64{}
		for i := range f.stores {
			s := &f.stores[i]
			if s.region.peer == nil || s.Object.Space == ir.Local && !c.aligned {
				continue
			}
			for at := s.cell(form, s.Offset); s.covers(at.start) || s.Offset-at.start < cellSize; at.start += cellSize {
				if c.cells[at] == nil {
					c.cells[at] = &history{}
				}
				c.cells[at][form] = append(c.cells[at][form], s)
			}
		}
	}
	var lasting history
	for at, h := range c.cells {
		for offset := at.start; offset != at.start+cellSize; offset++ {
			for form := range lasting {
				lasting[form] = appendLasting(lasting[form][:0], h[form], offset)
			}
			if !at.isPadding(offset) && !at.peer.isPadding(offset) {
				c.compareByte(at.region, offset, &lasting)
			}
		}
	}
}

// appendLasting appends the stores to one byte. It leaves out those that the same work-item overwrites before its next
// barrier, as no other work-item can rely on them.
func appendLasting(list, stores []*store, offset uint64) []*store {
	for _, s := range stores {
		if !s.covers(offset) {
			continue
		}
		if n := len(list) - 1; n >= 0 && !s.Atomic && list[n].Item == s.Item && list[n].Interval == s.Interval {
			list = list[:n]
		}
		list = append(list, s)
	}
	return list
}

// compareByte marks the unmatched stores in the history of one byte.
func (c *comparison) compareByte(r *region, offset uint64, h *history) {
	differs := r.differs(offset, c.near)
	isBuffer := r.object == nil || r.object.IsBuffer()
	if !differs && (!c.aligned || isBuffer && len(h[0])+len(h[1]) <= 2) {
		return
	}
	found := false
	for form, own := range h {
		other := summarise(h[1-form], offset)
		if offset < uint64(len(r.initial)) && len(h[1-form]) == 0 {
			other.values[r.initial[offset]] = true
		}
		operands := summarise(own, offset).operands
		for i, s := range own {
			var unmatched bool
			switch {
			case s.Atomic: // what it leaves depends on the order of the work-items, so the operands are compared
				unmatched = differs && c.sameGrid && operands[s.Item] != other.operands[s.Item]
			case other.values[byteOf(&s.Store, offset)], c.near.storesNear(form, s, h[1-form]): // it has a match
			case c.aligned && (!isBuffer || slices.Contains(other.intervals, s.Interval)):
				unmatched = true
			default:
				unmatched = differs && i == len(own)-1
			}
			if unmatched {
				c.markUnmatched(form, s, offset)
				found = true
			}
		}
	}
	for form, own := range h {
		if differs && !found && len(own) > 0 { // the same stores in another order
			c.markUnmatched(form, own[len(own)-1], offset)
		}
	}
}

// A summary is what a form does to one byte.
type summary struct {
	values    [256]bool
	intervals []uint64
	operands  map[engine.Item]uint64 // for each work-item, the sum of the operands of its atomic operations
}

func summarise(stores []*store, offset uint64) (sum summary) {
	for _, s := range stores {
		sum.values[byteOf(&s.Store, offset)] = true
		if !slices.Contains(sum.intervals, s.Interval) {
			sum.intervals = append(sum.intervals, s.Interval)
		}
		if s.Atomic {
			if sum.operands == nil {
				sum.operands = map[engine.Item]uint64{}
			}
			sum.operands[s.Item] += s.Value
		}
	}
	return sum
}

func (c *comparison) markUnmatched(form int, s *store, offset uint64) {
	if first, known := c.unmatched[form][s]; !known || offset < first {
		c.unmatched[form][s] = offset
	}
}

// firstUnmatched returns the first of a form's unmatched stores that passes a test, or nil.
func (c *comparison) firstUnmatched(form int, test func(*store) bool) (first *store) {
	stores := c.forms[form].stores
	for i := range stores {
		s := &stores[i]
		if _, unmatched := c.unmatched[form][s]; unmatched && test(s) && (first == nil || order(s, first) < 0) {
			first = s
		}
	}
	return first
}

// order sorts stores by the number of barriers before them, and then by work-item.
func order(s, t *store) int {
	return cmp.Or(cmp.Compare(s.Interval, t.Interval), s.Item.Compare(t.Item))
}

// firstPair returns the first unmatched store, and the store that the other form makes in its place, indexed by form.
// Either may be nil.
func (c *comparison) firstPair() (pair [2]*store) {
	all := func(*store) bool { return true }
	pair = [2]*store{c.firstUnmatched(0, all), c.firstUnmatched(1, all)}
	form := 0
	if pair[0] == nil || pair[1] != nil && order(pair[1], pair[0]) < 0 {
		form = 1
	}
	if pair[form] != nil {
		pair[1-form] = c.counterpart(form, pair[form])
	}
	return pair
}

// counterpart returns the store that the other form makes in place of an unmatched one, or nil. It prefers a store by
// the same work-item to the same byte, then an unmatched one by that work-item to other bytes, and then the last store
// to that byte by anyone.
func (c *comparison) counterpart(form int, s *store) *store {
	offset := c.unmatched[form][s]
	sameStep := func(t *store) bool {
		return c.sameGrid && t.Item == s.Item && (!c.aligned || t.Interval == s.Interval)
	}
	toByte := appendLasting(nil, c.cells[s.cell(form, offset)][1-form], offset)
	for _, t := range slices.Backward(toByte) {
		if sameStep(t) {
			return t
		}
	}
	// A store to bytes that this work-item writes in both forms has a counterpart of its own.
	elsewhere := func(t *store) bool {
		writesThere := func(u *store) bool { return sameStep(u) && u.covers(t.Offset) }
		return sameStep(t) && !slices.ContainsFunc(c.cells[t.cell(1-form, t.Offset)][form], writesThere)
	}
	var last *store
	if len(toByte) > 0 {
		last = toByte[len(toByte)-1]
	}
	return cmp.Or(
		c.firstUnmatched(1-form, func(t *store) bool { return t.region == s.region.peer && elsewhere(t) }),
		c.firstUnmatched(1-form, elsewhere),
		last)
}
