package kernel

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/suite"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A Variant is what the code of a kernel has to allow for in a launch.
type Variant struct {
	Shared  bool // arguments may point anywhere into shared virtual memory
	Aliased bool // some buffers overlap
	Ragged  bool // the last groups stick out of the range
}

// Variant returns the variant that the launch needs.
func (l *Launch) Variant() (v Variant) {
	for i, arg := range l.Args {
		v.Shared = v.Shared || arg.Buffer != nil && arg.Buffer.Shared
		v.Aliased = v.Aliased || slices.ContainsFunc(l.Args[:i], func(other Arg) bool { return overlap(arg.Buffer, other.Buffer) })
	}
	for d, size := range l.Grid.Local {
		v.Ragged = v.Ragged || l.Grid.Global[d]%size != 0
	}
	return v
}

// Opaque returns a copy of the kernel in object form, with no check, and with its built-in functions still opaque.
func (k *Kernel) Opaque(v Variant) *ir.Function {
	f, _ := suite.Insert(k.source().f, check.Options{})
	if !v.Shared {
		assumeAligned(f)
	}
	if !v.Ragged {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.URem && v.DividesRange() {
				return b.Const(ir.I64, 0)
			}
			return v
		})
	}
	return f
}

// A Sandbox binds a launch for code that must leave no trace: whatever that code may write is a copy.
type Sandbox struct {
	engine.Launch
	table *table
	// writesFound says that the code may write memory that it finds by address.
	writesFound bool
	copies      map[*memory.Allocation][]byte
}

// Sandbox binds a launch for f, which was made from Opaque. The caller must close it.
func (k *Kernel) Sandbox(f *ir.Function, launch *Launch) (*Sandbox, error) {
	b := &build{settings: &k.program.settings, f: f, inserted: &check.Inserted{}, finds: f.Has(ir.Find)}
	if err := k.program.bindFixed(b); err != nil {
		return nil, err
	}
	s := &Sandbox{table: &table{}, copies: map[*memory.Allocation][]byte{}}
	s.table.bind(b, launch)
	s.table.bindShadows(nil)
	s.Launch = engine.Launch{Grid: launch.Grid, Objects: s.table.bindings}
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
			s.Objects[i].Memory = start(slices.Clone(s.Objects[i].Bytes()))
		}
	}
	for i := range f.Objects {
		s.redirect(uint32(i))
	}
	return s, nil
}

// view returns the memory of a buffer that has some, or nil.
func (s *Sandbox) view(object uint32) *memory.View {
	if view := s.table.subject(object).View; view != nil && view.Allocation != nil {
		return view
	}
	return nil
}

func (s *Sandbox) copy(a *memory.Allocation) {
	if s.copies[a] == nil {
		s.copies[a] = s.table.allocate(uint64(len(a.Bytes())))
		copy(s.copies[a], a.Bytes())
	}
}

func (s *Sandbox) redirect(object uint32) {
	if view := s.view(object); view != nil && s.copies[view.Allocation] != nil {
		s.table.binding(object).Memory = start(s.copies[view.Allocation][view.Offset:])
	}
}

// Find answers an ir.Find.
func (s *Sandbox) Find(address uint64) uint32 {
	object := s.table.find(address)
	if view := s.view(object); view != nil && s.writesFound {
		s.copy(view.Allocation)
	}
	s.redirect(object)
	return object
}

// Placement says where an object lies: at an offset in a block of memory, which others may share.
type Placement struct {
	Block, BlockSize uint64 // the block's address here, and its size
	Offset, Size     uint64
}

// Place returns where a bound object lies.
func (s *Sandbox) Place(object uint32) Placement {
	fields := &s.table.binding(object).Fields
	if view := s.view(object); view != nil {
		return Placement{view.Allocation.Address(), uint64(len(view.Allocation.Bytes())), view.Offset, view.Size}
	}
	return Placement{Block: fields[ir.FieldAddress], BlockSize: fields[ir.FieldSize], Size: fields[ir.FieldSize]}
}

// Close frees the copies.
func (s *Sandbox) Close() { s.table.freeTemporary() }
