package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Resolve takes f, whose calls involve no pointers, from pointer form to object form.
// Each pointer becomes the object that it was derived from and an offset, and each access gets the condition that it
// lies inside that object. For a buffer of floats, a[i] becomes in effect
//
//	read a, 4*i, (4*i + 4 <= size of a)
//
// An overrun is thus harmless, and is caught even if it lands in a neighbouring object.
func Resolve(f *ir.Function) {
	f.Sort()
	removeUnusedUndefs(f)
	r := &resolver{
		pointers: map[*ir.Value]*pointer{}, escapes: findEscapes(f),
		lifetimes: findLifetimes(f), hasEnded: map[*ir.Object]*ir.Variable{}, ssa: ir.SSA{Func: f},
	}
	var phis []*ir.Value
	f.NoObject()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		r.Builder = b
		if v.Op == ir.Phi && v.Type == ir.Ptr {
			phis = append(phis, v)
		}
		return r.resolve(v)
	})
	for _, phi := range phis { // whose arguments may come after them, and are all resolved only here
		for _, arg := range phi.Args {
			for i, part := range r.pointers[phi].parts() {
				(*part).Args = append((*part).Args, *r.pointer(arg).parts()[i])
			}
		}
	}
	r.ssa.Finish()
	f.Sort()
	f.RemoveTrivialPhis()
	// A Touch keeps the bounds of an array only if its pointer may have been narrowed to one.
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Touch && len(v.Args) > 3 && v.Args[4].IsConst(ir.WholeObject) {
			v.Args = v.Args[:3]
		}
		return v
	})
}

// A pointer is a value of type Ptr in parts. One whose origin is unknown, null included,
// has object 0, and its address as the offset.
type pointer struct {
	object, offset        *ir.Value
	arrayStart, arraySize *ir.Value // the member or the row that it was narrowed to

	// These two are set by an Access, for the loads and stores that follow it.
	inside *ir.Value // whether the access lies inside the object
	extent ir.Extent
}

// parts returns the fields that a phi or a select of pointers must choose between.
func (p *pointer) parts() [4]**ir.Value {
	return [4]**ir.Value{&p.object, &p.offset, &p.arrayStart, &p.arraySize}
}

type resolver struct {
	*ir.Builder
	escapes
	pointers map[*ir.Value]*pointer

	lifetimes *lifetimes
	hasEnded  map[*ir.Object]*ir.Variable
	ssa       ir.SSA
}

// into returns a pointer into an object, which is not narrowed.
func (r *resolver) into(object, offset *ir.Value) *pointer {
	start, size := r.Const(ir.I64, 0), r.Const(ir.I64, ir.WholeObject)
	return &pointer{object: object, offset: offset, arrayStart: start, arraySize: size}
}

// pointer returns the parts of a pointer that has been resolved, or of null.
func (r *resolver) pointer(v *ir.Value) *pointer {
	if p := r.pointers[v]; p != nil {
		return p
	}
	return r.into(r.Func.NoObject(), r.Const(ir.I64, 0))
}

func (r *resolver) address(p *pointer) *ir.Value {
	return r.Op(ir.Add, r.Info(p.object, ir.FieldAddress), p.offset)
}

// resolve emits the object form of v, and returns what replaces v, as the visitor of ir.Function.Rewrite does.
func (r *resolver) resolve(v *ir.Value) *ir.Value {
	if v.Type == ir.Ptr {
		r.pointers[v] = r.derive(v)
		return nil
	}
	switch v.Op {
	case ir.PtrToInt:
		return r.address(r.pointer(v.Args[0]))
	case ir.Load:
		return r.read(r.pointer(v.Args[0]), v.Type)
	case ir.Store:
		r.store(v)
	case ir.Atomic:
		p := r.pointer(v.Args[0])
		return r.EmitAux(ir.Update, v.Type, v.Aux, p.object, p.offset, p.inside, v.Args[1], v.Args[2])
	case ir.Copy, ir.Fill:
		r.loopOverWords(v, stretchesOf(v), r.Const(ir.I64, 0), wordType(v).Size())
	case ir.Mark:
		if len(v.Args) == 1 && v.Args[0].Type == ir.Ptr {
			p := r.pointer(v.Args[0])
			v.Args = []*ir.Value{p.offset, p.object}
		}
		return v
	case ir.End:
		r.setEnded(v)
	case ir.Begin:
		r.setEnded(v)
		object := v.Aux.(*ir.Object)
		r.Emit(ir.Clear, ir.Void, r.Func.Object(object))
		if shadow := r.Func.ShadowOf(object, ir.FieldOrigins); shadow != nil {
			r.Emit(ir.Clear, ir.Void, r.Func.Object(shadow))
		}
	default:
		return v
	}
	return nil
}

// derive returns the parts of a pointer.
func (r *resolver) derive(v *ir.Value) *pointer {
	var p pointer
	switch v.Op {
	case ir.Addr:
		o := v.Aux.(*ir.Object)
		if o.IsBuffer() {
			return r.into(r.Func.Object(o), r.Info(r.Func.Object(o), ir.FieldEntry))
		}
		return r.into(r.Func.Object(o), r.Const(ir.I64, 0))
	case ir.IntToPtr:
		return r.into(r.Func.NoObject(), v.Args[0])
	case ir.Load:
		return r.loadPointer(r.pointer(v.Args[0]))
	case ir.Undef:
		return r.into(r.Func.NoObject(), r.EmitAux(ir.Undef, ir.I64, v.Aux))
	case ir.Access:
		return r.access(v)
	case ir.Narrow:
		return r.narrow(*r.pointer(v.Args[0]), r.Const(ir.I64, v.Int))
	case ir.PtrAdd:
		p = *r.pointer(v.Args[0])
		p.offset = r.Op(ir.Add, p.offset, v.Args[1])
	case ir.Recall:
		p = *r.pointer(v.Args[0])
		p.offset = r.EmitAux(ir.Recall, ir.I64, v.Aux, p.offset)
	case ir.Select:
		yes, no := r.pointer(v.Args[1]).parts(), r.pointer(v.Args[2]).parts()
		for i, part := range p.parts() {
			*part = *yes[i]
			if *yes[i] != *no[i] {
				*part = r.Select(v.Args[0], *yes[i], *no[i])
			}
		}
	case ir.Phi:
		p = pointer{object: r.Phi(ir.Obj), offset: r.Phi(ir.I64), arrayStart: r.Phi(ir.I64), arraySize: r.Phi(ir.I64)}
	default:
		panic("cannot resolve the pointer " + v.String())
	}
	return &p
}

// narrow confines p to an array, unless it has already left an enclosing one.
func (r *resolver) narrow(p pointer, size *ir.Value) *pointer {
	if p.arraySize.IsConst(ir.WholeObject) {
		p.arrayStart, p.arraySize = p.offset, size
		return &p
	}
	within := r.Fits(r.Op(ir.Sub, p.offset, p.arrayStart), size.Int, p.arraySize)
	p.arrayStart = r.Select(within, p.offset, p.arrayStart)
	p.arraySize = r.Select(within, size, p.arraySize)
	return &p
}

// access turns an Access into a Touch, and returns the pointer for its loads and stores.
func (r *resolver) access(v *ir.Value) *pointer {
	p, extent := *r.pointer(v.Args[0]), v.Aux.(ir.Extent)
	if r.untracked.Has(v) {
		r.lookUp(&p, extent)
	}
	if extent.Mode&ir.Writes != 0 {
		r.protectConstants(&p, r.written)
		if r.untracked.Has(v) {
			r.protectConstants(&p, r.escaped)
		}
	}
	p.inside = r.Fits(p.offset, extent.Size, r.Info(p.object, ir.FieldSize))
	p.extent = extent
	r.confineToLifetime(v, &p)
	r.EmitAux(ir.Touch, ir.Void, extent, p.object, p.offset, p.inside, p.arrayStart, p.arraySize)
	return &p
}

func (r *resolver) read(p *pointer, t ir.Type) *ir.Value {
	read := r.Emit(ir.Read, t, p.object, p.offset, p.inside)
	if p.extent.Volatile && p.extent.Space != ir.Private && p.extent.Space != ir.Local {
		read.Int = ir.Volatile
	}
	return read
}

func (r *resolver) store(v *ir.Value) {
	p, value := r.pointer(v.Args[0]), v.Args[1]
	if value.Type == ir.Ptr {
		stored := r.pointer(value)
		value = r.address(stored)
		r.recordOrigin(p, stored.object, value)
	}
	r.EmitInt(ir.Write, ir.Void, v.Int, p.object, p.offset, p.inside, value)
}

// removeUnusedUndefs drops the Undefs that nothing uses. Lifting leaves one for every variable, and the check for
// uninitialised values would list the variable of each among the function's objects.
func removeUnusedUndefs(f *ir.Function) {
	used := make([]bool, f.ValueCount())
	for v := range f.Values {
		for _, arg := range v.Args {
			used[arg.ID] = true
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Undef && !used[v.ID] })
	}
}
