package check

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// An Access is a Read, Write or Update that the kernel makes itself, as opposed to one of a shadow.
type Access struct {
	*ir.Value
	// Extent describes the access in the source that this one is a part of, such as that of a whole vector.
	Extent ir.Extent
	// Targets are the objects that it may reach. Object 0 stands for the buffers that are no arguments,
	// which a launch finds by address. They get the shadows that object 0 has.
	Targets []*ir.Object
}

// Object returns the operand that names the object.
func (a *Access) Object() *ir.Value { return a.Args[0] }

// Offset returns the operand that gives the offset in bytes.
func (a *Access) Offset() *ir.Value { return a.Args[1] }

// Inside returns the condition, which holds if the access lies inside its object.
func (a *Access) Inside() *ir.Value { return a.Args[2] }

// Size returns how many bytes are accessed.
func (a *Access) Size() uint64 { return a.AccessType().Size() }

// Mode returns what the access does.
func (a *Access) Mode() ir.Mode { return a.AccessMode() }

// FindAccesses returns the kernel's accesses, in order and by value.
func FindAccesses(f *ir.Function) ([]*Access, map[*ir.Value]*Access) {
	var list []*Access
	byValue := map[*ir.Value]*Access{}
	extents := map[*ir.Value]ir.Extent{} // by the condition, which each access shares with its Touch
	for v := range f.Values {
		if v.Op == ir.Touch {
			extents[v.Args[2]] = v.Aux.(ir.Extent)
		}
		if !v.Op.IsAccess() || v.Args[0].Op == ir.Info {
			continue
		}
		a := &Access{Value: v, Extent: extents[v.Args[2]]}
		a.Targets = targetsOf(f, a.Object(), a.Extent.Space)
		list = append(list, a)
		byValue[v] = a
	}
	return list, byValue
}

// targetsOf returns the objects that a pointer into an address space may reach, given the value that names its object.
func targetsOf(f *ir.Function, object *ir.Value, space ir.Space) []*ir.Object {
	targets, open := f.Targets(object)
	targets = slices.DeleteFunc(targets, func(o *ir.Object) bool {
		return o.Space != space && space != ir.Generic && (!IsShared(o.Space) || !IsShared(space))
	})
	if open && space != ir.Private && space != ir.Local {
		targets = append(targets, f.Objects[0])
	}
	return targets
}

// IsShared reports whether all groups see the same memory in a space.
func IsShared(space ir.Space) bool { return space == ir.Global || space == ir.Constant }

// IsBuffer reports whether an object is a buffer of the host's, or stands for those that are found by address.
func IsBuffer(f *ir.Function, o *ir.Object) bool { return o.IsBuffer() || o == f.Objects[0] }

// ShadowOf emits the lookup of an object's shadow. The shadow is usable if the object has one and the condition holds.
func ShadowOf(b *ir.Builder, object *ir.Value, field ir.Field, condition *ir.Value) (shadow, usable *ir.Value) {
	shadow = b.Info(object, field)
	return shadow, b.All(condition, b.Op(ir.Ne, shadow, b.Func.NoObject()))
}

// Written returns which objects the kernel may write, by index. If object 0 is among them, it may write any buffer.
func Written(f *ir.Function) []bool {
	written := make([]bool, len(f.Objects))
	accesses, _ := FindAccesses(f)
	for _, a := range accesses {
		for _, o := range a.Targets {
			if a.Mode()&ir.Writes != 0 {
				written[slices.Index(f.Objects, o)] = true
			}
		}
	}
	return written
}
