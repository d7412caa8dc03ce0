// Package sandbox lets the GPU model run a kernel without leaving a trace: whatever the kernel may write is a copy.
package sandbox

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/suite"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/pipeline"
)

// Traits say what the code of a kernel has to allow for in a launch.
type Traits struct {
	Shared  bool // arguments may point anywhere into shared virtual memory
	Aliased bool // some buffers overlap
	Ragged  bool // the last groups stick out of the range
}

// TraitsOf returns those of a launch.
func TraitsOf(launch *kernel.Launch) (t Traits) {
	for i, arg := range launch.Args {
		overlaps := func(other kernel.Arg) bool { return objects.Overlap(arg.Buffer, other.Buffer) }
		t.Shared = t.Shared || arg.Buffer != nil && arg.Buffer.Shared
		t.Aliased = t.Aliased || slices.ContainsFunc(launch.Args[:i], overlaps)
	}
	for d, size := range launch.Grid.Local {
		t.Ragged = t.Ragged || launch.Grid.Global[d]%size != 0
	}
	return t
}

// Function returns a copy of a kernel for launches with some traits. It is in object form and has no checks, and its
// built-in functions are still calls.
func Function(k *kernel.Kernel, t Traits) *ir.Function {
	f, _ := suite.Insert(k.Function(), check.Options{})
	if !t.Shared {
		pipeline.AssumeAligned(f)
	}
	if !t.Ragged {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.URem && v.DividesRange() {
				return b.Const(ir.I64, 0)
			}
			return v
		})
	}
	return f
}

// A Sandbox is a bound launch whose writable objects are copies.
type Sandbox struct {
	// Launch has no Stop.
	engine.Launch

	bound *kernel.Bound
	// writesFound says that the code may write memory that it finds by address.
	writesFound bool
	copies      map[*memory.Allocation][]byte
}

// New binds a launch for f, which was made from the result of Function. The caller must close the sandbox.
func New(k *kernel.Kernel, f *ir.Function, launch *kernel.Launch) (*Sandbox, error) {
	build, err := k.Unchecked(f)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{bound: build.Bind(launch), copies: map[*memory.Allocation][]byte{}}
	s.Launch = engine.Launch{Grid: launch.Grid, Objects: s.bound.Objects}
	for v := range f.Values {
		if v.Op == ir.Write || v.Op == ir.Update {
			_, open := f.Targets(v.Args[0])
			s.writesFound = s.writesFound || open
		}
	}
	written := f.Accessed(ir.Write, ir.Update)
	for i, o := range f.Objects {
		if view := s.view(uint32(i)); written[o] && view != nil {
			s.copy(view.Allocation)
		} else if written[o] {
			s.Objects[i].Memory = objects.Start(slices.Clone(s.Objects[i].Bytes()))
		}
	}
	for i := range f.Objects {
		s.redirect(uint32(i))
	}
	return s, nil
}

// view returns the memory of a buffer that has some, or nil.
func (s *Sandbox) view(object uint32) *memory.View {
	if view := s.bound.Table.Subject(object).View; view != nil && view.Allocation != nil {
		return view
	}
	return nil
}

// copy copies a whole allocation, so that buffers which share it still overlap.
func (s *Sandbox) copy(a *memory.Allocation) {
	if s.copies[a] == nil {
		s.copies[a] = s.bound.Table.Allocate(uint64(len(a.Bytes())))
		copy(s.copies[a], a.Bytes())
	}
}

// redirect binds a buffer to the copy of its allocation, if there is one.
func (s *Sandbox) redirect(object uint32) {
	if view := s.view(object); view != nil && s.copies[view.Allocation] != nil {
		s.bound.Table.Binding(object).Memory = objects.Start(s.copies[view.Allocation][view.Offset:])
	}
}

// Find answers an ir.Find.
func (s *Sandbox) Find(address uint64) uint32 {
	object := s.bound.Table.Find(address)
	if view := s.view(object); view != nil && s.writesFound {
		s.copy(view.Allocation)
	}
	s.redirect(object)
	return object
}

// A Placement says where an object lies: at an offset in a block of memory, which others may share.
type Placement struct {
	Block, BlockSize uint64 // the block's address here, and its size
	Offset, Size     uint64
}

// Place returns where a bound object lies.
func (s *Sandbox) Place(object uint32) Placement {
	if view := s.view(object); view != nil {
		return Placement{view.Allocation.Address(), uint64(len(view.Allocation.Bytes())), view.Offset, view.Size}
	}
	fields := &s.bound.Table.Binding(object).Fields
	return Placement{Block: fields[ir.FieldAddress], BlockSize: fields[ir.FieldSize], Size: fields[ir.FieldSize]}
}

// Close frees the copies.
func (s *Sandbox) Close() { s.bound.Abandon() }
