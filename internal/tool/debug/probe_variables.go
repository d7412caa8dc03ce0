package debug

import (
	"clinic/internal/compiler/ir"
)

// trackedVariables gives a compiled condition the kernel's private variables. It rebuilds SSA values from their marks:
// for a lifted variable the values that were assigned, and for any other the pointer to its memory.
type trackedVariables struct {
	ssa      ir.SSA
	of       map[*ir.Object]*trackedVariable // by the variable of the source
	original map[*ir.Object]*ir.Object       // the source's variable for each lifted copy that inlining has made
}

// A trackedVariable is a variable of the source. If only some of its copies are lifted, it has both kinds of parts.
type trackedVariable struct {
	location *slot            // points to its memory; nil if it is always lifted
	slots    map[uint64]*slot // its scalars, by their offsets; nil if it is never lifted
}

// A slot is a number, or a pointer as an offset and an object.
type slot struct {
	value, object *ir.Variable // object is nil for a number
	written       *ir.Variable // whether all its bits are initialised
	// irregular says that it cannot be tracked: it is assigned in several sizes, or points to a lifted object.
	irregular bool
}

func newSlot(mark *ir.Value) *slot {
	s := &slot{value: &ir.Variable{Type: mark.Args[0].Type}, written: &ir.Variable{Type: ir.I1}}
	if mark.Aux.(ir.Marker).Pointer {
		s.object = &ir.Variable{Type: ir.Obj}
	}
	return s
}

func trackVariables(f *ir.Function) *trackedVariables {
	t := &trackedVariables{
		ssa: ir.SSA{Func: f}, of: map[*ir.Object]*trackedVariable{}, original: map[*ir.Object]*ir.Object{},
	}
	for v := range f.Values {
		if marker, _ := v.Aux.(ir.Marker); v.Op == ir.Mark && marker.Kind == ir.Declare {
			t.declare(v, marker)
		}
	}
	for v := range f.Values { // a parameter is assigned before it is declared
		marker, _ := v.Aux.(ir.Marker)
		if v.Op == ir.Mark && marker.Kind == ir.Assign && t.original[marker.Object] != nil {
			t.of[t.original[marker.Object]].addSlot(v, marker)
		}
	}
	return t
}

func (t *trackedVariables) declare(mark *ir.Value, marker ir.Marker) {
	if t.of[marker.Object] == nil {
		t.of[marker.Object] = &trackedVariable{}
	}
	variable := t.of[marker.Object]
	if marker.Target == nil {
		variable.location = newSlot(mark)
		return
	}
	t.original[marker.Target] = marker.Object
	if variable.slots == nil {
		variable.slots = map[uint64]*slot{}
	}
}

// addSlot makes room for the value of an assignment.
func (v *trackedVariable) addSlot(mark *ir.Value, marker ir.Marker) {
	if v.slots[marker.Offset] == nil {
		v.slots[marker.Offset] = newSlot(mark)
	}
	own := v.slots[marker.Offset]
	t := mark.Args[0].Type
	if marker.Target != nil || marker.Pointer != (own.object != nil) || t.Bits() != own.value.Type.Bits() {
		own.irregular = true
	}
	for offset, other := range v.slots {
		if other != own && offset < marker.Offset+t.Size() && marker.Offset < offset+other.value.Type.Size() {
			own.irregular = true
			other.irregular = true
		}
	}
}

// follow records what v does to a variable, if it is a mark.
func (t *trackedVariables) follow(b *ir.Builder, v *ir.Value) {
	if v.Op != ir.Mark {
		return
	}
	marker := v.Aux.(ir.Marker)
	switch lifted := t.of[t.original[marker.Object]]; {
	case marker.Kind == ir.Declare && marker.Target == nil:
		t.assign(b, t.of[marker.Object].location, v)
	case lifted == nil:
	case marker.Kind == ir.Assign:
		t.assign(b, lifted.slots[marker.Offset], v)
	case marker.Kind == ir.Forget:
		for _, s := range lifted.slots {
			t.ssa.Set(s.value, b.Block, b.Const(s.value.Type, 0))
			t.ssa.Set(s.written, b.Block, b.Func.Bool(false))
		}
	}
}

func (t *trackedVariables) assign(b *ir.Builder, s *slot, mark *ir.Value) {
	if s.irregular {
		return
	}
	t.ssa.Set(s.value, b.Block, b.Reinterpret(mark.Args[0], s.value.Type))
	if s.object != nil {
		t.ssa.Set(s.object, b.Block, mark.Args[1])
	}
	written := b.Func.Bool(true)
	if mark.Aux.(ir.Marker).Poison {
		written = b.Not(b.NonZero(mark.Args[len(mark.Args)-1]))
	}
	t.ssa.Set(s.written, b.Block, written)
}
