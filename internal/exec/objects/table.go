package objects

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"

	"clinic/internal/check"
	"clinic/internal/check/bounds"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// An Arg is the value of one parameter. The parameter's kind says which field counts.
type Arg struct {
	Value     []byte       // ir.ValueParam, ir.SamplerParam, and the description of an ir.ImageParam
	Buffer    *memory.View // ir.BufferParam, nil for a null pointer; and the pixels of an ir.ImageParam
	Offset    uint64       // how far into Buffer a pointer to shared virtual memory points
	LocalSize uint64       // ir.LocalParam

	Set finding.HostCall // nil if unknown
}

// Inputs are what a table needs to know of a launch.
type Inputs struct {
	Args  []Arg
	Items uint64 // how many work-items it has
	// Find returns the buffer that holds an address, or nil. It may be nil.
	Find func(address uint64) *memory.View
}

// A Table has the objects of a launch in progress. It can serve one launch after another, and then allocates nothing.
// The threads of a launch may call Find, Subject and Aliases at the same time.
type Table struct {
	layout *Layout
	inputs Inputs

	mutex    sync.Mutex // guards all that Find changes
	bindings []engine.Binding
	// found has an entry for each binding that Find has added after those of the kernel's own objects. That is the
	// view of a buffer, or nil for a shadow of one.
	found     []*memory.View
	byAddress foundBuffers // those that the host has not released
	// unpublishedFinds counts the times since published was last set that it has lacked a buffer.
	unpublishedFinds int

	// These can be read without the lock.
	published atomic.Pointer[foundBuffers]   // a recent copy of byAddress, or nil
	foundRoom atomic.Pointer[[]*memory.View] // found, up to its capacity

	temporary []*memory.Allocation // memory that ends with the launch
	stamps    []stampUse           // memory that later launches may reuse
}

// Bind starts a launch, and returns its engine.Launch.Objects. Shadows of global memory are left to BindShadows.
func (t *Table) Bind(layout *Layout, inputs Inputs) []engine.Binding {
	t.layout = layout
	t.inputs = inputs
	t.found = t.found[:0]
	t.byAddress.Clear()
	t.published.Store(nil)
	if layout.finds {
		t.reserveBindings()
	}
	t.bindings = append(t.bindings[:0], layout.fixed...)
	for i, o := range layout.f.Objects {
		binding := &t.bindings[i]
		switch {
		case o.Shadow != nil:
			binding.Fields[ir.FieldSize] = o.Shadow.SizeFor(t.bindings[layout.owners[i]].Fields[ir.FieldSize])
		case o.PerLaunch:
			binding.Memory = Start(t.Allocate(o.Size))
		case o.Param == nil:
		case o.IsBuffer():
			t.bindBuffer(binding, inputs.Args[o.Param.Index].Buffer)
			binding.Fields[ir.FieldEntry] = inputs.Args[o.Param.Index].Offset
		case o.Param.Kind == ir.LocalParam:
			binding.Fields[ir.FieldSize] = inputs.Args[o.Param.Index].LocalSize
		default:
			binding.Memory = Start(inputs.Args[o.Param.Index].Value)
		}
	}
	if layout.options.Aliased {
		t.bindFamilies()
	}
	return t.bindings
}

// maxDenseBytesPerItem is the size of a buffer, for each work-item, beyond which a launch may leave most of its pages
// untouched.
const maxDenseBytesPerItem = 8 << 10

// bindBuffer leaves a null or released buffer without bytes, so that every access to it is caught.
func (t *Table) bindBuffer(binding *engine.Binding, view *memory.View) {
	if view == nil {
		binding.Fields[ir.FieldAddress] = 0
		return
	}
	if view.Allocation == nil {
		return
	}
	if !t.layout.options.OnDevice && !view.Allocation.IsPlaceholder() {
		binding.Memory = Start(view.Allocation.Bytes()[view.Offset:])
	}
	if view.Size/maxDenseBytesPerItem <= t.inputs.Items {
		view.Allocation.ExpectDense(view.Range())
	}
	binding.Fields[ir.FieldAddress] = view.Allocation.Address() + view.Offset
	binding.Fields[ir.FieldSize] = view.Size
	binding.Fields[ir.FieldDenied] = uint64(bounds.Denied(view))
	if view.Shared {
		binding.Fields[ir.FieldMisalignment] = binding.Fields[ir.FieldAddress] % memory.Alignment
	}
	if t.TracksUnwritten(view) {
		binding.Fields[ir.FieldUnwritten] = 1
	}
}

// TracksUnwritten reports whether the launch keeps track of which bytes of a buffer are initialised.
func (t *Table) TracksUnwritten(view *memory.View) bool {
	return t.layout.options.Checks.Has(options.Uninit) && view.MayBeUnwritten()
}

// WrittenOf returns the shadow that says what is written of a buffer, or nil if all of it counts as written.
func (t *Table) WrittenOf(view *memory.View) []byte {
	if !t.TracksUnwritten(view) {
		return nil
	}
	return view.Allocation.Shadow()[view.Offset:][:view.Size]
}

// Overlap reports whether two buffers share any bytes. Either may be nil.
func Overlap(a, b *memory.View) bool {
	return a != nil && b != nil && a.Allocation != nil && a.Allocation == b.Allocation && a.Range().Overlaps(b.Range())
}

// argumentView returns the memory of one of the kernel's own objects if that is a buffer, and otherwise nil.
func (t *Table) argumentView(object int) *memory.View {
	if o := t.layout.f.Objects[object]; o.IsBuffer() {
		return t.inputs.Args[o.Param.Index].Buffer
	}
	return nil
}

// bindFamilies puts the buffers of one allocation that overlap any other into a family; see ir.FieldFamily.
// A family is known by the index of its first member.
func (t *Table) bindFamilies() {
	families := map[*memory.Allocation]uint64{}
	for i := range t.layout.f.Objects {
		if t.Aliases(uint32(i)) == "" {
			continue
		}
		view := t.argumentView(i)
		families[view.Allocation] = cmp.Or(families[view.Allocation], uint64(i))
		t.bindings[i].Fields[ir.FieldFamily] = families[view.Allocation]
		t.bindings[i].Fields[ir.FieldStart] = view.Offset
	}
}

// Aliases names the other arguments that share an object's memory, as in "'a' and 'b'". It is empty if none does.
func (t *Table) Aliases(object uint32) string {
	if t.isFound(object) {
		return ""
	}
	var names []string
	for i, o := range t.layout.f.Objects {
		if i != int(object) && Overlap(t.argumentView(int(object)), t.argumentView(i)) {
			names = append(names, "'"+o.Name+"'")
		}
	}
	return strings.Join(names, " and ")
}

// Count returns how many objects the launch has so far.
func (t *Table) Count() uint32 { return uint32(len(t.layout.f.Objects) + len(t.found)) }

// Binding returns that of an object. Those that Find has added lie beyond the length of the slice.
func (t *Table) Binding(object uint32) *engine.Binding { return &t.bindings[:object+1][object] }

func (t *Table) isFound(object uint32) bool { return int(object) >= len(t.layout.f.Objects) }

// foundObject stands for every object that Find has added.
var foundObject = &ir.Object{Space: ir.Global}

// Object returns an object by its index. One that Find has added is global, and has no name.
func (t *Table) Object(object uint32) *ir.Object {
	if t.isFound(object) {
		return foundObject
	}
	return t.layout.f.Objects[object]
}

// IsShadow reports whether an object holds a check's records about another.
func (t *Table) IsShadow(object uint32) bool {
	return t.Object(object).Shadow != nil || t.isFound(object) && t.Subject(object).View == nil
}

// Subject describes an object. A shadow of a found buffer looks like a buffer without a view.
func (t *Table) Subject(object uint32) check.Subject {
	subject := check.Subject{Object: t.Object(object)}
	switch {
	case t.isFound(object):
		subject.View = (*t.foundRoom.Load())[int(object)-len(t.layout.f.Objects)]
	case subject.Param != nil:
		subject.View = t.argumentView(int(object))
		subject.Set = t.inputs.Args[subject.Param.Index].Set
	}
	fields := &t.Binding(object).Fields
	subject.Address = fields[ir.FieldAddress]
	subject.Size = fields[ir.FieldSize]
	subject.Family = fields[ir.FieldFamily]
	return subject
}

// NoteWrites tells the buffers what the launch has initialised. Writes says, by parameter, whether the kernel may write
// its memory. Without the initialisation check, the launch counts as having written all that it might have.
//
// If the launch has a finding about a buffer's unwritten bytes, those that it has moved on are not reported again.
func (t *Table) NoteWrites(writes []bool, hasReportedBuffer bool) {
	if t.layout.hasLandings {
		t.noteLandings(hasReportedBuffer)
	}
	note := func(view *memory.View) {
		switch {
		case view == nil || view.Allocation == nil:
		case t.layout.options.Checks.Has(options.Uninit):
			view.Allocation.Settle()
		default:
			view.Allocation.MarkWritten(view.Range())
		}
	}
	for i, arg := range t.inputs.Args {
		if writes[i] {
			note(arg.Buffer)
		}
	}
	for _, view := range t.found {
		note(view)
	}
}

// Unbind ends the launch, and frees the memory that was its own.
func (t *Table) Unbind() {
	t.returnStamps() // this reads directories, which may be temporary
	for _, allocation := range t.temporary {
		allocation.Free()
	}
	t.temporary = nil
	t.inputs = Inputs{}
}
