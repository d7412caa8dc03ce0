package opt

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Lift turns private objects into SSA values, if every access to them is at a constant offset
// and plainly correct. Since no check could object to those accesses, it may run before the checks.
// It also splits small copies and fills into loads and stores.
func Lift(f *ir.Function) { lift(f, false) }

// LiftMarked is Lift for a kernel with the marks of [Mark]. A debugger can still read and set what it lifts.
// A kernel without lines becomes a single statement, at its declaration.
func LiftMarked(f *ir.Function, declaration *ir.Pos) {
	if !slices.ContainsFunc(slices.Collect(f.Values), (*ir.Value).IsStatement) {
		f.Before(f.Blocks[0].Values[0], func(b *ir.Builder) {
			b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Statement, Header: declaration}).Pos = declaration
		})
	}
	lift(f, true)
}

func lift(f *ir.Function, marked bool) {
	f.Sort()
	// Lifting a pointer variable reveals what it pointed to: a copy's type, or another object to lift.
	for liftOnce(f, marked) {
	}
	for splitCopies(f) && liftOnce(f, marked) {
		for liftOnce(f, marked) {
		}
	}
}

// A location is what is known of a pointer into a private object.
type location struct {
	object     *lifted
	offset     uint64
	start, end uint64 // the bytes that it may reach
}

// A lifted object is a row of slots, each of which becomes a variable.
type lifted struct {
	*ir.Object
	pinned bool // must stay in memory
	slots  []*slot
}

type slot struct {
	ir.Variable
	offset uint64
}

func (s *slot) end() uint64 { return s.offset + s.Type.Size() }

func liftOnce(f *ir.Function, marked bool) (changed bool) {
	locations, objects := locate(f)
	for _, object := range objects {
		object.pinned = object.pinned || !object.mergeSlots()
		changed = changed || !object.pinned
	}
	if !changed {
		return false
	}
	ssa := &ir.SSA{Func: f}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Mark {
			retarget(b, v, locations)
		}
		if at := locations[v.ID]; at != nil && !at.object.pinned {
			return at.replace(b, ssa, v, marked)
		}
		return v
	})
	ssa.Finish()
	return true
}

// replace returns what stands for a value that refers to a location of a lifted object.
func (at *location) replace(b *ir.Builder, ssa *ir.SSA, v *ir.Value, marked bool) (result *ir.Value) {
	switch v.Op {
	case ir.Begin:
		for _, s := range at.object.slots {
			ssa.Set(&s.Variable, b.Block, s.Initial(b))
		}
		if marked {
			b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Forget, Object: at.object.Object})
		}
	case ir.Load:
		s := at.object.slotAt(at.offset)
		if result = extractBits(b, ssa.Get(&s.Variable, b.Block), at.offset-s.offset, v.Type); marked {
			result = markLoad(b, at, result)
		}
	case ir.Store:
		s, stored := at.object.slotAt(at.offset), v.Args[1]
		if marked {
			markStore(b, at, stored)
		}
		if stored.Type.Size() < s.Type.Size() {
			stored = insertBits(b, ssa.Get(&s.Variable, b.Block), at.offset-s.offset, stored)
		}
		ssa.Set(&s.Variable, b.Block, b.Reinterpret(stored, s.Type))
	}
	return result
}

// locate follows pointers from private objects. It gives the location of each pointer, and that
// which each load, store and Begin refers to, and pins the objects that are used in any other way.
func locate(f *ir.Function) ([]*location, map[*ir.Object]*lifted) {
	locations, objects := make([]*location, f.ValueCount()), map[*ir.Object]*lifted{}
	for v := range f.Values {
		if v.Op == ir.Addr || v.Op == ir.Begin {
			if o := v.Aux.(*ir.Object); o.Space == ir.Private {
				if objects[o] == nil {
					objects[o] = &lifted{Object: o}
				}
				locations[v.ID] = &location{object: objects[o], end: o.Size}
			}
		} else if len(v.Args) > 0 && v.Args[0].Op != ir.Load && locations[v.Args[0].ID] != nil {
			locations[v.ID] = locations[v.Args[0].ID].through(v)
		}
	}
	for v := range f.Values {
		for i, arg := range v.Args {
			if at := locations[arg.ID]; at != nil && arg.Op != ir.Load && v.Op != ir.Mark && (i > 0 || locations[v.ID] == nil) {
				at.object.pinned = true
			}
		}
	}
	return locations, objects
}

// through returns the location of v, whose first argument is at, or nil if that is not plain.
func (at *location) through(v *ir.Value) *location {
	next := *at
	switch v.Op {
	case ir.PtrAdd:
		if bytes, ok := analysis.Constant(v.Args[1]); ok {
			next.offset += bytes
			return &next
		}
	case ir.Narrow:
		if at.holds(v.Int) {
			next.start, next.end = at.offset, at.offset+v.Int
			return &next
		}
	case ir.Access:
		if extent := v.Aux.(ir.Extent); at.holds(extent.Size) && at.offset%max(extent.Align, 1) == 0 {
			return at
		}
	case ir.Recall:
		return at
	case ir.Load:
		at.object.addSlot(at.offset, v.Type)
		return at
	case ir.Store:
		at.object.addSlot(at.offset, v.Args[1].Type)
		return at
	}
	return nil
}

func (at *location) holds(size uint64) bool {
	return at.start <= at.offset && at.offset <= at.end && size <= at.end-at.offset
}

func (o *lifted) addSlot(offset uint64, t ir.Type) {
	if n := len(o.slots); n > 0 && o.slots[n-1].offset == offset && o.slots[n-1].Type == t {
		return
	}
	initial := func(b *ir.Builder) *ir.Value { return b.EmitAux(ir.Undef, t, o.Object) }
	o.slots = append(o.slots, &slot{offset: offset, Variable: ir.Variable{Type: t, Initial: initial}})
}

// mergeSlots keeps the widest of the slots that overlap. It fails if one straddles the end of another.
func (o *lifted) mergeSlots() bool {
	// Of equal widths a pointer wins, as it would lose its object in an integer.
	slices.SortStableFunc(o.slots, func(a, b *slot) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(b.end(), a.end()), cmp.Compare(b.Type, a.Type))
	})
	var kept []*slot
	for _, s := range o.slots {
		switch n := len(kept); {
		case n == 0 || s.offset >= kept[n-1].end():
			kept = append(kept, s)
		case s.end() > kept[n-1].end():
			return false
		}
	}
	o.slots = kept
	return true
}

func (o *lifted) slotAt(offset uint64) *slot {
	i, _ := slices.BinarySearchFunc(o.slots, offset+1, func(s *slot, end uint64) int { return cmp.Compare(s.end(), end) })
	return o.slots[i]
}

func asInteger(b *ir.Builder, v *ir.Value) *ir.Value {
	return b.Reinterpret(v, ir.IntType(v.Type.Bits()))
}

// extractBits returns the value of type t that starts at a byte of whole.
func extractBits(b *ir.Builder, whole *ir.Value, offset uint64, t ir.Type) *ir.Value {
	if t.Size() < whole.Type.Size() {
		whole = b.Emit(ir.Trunc, ir.IntType(t.Bits()), b.OpConst(ir.LShr, asInteger(b, whole), 8*offset))
	}
	return b.Reinterpret(whole, t)
}

// insertBits returns the bits of whole with part written over them at a byte.
func insertBits(b *ir.Builder, whole *ir.Value, offset uint64, part *ir.Value) *ir.Value {
	kept := b.OpConst(ir.And, asInteger(b, whole), ^(part.Type.Mask() << (8 * offset)))
	return b.Op(ir.Or, kept, b.OpConst(ir.Shl, b.Emit(ir.ZExt, kept.Type, asInteger(b, part)), 8*offset))
}
