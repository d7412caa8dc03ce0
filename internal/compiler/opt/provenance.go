package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// exposure is what Resolve must know about pointers that leave SSA form or come back into it.
type exposure struct {
	// loose marks the pointers that may have come from memory or from an integer.
	loose map[*ir.Value]bool
	// exposed lists the objects whose address may be there.
	exposed []*ir.Object
	// written lists the objects that the pointers of writes are visibly derived from.
	written []*ir.Object
}

// findExposure also gives an origins shadow to each private or local object that may hold a pointer.
func findExposure(f *ir.Function) exposure {
	e := exposure{loose: map[*ir.Value]bool{}}
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			if v.Type == ir.Ptr && !e.loose[v] &&
				(v.Op == ir.Load || v.Op == ir.IntToPtr || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return e.loose[arg] })) {
				e.loose[v], changed = true, true
			}
		}
	}

	var escaping, holding, writing []*ir.Value
	for v := range f.Values {
		switch {
		case v.Op == ir.PtrToInt:
			escaping = append(escaping, v.Args[0])
		case v.Op == ir.Store && v.Args[1].Type == ir.Ptr:
			escaping, holding = append(escaping, v.Args[1]), append(holding, v.Args[0])
		case v.Op == ir.Addr:
			e.exposeLinks(v.Aux.(*ir.Object))
		case v.Op == ir.Access && v.Aux.(ir.Extent).Mode&ir.Writes != 0:
			writing = append(writing, v)
		}
	}
	e.written = roots(writing)
	for _, o := range roots(escaping) {
		e.expose(o)
	}
	holders := roots(holding)
	if slices.ContainsFunc(holding, func(v *ir.Value) bool { return e.loose[v] }) {
		holders = append(holders, e.exposed...)
	}
	for _, o := range holders {
		if o.Space == ir.Private || o.Space == ir.Local {
			f.AddShadow(ir.Shadow{Of: o, Field: ir.FieldOrigins, Granule: 1, Width: 1})
		}
	}
	return e
}

func (e *exposure) expose(o *ir.Object) {
	if !slices.Contains(e.exposed, o) {
		e.exposed = append(e.exposed, o)
		e.exposeLinks(o)
	}
}

func (e *exposure) exposeLinks(o *ir.Object) {
	for _, link := range o.Links {
		e.expose(link.Target)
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

func (r *resolver) recordOrigin(at *pointer, object, address *ir.Value) {
	shadow, usable := r.origins(at)
	index := r.Emit(ir.ZExt, ir.I64, r.ShortIndex(object))
	r.Emit(ir.Write, ir.Void, shadow, at.offset, usable, r.Op(ir.Or, r.OpConst(ir.Shl, address, originBits), index))
}

func (r *resolver) loadPointer(at *pointer) *pointer {
	address := r.read(at, ir.I64)
	shadow, usable := r.origins(at)
	index := r.Op(ir.Xor, r.Emit(ir.Read, ir.I64, shadow, at.offset, usable), r.OpConst(ir.Shl, address, originBits))
	current := r.Op(ir.And, usable, r.OpConst(ir.ULt, index, 1<<originBits))
	object := r.Select(current, r.Reinterpret(r.Emit(ir.Trunc, ir.I32, index), ir.Obj), r.Func.NoObject())
	p := r.into(object, r.Op(ir.Sub, address, r.Info(object, ir.FieldAddress)))
	if space := at.extent.Space; space != ir.Private && space != ir.Local {
		// What is stored points into its object, so an overrun from there is not mistaken for an access to a neighbour.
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
		for _, o := range r.exposed {
			if o.Space == extent.Space || extent.Space == ir.Generic {
				candidate := r.Func.Object(o)
				offset := r.Op(ir.Sub, p.offset, r.Info(candidate, ir.FieldAddress))
				object = r.Select(r.Fits(offset, extent.Size, r.Info(candidate, ir.FieldSize)), candidate, object)
			}
		}
		if extent.Space != ir.Private && extent.Space != ir.Local {
			object = r.implicitIf(r.Op(ir.And, r.Op(ir.Eq, object, none), r.OpConst(ir.Ne, p.offset, 0)), func() []*ir.Value {
				return []*ir.Value{r.Emit(ir.Find, ir.Obj, p.offset)}
			}, object)[0]
		}
		return []*ir.Value{object, r.Info(object, ir.FieldAddress)}
	}, p.object, r.Const(ir.I64, 0))
	p.object, p.offset = found[0], r.Op(ir.Sub, p.offset, found[1])
	p.arrayStart = r.Op(ir.Sub, p.arrayStart, found[1])
}

// spareConstants takes the pointer of a write off any immutable object among some, which a union can make it point to.
// Later passes fold the reads of those, and the JIT keeps them in read-only memory.
func (r *resolver) spareConstants(p *pointer, objects []*ir.Object) {
	for _, o := range objects {
		if o.Immutable() {
			reached := r.Op(ir.Eq, p.object, r.Func.Object(o))
			p.object, p.offset = r.Select(reached, r.Func.NoObject(), p.object), r.Select(reached, r.address(p), p.offset)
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
