package opt

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A pointer in SSA form carries the object that it was derived from, which is its provenance. One that is stored in
// memory, or converted to an integer, is only an address. This file finds the object again:
//
//   - A pointer that is stored in private or local memory leaves its object in a shadow of that memory, the origins.
//   - Any other pointer is looked up by its address, among the objects whose addresses have escaped and the buffers.

// escapes is what Resolve must know about pointers that leave SSA form or come back into it.
type escapes struct {
	// untracked has the pointers that may have come from memory or from an integer.
	untracked *analysis.Dependents
	// escaped lists the objects whose addresses may be in memory or in an integer.
	escaped []*ir.Object
	// written lists the objects that the pointers of writes are visibly derived from.
	written []*ir.Object
}

// findEscapes also gives an origins shadow to each private or local object that may hold a pointer.
func findEscapes(f *ir.Function) escapes {
	e := escapes{untracked: analysis.NewDependents(f, analysis.Data)}
	e.untracked.StopAt = func(v *ir.Value) bool { return v.Type != ir.Ptr }
	e.untracked.Spread(func(v *ir.Value) bool { return v.Type == ir.Ptr && (v.Op == ir.Load || v.Op == ir.IntToPtr) })

	var escaping, holding, writing []*ir.Value
	for v := range f.Values {
		switch {
		case v.Op == ir.PtrToInt:
			escaping = append(escaping, v.Args[0])
		case v.Op == ir.Store && v.Args[1].Type == ir.Ptr:
			escaping = append(escaping, v.Args[1])
			holding = append(holding, v.Args[0])
		case v.Op == ir.Addr:
			e.addLinks(v.Aux.(*ir.Object))
		case v.Op == ir.Access && v.Aux.(ir.Extent).Mode&ir.Writes != 0:
			writing = append(writing, v)
		}
	}
	e.written = roots(writing)
	for _, o := range roots(escaping) {
		e.add(o)
	}
	holders := roots(holding)
	if e.untracked.HasAny(holding...) {
		holders = append(holders, e.escaped...)
	}
	for _, o := range holders {
		if o.Space == ir.Private || o.Space == ir.Local {
			f.AddShadow(ir.Shadow{Of: o, Field: ir.FieldOrigins, Granule: 1, Width: 1})
		}
	}
	return e
}

func (e *escapes) add(o *ir.Object) {
	if !slices.Contains(e.escaped, o) {
		e.escaped = append(e.escaped, o)
		e.addLinks(o)
	}
}

// addLinks adds the objects whose addresses are in an object's initial contents.
func (e *escapes) addLinks(o *ir.Object) {
	for _, link := range o.Links {
		e.add(link.Target)
	}
}

// roots returns the objects that the pointers are visibly derived from.
func roots(pointers []*ir.Value) (objects []*ir.Object) {
	seen := map[*ir.Value]bool{}
	for work := slices.Clone(pointers); len(work) > 0; work = work[1:] {
		switch v := work[0]; {
		case v.Type != ir.Ptr || v.Op == ir.Load || seen[v]:
		case v.Op == ir.Addr:
			objects = append(objects, v.Aux.(*ir.Object))
		default:
			seen[v] = true
			work = append(work, v.Args...)
		}
	}
	return objects
}

// An entry of an origins shadow holds a pointer's object in its low bits, below the pointer's
// address. The address shows whether the entry is still about what the memory holds, so no
// other kind of write needs to clear it.
const originBits = ir.ObjectBits

// origins returns the origins shadow of p's object, and the condition for accessing it.
func (r *resolver) origins(p *pointer) (shadow, usable *ir.Value) {
	shadow = r.Info(p.object, ir.FieldOrigins)
	return shadow, r.Op(ir.And, p.inside, r.Op(ir.Ne, shadow, r.Func.NoObject()))
}

// recordOrigin notes the object of a pointer, with the given address, that is being stored at another pointer.
func (r *resolver) recordOrigin(at *pointer, object, address *ir.Value) {
	shadow, usable := r.origins(at)
	index := r.Emit(ir.ZExt, ir.I64, r.ShortIndex(object))
	r.Emit(ir.Write, ir.Void, shadow, at.offset, usable, r.Op(ir.Or, r.OpConst(ir.Shl, address, originBits), index))
}

// loadPointer reads a pointer from memory, and finds its object.
func (r *resolver) loadPointer(at *pointer) *pointer {
	address := r.read(at, ir.I64)
	shadow, usable := r.origins(at)
	// If the entry is about this address, the two cancel and leave the object's index.
	index := r.Op(ir.Xor, r.Emit(ir.Read, ir.I64, shadow, at.offset, usable), r.OpConst(ir.Shl, address, originBits))
	current := r.Op(ir.And, usable, r.OpConst(ir.ULt, index, 1<<originBits))
	object := r.Select(current, r.Reinterpret(r.Emit(ir.Trunc, ir.I32, index), ir.Obj), r.Func.NoObject())
	p := r.into(object, r.Op(ir.Sub, address, r.Info(object, ir.FieldAddress)))
	if space := at.extent.Space; space != ir.Private && space != ir.Local {
		// Global memory has no origins. A stored pointer mostly points into its object, so it is looked up at once.
		// A later overrun from there is then not mistaken for an access to a neighbouring object.
		r.lookUp(p, ir.Extent{Size: 1, Space: ir.Generic})
	}
	return p
}

// lookUp finds the object of a pointer that has none, by the address of the access itself:
// on the way there the pointer may have been anywhere.
func (r *resolver) lookUp(p *pointer, extent ir.Extent) {
	none := r.Func.NoObject()
	found := r.implicitIf(r.Op(ir.Eq, p.object, none), func() []*ir.Value {
		object := none
		for _, o := range r.escaped {
			if o.Space == extent.Space || extent.Space == ir.Generic {
				candidate := r.Func.Object(o)
				offset := r.Op(ir.Sub, p.offset, r.Info(candidate, ir.FieldAddress))
				object = r.Select(r.Fits(offset, extent.Size, r.Info(candidate, ir.FieldSize)), candidate, object)
			}
		}
		if extent.Space != ir.Private && extent.Space != ir.Local {
			stillUnknown := r.Op(ir.And, r.Op(ir.Eq, object, none), r.OpConst(ir.Ne, p.offset, 0))
			object = r.implicitIf(stillUnknown, func() []*ir.Value {
				return []*ir.Value{r.Emit(ir.Find, ir.Obj, p.offset)}
			}, object)[0]
		}
		return []*ir.Value{object, r.Info(object, ir.FieldAddress)}
	}, p.object, r.Const(ir.I64, 0))
	start := found[1]
	p.object = found[0]
	p.offset = r.Op(ir.Sub, p.offset, start)
	p.arrayStart = r.Op(ir.Sub, p.arrayStart, start)
}

// protectConstants makes the pointer of a write point to no object where it would point to an immutable one among
// the given objects, as a union can make it do. Such an object must never change: later passes fold the reads of it,
// and the JIT keeps it in read-only memory.
func (r *resolver) protectConstants(p *pointer, objects []*ir.Object) {
	for _, o := range objects {
		if o.Immutable() {
			reached := r.Op(ir.Eq, p.object, r.Func.Object(o))
			object := r.Select(reached, r.Func.NoObject(), p.object)
			p.offset = r.Select(reached, r.address(p), p.offset)
			p.object = object
		}
	}
}

// implicitIf is If with a branch that the checks ignore: to load a pointer that nobody wrote is no error yet.
func (r *resolver) implicitIf(condition *ir.Value, then func() []*ir.Value, otherwise ...*ir.Value) []*ir.Value {
	from := r.Block
	results := r.If(condition, then, otherwise...)
	from.Terminator().Int = ir.Implicit
	return results
}
