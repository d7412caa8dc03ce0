// Package objects gives the objects of a kernel their memory for a launch.
//
// Checked code refers to all memory by the index of an object (see package ir): buffers, arguments passed by value,
// variables, and the shadows in which checks keep their records. An engine looks each one up in a slice of
// engine.Binding. That slice is filled in two steps:
//
//  1. A [Layout] is made once for a compiled kernel. It binds what is the same in every launch, such as the
//     [Variables] at program scope.
//  2. A [Table] copies the layout for one launch, and adds the arguments and the shadows. It grows while the kernel
//     runs, if the kernel follows a pointer into a buffer that is no argument.
package objects

import (
	"slices"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// MaxCount bounds the objects of a kernel, so that their indices stay below ir.ObjectBits with room to spare.
const MaxCount = 1 << 15

// Options say what a kernel was compiled for.
type Options struct {
	check.Options
	// OnDevice leaves buffers without memory, as a vendor's device has their bytes. Asking for those would fetch them.
	OnDevice bool
	// FreshStamps keeps a launch from reusing the race check's memory of earlier ones. A debugger needs that, as it
	// saves and restores the launch's memory.
	FreshStamps bool
}

// A Layout has the bindings of a kernel's objects, as far as they are the same in every launch.
type Layout struct {
	f       *ir.Function
	options Options
	fixed   []engine.Binding
	owners  []int // for each shadow, the index of the object that it describes
	finds   bool
	// hasLandings says that the kernel may leave unwritten bits in a buffer.
	hasLandings bool
}

// NewLayout takes a kernel in object form, and the variables of its program.
func NewLayout(f *ir.Function, variables *Variables, options Options) (*Layout, error) {
	l := &Layout{
		f:       f,
		options: options,
		fixed:   make([]engine.Binding, len(f.Objects)),
		owners:  make([]int, len(f.Objects)),
		finds:   f.Has(ir.Find),
	}
	for i := 1; i < len(f.Objects); i++ { // object 0 stands for no object
		o, binding := f.Objects[i], &l.fixed[i]
		binding.Fields[ir.FieldAddress] = o.Space.MadeUpAddress(i - 1)
		binding.Fields[ir.FieldSize] = o.Size
		switch {
		case o.Shadow != nil:
			l.owners[i] = slices.Index(f.Objects, o.Shadow.Of)
			l.fixed[l.owners[i]].Fields[o.Shadow.Field] = uint64(i)
			l.hasLandings = l.hasLandings || o.Shadow.Field == uninit.HasLanded
		case o.PerLaunch:
			binding.Fields[ir.FieldUnwritten] = 1
		case IsAtProgramScope(o):
			v, err := variables.Get(o)
			if err != nil {
				return nil, err
			}
			binding.Memory = Start(v.Bytes())
			binding.Fields[ir.FieldAddress] = v.KernelAddress
		}
	}
	return l, nil
}

// FollowsPointers reports whether the kernel may reach buffers that are no arguments.
func (l *Layout) FollowsPointers() bool { return l.finds }

// VariableBytes returns the memory of an object that is a variable at program scope, and nil for any other.
func (l *Layout) VariableBytes(object uint32) []byte {
	if int(object) >= len(l.fixed) {
		return nil
	}
	return l.fixed[object].Bytes()
}

// Start returns the engine.Binding.Memory for some bytes.
func Start(bytes []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(bytes)) }
