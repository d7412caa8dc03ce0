package forms

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A comparison is of two forms whose results differ.
type comparison struct {
	forms  [2]*Form
	result *difference
	near   Near
	// aligned says that the forms have the same grid and the same barriers, so that what they hold in between can be compared.
	sameGrid, aligned bool

	// partings has, for each form, its stores that the other has no equal of, each with the first byte that shows it.
	partings [2]map[*store]uint64
	cells    map[cell]*history
}

// A cell is some neighbouring bytes of a region of the first form. Those of local memory belong to a group.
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
		c.region = s.region.twin
	}
	if s.Object.Space == ir.Local {
		c.group = s.Item.Group
	}
	return c
}

func (c *comparison) findPartings() {
	c.cells = map[cell]*history{}
	for form, f := range c.forms {
		c.partings[form] = map[*store]uint64{}
		for i := range f.stores {
			s := &f.stores[i]
			if s.region.twin == nil || s.Object.Space == ir.Local && !c.aligned {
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
			if !at.isPadding(offset) && !at.twin.isPadding(offset) {
				c.compareByte(at.region, offset, &lasting)
			}
		}
	}
}

// appendLasting adds the stores to a byte, but for those that their work-item overwrites before its next barrier.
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

func (c *comparison) compareByte(r *region, offset uint64, h *history) {
	differs, isBuffer := r.differs(offset, c.near), r.object == nil || r.object.IsBuffer()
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
			var parts bool
			switch {
			case s.Atomic: // what it leaves depends on the order of the work-items, which is anyone's
				parts = differs && c.sameGrid && operands[s.Item] != other.operands[s.Item]
			case other.values[byteOf(&s.Store, offset)], c.near.storesNear(form, s, h[1-form]):
			case c.aligned && (!isBuffer || slices.Contains(other.intervals, s.Interval)):
				parts = true
			default:
				parts = differs && i == len(own)-1
			}
			if parts {
				c.blame(form, s, offset)
				found = true
			}
		}
	}
	for form, own := range h {
		if differs && !found && len(own) > 0 { // the same stores in another order
			c.blame(form, own[len(own)-1], offset)
		}
	}
}

// A summary is what a form does to one byte.
type summary struct {
	values    [256]bool
	intervals []uint64
	operands  map[engine.Item]uint64 // the sums of those of its atomic operations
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

func (c *comparison) blame(form int, s *store, offset uint64) {
	if first, known := c.partings[form][s]; !known || offset < first {
		c.partings[form][s] = offset
	}
}

// firstParting returns the first of a form's that passes a test, or nil.
func (c *comparison) firstParting(form int, test func(*store) bool) (first *store) {
	stores := c.forms[form].stores
	for i := range stores {
		if _, parts := c.partings[form][&stores[i]]; parts && test(&stores[i]) && (first == nil || order(&stores[i], first) < 0) {
			first = &stores[i]
		}
	}
	return first
}

func order(s, t *store) int {
	return cmp.Or(cmp.Compare(s.Interval, t.Interval), s.Item.Compare(t.Item))
}

// firstPair returns the first store that parts, and what the other form does in its place. One of them may be nil.
func (c *comparison) firstPair() (pair [2]*store) {
	all := func(*store) bool { return true }
	pair = [2]*store{c.firstParting(0, all), c.firstParting(1, all)}
	form := 0
	if pair[0] == nil || pair[1] != nil && order(pair[1], pair[0]) < 0 {
		form = 1
	}
	if pair[form] != nil {
		pair[1-form] = c.counterpart(form, pair[form])
	}
	return pair
}

// counterpart prefers what the same work-item does: to the same byte, and failing that elsewhere.
func (c *comparison) counterpart(form int, s *store) *store {
	offset := c.partings[form][s]
	alike := func(t *store) bool { return c.sameGrid && t.Item == s.Item && (!c.aligned || t.Interval == s.Interval) }
	toByte := appendLasting(nil, c.cells[s.cell(form, offset)][1-form], offset)
	for _, t := range slices.Backward(toByte) {
		if alike(t) {
			return t
		}
	}
	// A store to bytes that this work-item writes in both forms has a counterpart of its own.
	astray := func(t *store) bool {
		return alike(t) && !slices.ContainsFunc(c.cells[t.cell(1-form, t.Offset)][form], func(u *store) bool { return alike(u) && u.covers(t.Offset) })
	}
	var last *store
	if len(toByte) > 0 {
		last = toByte[len(toByte)-1]
	}
	return cmp.Or(
		c.firstParting(1-form, func(t *store) bool { return t.region == s.region.twin && astray(t) }),
		c.firstParting(1-form, astray),
		last)
}
