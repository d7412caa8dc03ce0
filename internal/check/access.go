package check

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// An access is a Read, Write or Update of the kernel's own, not of a shadow.
type access struct {
	*ir.Value
	extent  ir.Extent // of the access in the source that it is part of
	targets []*ir.Object
	// open says that it may also reach buffers that are no arguments. Those get the shadows that object 0 has.
	open bool
}

func (a *access) object() *ir.Value { return a.Args[0] }
func (a *access) offset() *ir.Value { return a.Args[1] }
func (a *access) inside() *ir.Value { return a.Args[2] }
func (a *access) size() uint64      { return a.AccessType().Size() }

func (a *access) mode() ir.Mode { return a.AccessMode() }

// findAccesses returns the kernel's accesses, in order and by value. Each has its condition from its Touch.
func findAccesses(f *ir.Function) ([]*access, map[*ir.Value]*access) {
	var list []*access
	extents, byValue := map[*ir.Value]ir.Extent{}, map[*ir.Value]*access{}
	for v := range f.Values {
		if v.Op == ir.Touch {
			extents[v.Args[2]] = v.Aux.(ir.Extent)
		}
		if !v.Op.IsAccess() || v.Args[0].Op == ir.Info {
			continue
		}
		a := &access{Value: v, extent: extents[v.Args[2]]}
		a.targets, a.open = f.Targets(a.object())
		a.targets = slices.DeleteFunc(a.targets, func(o *ir.Object) bool {
			return o.Space != a.extent.Space && a.extent.Space != ir.Generic && (o.Space == ir.Private || o.Space == ir.Local || !isShared(a.extent.Space))
		})
		if a.open = a.open && a.extent.Space != ir.Private && a.extent.Space != ir.Local; a.open {
			a.targets = append(a.targets, f.Objects[0])
		}
		list, byValue[v] = append(list, a), a
	}
	return list, byValue
}

// isShared reports whether all groups see the same memory in a space.
func isShared(space ir.Space) bool { return space == ir.Global || space == ir.Constant }

// isBuffer reports whether an object is a buffer of the host's, or stands for those that are found by address.
func isBuffer(f *ir.Function, o *ir.Object) bool { return o.IsBuffer() || o == f.Objects[0] }

// shadow returns the shadow of an access's object, and the condition for using it.
func (a *access) shadow(b *ir.Builder, field ir.Field, condition *ir.Value) (shadow, usable *ir.Value) {
	return shadowOf(b, a.object(), field, condition)
}

func shadowOf(b *ir.Builder, object *ir.Value, field ir.Field, condition *ir.Value) (shadow, usable *ir.Value) {
	shadow = b.Info(object, field)
	return shadow, all(b, condition, b.Op(ir.Ne, shadow, b.Func.NoObject()))
}

// Written returns which objects the kernel may write, by index. If object 0 is among them, it may write any buffer.
func Written(f *ir.Function) []bool {
	written := make([]bool, len(f.Objects))
	accesses, _ := findAccesses(f)
	for _, a := range accesses {
		for _, o := range a.targets {
			if a.mode()&ir.Writes != 0 {
				written[slices.Index(f.Objects, o)] = true
			}
		}
	}
	return written
}
