package ir

import "slices"

// NoObject returns the constant that names object 0.
func (f *Function) NoObject() *Value {
	if len(f.Objects) == 0 {
		f.Objects = []*Object{{Space: Global, Align: 1}}
	}
	return f.Const(Obj, 0)
}

// Object returns the constant that names o. It adds o to f.Objects if it is not there yet.
func (f *Function) Object(o *Object) *Value {
	f.NoObject()
	index := slices.Index(f.Objects, o)
	if index < 0 {
		index = len(f.Objects)
		f.Objects = append(f.Objects, o)
	}
	return f.Const(Obj, uint64(index))
}

// StaticObject returns the object that v names in every execution, or nil.
func (f *Function) StaticObject(v *Value) *Object {
	if v.Op != Const {
		return nil
	}
	return f.Objects[v.Int]
}

// AddShadow adds a shadow object to f.Objects, unless the described object already has a shadow in that field.
func (f *Function) AddShadow(shadow Shadow) {
	if f.ShadowOf(shadow.Of, shadow.Field) != nil {
		return
	}
	space := shadow.Of.Space
	if space == Constant {
		space = Global
	}
	f.Object(shadow.Of)
	f.Object(&Object{Space: space, Size: shadow.SizeFor(shadow.Of.Size), Align: shadow.Width, Shadow: &shadow})
}

// ShadowOf returns the shadow that a field of o names, or nil.
func (f *Function) ShadowOf(o *Object, field Field) *Object {
	for _, other := range f.Objects {
		if other.Shadow != nil && other.Shadow.Of == o && other.Shadow.Field == field {
			return other
		}
	}
	return nil
}

// Targets returns the objects that a value of type Obj may name, apart from object 0. If open is true, the value
// may also name objects that are not in f.Objects, which [Find] adds at run time.
func (f *Function) Targets(v *Value) (objects []*Object, open bool) {
	add := func(o *Object) {
		if o != nil && o != f.Objects[0] && !slices.Contains(objects, o) {
			objects = append(objects, o)
		}
	}
	for work, i := []*Value{v}, 0; i < len(work); i++ {
		switch v := work[i]; v.Op {
		case Const:
			add(f.Objects[v.Int])
		case Phi, Select:
			for _, arg := range v.Args {
				if arg.Type == Obj && !slices.Contains(work, arg) {
					work = append(work, arg)
				}
			}
		case Info:
			described, describedOpen := f.Targets(v.Args[0])
			open = open || describedOpen
			for _, o := range described {
				add(f.ShadowOf(o, Field(v.Int)))
			}
		default: // the object was found by its address, read from memory, or passed across a barrier
			open = true
			for _, o := range f.Objects {
				if (o.Shadow == nil || v.Op == Argument) && (v.Op != Find || o.Space == Global || o.Space == Constant) {
					add(o)
				}
			}
		}
	}
	return objects, open
}

// Repeatable reports whether v has the same result wherever and however often it is computed.
func (f *Function) Repeatable(v *Value) bool {
	if v.Op == Read {
		o := f.StaticObject(v.Args[0])
		return o != nil && o.Immutable()
	}
	return v.Op.Pure() && v.Aux == nil
}

// Accessed returns the objects that f may access with any of the given operations, such as Write and Update.
func (f *Function) Accessed(by ...Op) map[*Object]bool {
	accessed := map[*Object]bool{}
	for v := range f.Values {
		if slices.Contains(by, v.Op) {
			targets, _ := f.Targets(v.Args[0])
			for _, o := range targets {
				accessed[o] = true
			}
		}
	}
	return accessed
}
