package forms

import (
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// explain makes the finding, and returns it with the form that it points into. That is the second form, which is taken
// to be the one under test, unless only the first has a store to show.
func (c *comparison) explain() (*finding.Finding, *Form) {
	a, b := c.forms[0], c.forms[1]
	f := &finding.Finding{
		Kind: finding.Mismatch, Severity: finding.Error, Kernel: b.Kernel.Name, Count: 1,
		Detail: fmt.Sprintf("in the end %s differs in %s, from byte %d on",
			c.result.name, finding.Plural(c.result.count, "byte"), int64(c.result.first)),
	}
	var pair [2]*store
	if !a.truncated && !b.truncated {
		c.findUnmatched()
		pair = c.firstPair()
	}
	if pair == [2]*store{} {
		f.Message = fmt.Sprintf("%s and %s leave different results", a.Name, b.Name)
		f.Stack = check.Stack(b.Kernel.Pos)
		f.Hint = fmt.Sprintf("to find the store at which they part, use a launch with at most %d stores", maxStores)
		return f, b
	}
	own := 1
	if pair[own] == nil {
		own = 0
	}
	s, other := pair[own], pair[1-own]
	f.Stack = check.Stack(s.Pos)
	f.First = check.WorkItem(&c.forms[own].Grid, s.Item)
	size := max(s.Object.Size, uint64(len(s.region.final)))
	f.Object = &finding.Object{Name: s.Object.Name, Space: s.Object.SpaceName(), Size: size}
	f.Message = c.message(pair, own)
	if other != nil {
		related := finding.Related{Role: "other-access", Text: "the store of " + c.forms[1-own].Name + " is"}
		related.Stack = check.Stack(other.Pos)
		related.Item = check.WorkItem(&c.forms[1-own].Grid, other.Item)
		f.Related = append(f.Related, related)
	}
	f.Detail = fmt.Sprintf("this is the first store at which they part, after %s; %s",
		finding.Plural(s.Interval, "barrier"), f.Detail)
	return f, c.forms[own]
}

// message says how a pair of stores differs: one is missing, or they go to other places, or they have other values.
func (c *comparison) message(pair [2]*store, own int) string {
	a, b := c.forms[0], c.forms[1]
	x, y := pair[0], pair[1]
	if s := pair[own]; pair[1-own] == nil {
		at := c.unmatched[own][s]
		others := c.cells[s.cell(own, s.Offset)][1-own]
		if !slices.ContainsFunc(others, func(t *store) bool { return t.covers(s.Offset) }) {
			at = s.Offset // the whole store is missing, even if its first bytes change nothing
		}
		return fmt.Sprintf("%s writes %s %s in %s, and none does in %s",
			c.who(own, s), s.region.name, s.byteAt(at), c.forms[own].Name, c.forms[1-own].Name)
	}
	switch overlap := x.covers(y.Offset) || y.covers(x.Offset); {
	case x.region.peer != y.region:
		return fmt.Sprintf("%s writes %s %s in %s and %s %s in %s",
			c.who(0, x), x.region.name, x.byteAt(x.Offset), a.Name, y.region.name, y.byteAt(y.Offset), b.Name)
	case !overlap || x.Size == y.Size && x.Offset != y.Offset && x.Item == y.Item:
		return fmt.Sprintf("%s writes %s %s in %s and %s in %s",
			c.who(0, x), x.region.name, x.byteAt(x.Offset), a.Name, y.byteAt(y.Offset), b.Name)
	}
	// Where one store is wider, only the bytes that both write are shown.
	start, end := max(x.Offset, y.Offset), min(x.Offset+x.Size, y.Offset+y.Size)
	second := ""
	if c.who(0, x) != c.who(1, y) {
		second = c.who(1, y) + " writes "
	}
	return fmt.Sprintf("%s writes %s to %s %s in %s and %s%s in %s",
		c.who(0, x), x.spell(start, end), x.region.name, x.byteAt(start), a.Name, second, y.spell(start, end), b.Name)
}

// who names the work-item that made a store.
func (c *comparison) who(form int, s *store) string {
	grid := &c.forms[form].Grid
	item := check.WorkItem(grid, s.Item)
	if grid.Global[1]*grid.Global[2] == 1 {
		return fmt.Sprint("work-item ", item.Global[0])
	}
	return "work-item " + finding.Tuple(item.Global)
}

func (s *store) byteAt(offset uint64) string {
	if s.OutOfBounds {
		return fmt.Sprintf("byte %d (out of bounds)", int64(offset))
	}
	return fmt.Sprint("byte ", offset)
}

// spell formats the value that a store gives to the bytes from start to end. If those are exactly one number in the
// object's type, it is shown as that type.
func (s *store) spell(start, end uint64) string {
	typ := ir.IntType(uint(8 * (end - start)))
	bits := s.Value >> (8 * (start - s.Offset)) & (1<<(8*(end-start)) - 1)
	text := fmt.Sprintf("0x%0*x", 2*int(end-start), bits)
	for t, within := range s.Object.Type.Enclosing(start) {
		switch {
		case within != 0 || t.Size != end-start:
		case t.Kind == ir.SignedData:
			text = fmt.Sprint(typ.Signed(bits))
		case t.Kind == ir.FloatData:
			text = fmt.Sprintf("%s (%s)", typ.FormatFloat(bits), text)
		}
	}
	if s.Atomic {
		return "the atomic operand " + text
	}
	return text
}
