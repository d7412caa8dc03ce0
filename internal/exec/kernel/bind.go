package kernel

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/bounds"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// bindFixed binds what does not depend on a launch.
func (p *Program) bindFixed(b *build) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f, bindings := b.f, make([]engine.Binding, len(b.f.Objects))
	b.bindings, b.described = bindings, make([]int, len(bindings))
	for i, o := range f.Objects[1:] {
		binding := &bindings[i+1]
		binding.Fields[ir.FieldAddress], binding.Fields[ir.FieldSize] = o.Space.MadeUpAddress(i), o.Size
		switch {
		case o.Shadow != nil:
			b.described[i+1] = slices.Index(f.Objects, o.Shadow.Of)
			bindings[b.described[i+1]].Fields[o.Shadow.Field] = uint64(i + 1)
		case o.PerLaunch:
			binding.Fields[ir.FieldUnwritten] = 1
		case o.Param == nil && (o.Space == ir.Global || o.Space == ir.Constant):
			v, err := p.variable(o)
			if err != nil {
				return err
			}
			binding.Memory, binding.Fields[ir.FieldAddress] = start(v.Bytes()), v.address
		}
	}
	return nil
}

func start(bytes []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(bytes)) }

// A table is the objects of a launch in progress.
type table struct {
	*build
	launch *Launch

	mutex    sync.RWMutex // for all that Find changes
	bindings []engine.Binding
	// found has an entry for each binding after those of the kernel's objects: the view
	// of a buffer that it reached by address alone, and nil for a shadow of one.
	found     []*memory.View
	byAddress []uint32             // the buffers among those that are not released, in order
	temporary []*memory.Allocation // the shadows that end with the launch
	stamps    []stampArray
}

func (t *table) bind(b *build, launch *Launch) {
	t.build, t.launch, t.found, t.byAddress = b, launch, t.found[:0], t.byAddress[:0]
	if b.finds {
		t.reserveBindings()
	}
	t.bindings = append(t.bindings[:0], b.bindings...)
	for i, o := range t.f.Objects {
		binding := &t.bindings[i]
		switch {
		case o.Shadow != nil:
			binding.Fields[ir.FieldSize] = o.Shadow.SizeFor(t.bindings[b.described[i]].Fields[ir.FieldSize])
		case o.PerLaunch:
			binding.Memory = start(t.allocate(o.Size))
		case o.Param == nil:
		case o.IsBuffer():
			t.bindBuffer(binding, launch.Args[o.Param.Index].Buffer)
			binding.Fields[ir.FieldEntry] = launch.Args[o.Param.Index].Offset
		case o.Param.Kind == ir.LocalParam:
			binding.Fields[ir.FieldSize] = launch.Args[o.Param.Index].LocalSize
		default:
			binding.Memory = start(launch.Args[o.Param.Index].Value)
		}
	}
	if b.inserted.Aliased {
		t.bindFamilies()
	}
}

// bindBuffer leaves a null or released buffer without bytes, so that every access is caught.
func (t *table) bindBuffer(binding *engine.Binding, view *memory.View) {
	switch {
	case view == nil:
		binding.Fields[ir.FieldAddress] = 0
	case view.Allocation != nil:
		if !t.foreign { // asking for the bytes would fetch them from the device
			binding.Memory = start(view.Allocation.Bytes()[view.Offset:])
		}
		binding.Fields[ir.FieldAddress] = view.Allocation.Address() + view.Offset
		binding.Fields[ir.FieldSize] = view.Size
		binding.Fields[ir.FieldDenied] = uint64(bounds.Denied(view))
		if view.Shared {
			binding.Fields[ir.FieldSkew] = binding.Fields[ir.FieldAddress] % memory.Alignment
		}
		if t.inserted.Checks.Has(options.Uninit) && !view.Allocation.IsWritten(view.Range()) {
			binding.Fields[ir.FieldUnwritten] = 1
		}
	}
}

func overlap(a, b *memory.View) bool {
	return a != nil && b != nil && a.Allocation != nil && a.Allocation == b.Allocation && a.Range().Overlaps(b.Range())
}

// view returns the memory of a buffer among the kernel's objects, or nil.
func (t *table) view(object int) *memory.View {
	if o := t.f.Objects[object]; o.IsBuffer() {
		return t.launch.Args[o.Param.Index].Buffer
	}
	return nil
}

// bindFamilies makes a family of the buffers in one allocation that overlap any other.
func (t *table) bindFamilies() {
	heads := map[*memory.Allocation]uint64{}
	for i := range t.f.Objects {
		if view := t.view(i); t.aliases(uint32(i)) != "" {
			heads[view.Allocation] = cmp.Or(heads[view.Allocation], uint64(i))
			t.bindings[i].Fields[ir.FieldFamily], t.bindings[i].Fields[ir.FieldStart] = heads[view.Allocation], view.Offset
		}
	}
}

func (t *table) aliases(object uint32) string {
	var names []string
	for i, o := range t.f.Objects {
		if int(object) < len(t.f.Objects) && i != int(object) && overlap(t.view(int(object)), t.view(i)) {
			names = append(names, "'"+o.Name+"'")
		}
	}
	return strings.Join(names, " and ")
}

var foundObject = &ir.Object{Space: ir.Global}

func (t *table) subject(index uint32) check.Subject {
	subject := check.Subject{Object: foundObject}
	if int(index) >= len(t.f.Objects) {
		t.mutex.RLock()
		defer t.mutex.RUnlock()
		subject.View = t.found[int(index)-len(t.f.Objects)]
	} else if subject.Object = t.f.Objects[index]; subject.Param != nil {
		subject.View, subject.Set = t.view(int(index)), t.launch.Args[subject.Param.Index].Set
	}
	fields := &t.binding(index).Fields
	subject.Address, subject.Size, subject.Family = fields[ir.FieldAddress], fields[ir.FieldSize], fields[ir.FieldFamily]
	return subject
}
