package kernel

import (
	"slices"
	"sync"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/engine"
	"clinic/internal/ir"
	"clinic/internal/memory"
)

// fixedBindings binds what does not depend on a launch.
func (p *Program) fixedBindings(f *ir.Function) ([]engine.Binding, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	bindings := make([]engine.Binding, len(f.Objects))
	for i, o := range f.Objects[1:] {
		binding := &bindings[i+1]
		binding.Fields[ir.FieldAddress], binding.Fields[ir.FieldSize] = madeUpAddress(i), o.Size
		switch {
		case o.Shadow != nil:
			bindings[slices.Index(f.Objects, o.Shadow.Of)].Fields[o.Shadow.Field] = uint64(i + 1)
		case o.Param == nil && (o.Space == ir.Global || o.Space == ir.Constant):
			v, err := p.variable(o)
			if err != nil {
				return nil, err
			}
			binding.Memory, binding.Fields[ir.FieldAddress] = start(v.Bytes()), v.address
		}
	}
	return bindings, nil
}

func start(bytes []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(bytes)) }

// A table is the objects of a launch in progress.
type table struct {
	f      *ir.Function
	launch *Launch

	mutex    sync.Mutex // for found, and the bindings past those of f's objects
	bindings []engine.Binding
	found    []*memory.View // the buffers that the kernel reached by address alone
}

// maxFound bounds the buffers that one launch may reach by address alone.
const maxFound = 4096

func (t *table) bind(b *build, launch *Launch) {
	t.f, t.launch, t.found = b.f, launch, t.found[:0]
	if room := len(b.bindings) + b.spareBindings; cap(t.bindings) < room {
		t.bindings = make([]engine.Binding, room)
	}
	t.bindings = append(t.bindings[:0], b.bindings...)
	for i, o := range t.f.Objects {
		binding := &t.bindings[i]
		switch {
		case o.Shadow != nil:
			binding.Fields[ir.FieldSize] = o.Shadow.SizeFor(t.subject(uint32(slices.Index(t.f.Objects, o.Shadow.Of))).Size)
		case o.Param == nil:
		case o.Param.Kind == ir.ValueParam:
			binding.Memory = start(launch.Args[o.Param.Index].Value)
		case o.Param.Kind == ir.LocalParam:
			binding.Fields[ir.FieldSize] = launch.Args[o.Param.Index].LocalSize
		default:
			bindBuffer(binding, launch.Args[o.Param.Index].Buffer)
		}
	}
}

// bindBuffer leaves a null or released buffer without bytes, so that every access is caught.
func bindBuffer(binding *engine.Binding, view *memory.View) {
	switch {
	case view == nil:
		binding.Fields[ir.FieldAddress] = 0
	case view.Allocation != nil:
		binding.Memory = start(view.Allocation.Bytes()[view.Offset:])
		binding.Fields[ir.FieldAddress] = view.Allocation.Address() + view.Offset
		binding.Fields[ir.FieldSize] = view.Size
		binding.Fields[ir.FieldDenied] = uint64(check.Denied(view))
	}
}

var foundObject = &ir.Object{Space: ir.Global}

func (t *table) subject(index uint32) check.Subject {
	if int(index) >= len(t.f.Objects) {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		view := t.found[int(index)-len(t.f.Objects)]
		return check.Subject{Object: foundObject, Size: view.Size, View: view}
	}
	subject := check.Subject{Object: t.f.Objects[index], Size: t.bindings[index].Fields[ir.FieldSize]}
	if subject.Param != nil {
		arg := &t.launch.Args[subject.Param.Index]
		subject.View, subject.Set = arg.Buffer, arg.Set
	}
	return subject
}

// find returns the object that holds an address, and binds it if it is new to the launch.
func (t *table) find(address uint64) uint32 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	bound := t.bindings[:len(t.f.Objects)+len(t.found)]
	for i := range bound {
		fields := &bound[i].Fields
		if address-fields[ir.FieldAddress] < fields[ir.FieldSize] && (i >= len(t.f.Objects) || t.f.Objects[i].IsBuffer()) {
			return uint32(i)
		}
	}
	if t.launch.Find == nil {
		return 0
	}
	view := t.launch.Find(address)
	if view == nil || view.Allocation == nil {
		return 0
	}
	if len(t.found) == maxFound {
		panic("a launch may reach at most 4096 buffers that are not its arguments")
	}
	t.found = append(t.found, view)
	binding := &t.bindings[:len(bound)+1][len(bound)]
	*binding = engine.Binding{}
	bindBuffer(binding, view)
	return uint32(len(bound))
}
