package opt

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Lift turns private objects into SSA values, as LLVM's mem2reg and SROA do. Front ends give each variable memory,
// so "x = 1; y = x" is a store and a load, after which y is simply the constant 1.
//
// It lifts an object only if every access to it is at a constant offset, inside the object, aligned and within
// its lifetime. Since no check could object to those accesses, it may run before the checks. It also splits small
// copies and fills into loads and stores.
func Lift(f *ir.Function) { Lifting{}.Lift(f) }

// A Lifting has the options of Lift.
type Lifting struct {
	// Declaration is set for a kernel with the marks of [Mark]. A debugger can then still read and set what is lifted.
	// A kernel without lines becomes a single statement, at this position.
	Declaration *ir.Pos
	// KeepsTypes leaves an object in memory if it is accessed through several types, so that a check can see those.
	KeepsTypes bool
}

// Lift is the function [Lift] with options.
func (l Lifting) Lift(f *ir.Function) {
	if l.Declaration != nil && !slices.ContainsFunc(slices.Collect(f.Values), (*ir.Value).IsStatement) {
		f.Before(f.Blocks[0].Values[0], func(b *ir.Builder) {
			b.EmitAux(ir.Mark, ir.Void, ir.Marker{Kind: ir.Statement, Header: l.Declaration}).Pos = l.Declaration
		})
	}
	f.Sort()
	// The lifetimes hold in every round, as lifting changes no branch and adds no Access.
	lifetimes := findLifetimes(f)
	// Lifting a pointer variable reveals what it pointed to: a copy's type, or another object to lift.
	for l.liftOnce(f, lifetimes) {
	}
	for splitCopies(f) && l.liftOnce(f, lifetimes) {
		for l.liftOnce(f, lifetimes) {
		}
	}
}

// A location is where a pointer into a private object points.
type location struct {
	object     *candidate
	offset     uint64
	start, end uint64 // the bytes that it may reach
}

// A candidate is a private object that may be lifted. Each of its slots then becomes an SSA variable.
type candidate struct {
	*ir.Object
	inMemory bool // it cannot be lifted
	slots    []*slot
	types    ir.AliasType // of all its accesses
}

// A slot is the bytes of an object that some load or store accesses.
type slot struct {
	ir.Variable
	offset uint64
}

func (s *slot) end() uint64 { return s.offset + s.Type.Size() }

// liftOnce lifts the objects that can be lifted as f stands, and reports whether there were any.
func (l Lifting) liftOnce(f *ir.Function, lifetimes *lifetimes) (changed bool) {
	locations, objects := locate(f, lifetimes)
	for _, object := range objects {
		mayAlias := l.KeepsTypes && object.types.IsMixed() && !object.Type.HasUnion()
		object.inMemory = object.inMemory || mayAlias || !object.mergeSlots()
		changed = changed || !object.inMemory
	}
	if !changed {
		return false
	}
	ssa := &ir.SSA{Func: f}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Mark {
			retarget(b, v, locations)
		}
		if at := locations[v.ID]; at != nil && !at.object.inMemory {
			return at.replace(b, ssa, v, l.Declaration != nil)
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
		result = extractBits(b, ssa.Get(&s.Variable, b.Block), at.offset-s.offset, v.Type)
		if marked {
			result = markLoad(b, at, result)
		}
	case ir.Store:
		s, stored := at.object.slotAt(at.offset), v.Args[1]
		if marked {
			markAssignment(b, at.object.Object, at.offset, stored)
		}
		if stored.Type.Size() < s.Type.Size() {
			stored = insertBits(b, ssa.Get(&s.Variable, b.Block), at.offset-s.offset, stored)
		}
		ssa.Set(&s.Variable, b.Block, b.Reinterpret(stored, s.Type))
	}
	return result
}

// locate follows pointers from private objects. It gives, by ID, the location of each pointer, and that which each
// load, store, Begin and End refers to. An object whose pointers are used in any other way must stay in memory.
func locate(f *ir.Function, lifetimes *lifetimes) ([]*location, map[*ir.Object]*candidate) {
	locations, objects := make([]*location, f.ValueCount()), map[*ir.Object]*candidate{}
	for v := range f.Values {
		if v.Op == ir.Addr || v.Op == ir.Begin || v.Op == ir.End {
			if o := v.Aux.(*ir.Object); o.Space == ir.Private {
				if objects[o] == nil {
					objects[o] = &candidate{Object: o}
				}
				locations[v.ID] = &location{object: objects[o], end: o.Size}
			}
		} else if len(v.Args) > 0 && v.Args[0].Op != ir.Load && locations[v.Args[0].ID] != nil {
			locations[v.ID] = locations[v.Args[0].ID].through(v)
		}
	}
	for v := range f.Values {
		if at := locations[v.ID]; at != nil && v.Op == ir.Access {
			at.object.types |= v.Aux.(ir.Extent).Type
			at.object.inMemory = at.object.inMemory || lifetimes.mayHaveEnded(at.object.Object, v)
		}
		for i, arg := range v.Args {
			at := locations[arg.ID]
			isPointer := at != nil && arg.Op != ir.Load // a load has the location that it reads
			followed := i == 0 && locations[v.ID] != nil
			if isPointer && !followed && v.Op != ir.Mark {
				at.object.inMemory = true
			}
		}
	}
	return locations, objects
}

// through returns the location of v, whose first argument is at this one, and notes the slot of a load or store.
// It returns nil if v uses the pointer in a way that lifting cannot follow, or that a check might report.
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

// holds reports whether some bytes from the location on are among those that it may reach.
func (at *location) holds(size uint64) bool {
	return at.start <= at.offset && at.offset <= at.end && size <= at.end-at.offset
}

func (o *candidate) addSlot(offset uint64, t ir.Type) {
	if n := len(o.slots); n > 0 && o.slots[n-1].offset == offset && o.slots[n-1].Type == t {
		return
	}
	initial := func(b *ir.Builder) *ir.Value { return b.EmitAux(ir.Undef, t, o.Object) }
	o.slots = append(o.slots, &slot{offset: offset, Variable: ir.Variable{Type: t, Initial: initial}})
}

// mergeSlots keeps the widest of the slots that overlap. It fails if one straddles the end of another.
func (o *candidate) mergeSlots() bool {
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

// slotAt returns the merged slot that holds a byte.
func (o *candidate) slotAt(offset uint64) *slot {
	byEnd := func(s *slot, end uint64) int { return cmp.Compare(s.end(), end) }
	i, _ := slices.BinarySearchFunc(o.slots, offset+1, byEnd)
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
