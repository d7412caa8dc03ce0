package analysis

import (
	"iter"
	"slices"

	"clinic/internal/compiler/ir"
)

// One value can depend on another in three ways:
//
//	a = in[0];
//	b = a + 1;             // b depends on a through data: a is an operand
//	c = 0; if (a) c = 1;   // c depends on a through control: a decides which assignment counts
//	t[i] = a; d = t[j];    // d depends on a through memory: both accesses may be to one object
//
// Following these edges from some values gives a slice of the function (Weiser, "Program slicing", 1981).
// [Dependents] follows them forwards and a [Slicer] backwards. Memory is followed by whole objects, whatever the
// offsets and the order of the accesses are, so a slice may hold too much.

// Through is a set of the ways in which one value can depend on another.
type Through uint8

// Dependence through data is always followed, so Data only names the set that has nothing else.
const (
	Data    Through = 0
	Control Through = 1
	Memory  Through = 2
)

// Dependents is a forward slice: some values, which are called its sources, and all that depends on them.
//
// Through control, a branch in the slice controls the blocks up to where its paths join. The phis that merge those
// blocks' results and the Writes in them are in the slice. Through memory, a Write or Update in the slice puts its
// objects in the slice, and with them each Read and Update of those objects.
type Dependents struct {
	// StopAt, if set, tells the values that depend on nothing. Such a value is in the slice only if it is a source.
	StopAt func(*ir.Value) bool
	// CFG may be set to the function's, to save computing it again.
	CFG *ir.CFG

	f          *ir.Function
	through    Through
	values     []bool // by ID
	controlled []bool // by block ID
	objects    map[*ir.Object]bool
}

// DependentsOf returns the values of which isSource holds, and all that depends on them.
func DependentsOf(f *ir.Function, through Through, isSource func(*ir.Value) bool) *Dependents {
	d := NewDependents(f, through)
	d.Spread(isSource)
	return d
}

// NewDependents returns an empty slice, for [Dependents.Spread] to fill.
func NewDependents(f *ir.Function, through Through) *Dependents {
	return &Dependents{
		f:          f,
		through:    through,
		values:     make([]bool, f.ValueCount()),
		controlled: make([]bool, f.BlockCount()),
		objects:    map[*ir.Object]bool{},
	}
}

// AddObject makes the contents of an object a source for the next Spread.
func (d *Dependents) AddObject(o *ir.Object) { d.objects[o] = true }

// Spread adds the values of which isSource holds, and all that depends on the slice. It asks about a value again
// whenever the slice has grown, so isSource may consult the slice to add a rule of its own.
func (d *Dependents) Spread(isSource func(*ir.Value) bool) {
	for changed := true; changed; {
		changed = false
		for v := range d.f.Values {
			if !d.values[v.ID] && (isSource(v) || d.reaches(v)) {
				d.Add(v)
				changed = true
			}
		}
	}
}

// Has reports whether v is in the slice. A value that was made after the slice is not.
func (d *Dependents) Has(v *ir.Value) bool { return v.ID < len(d.values) && d.values[v.ID] }

// HasAny reports whether any of the values is in the slice.
func (d *Dependents) HasAny(values ...*ir.Value) bool { return slices.ContainsFunc(values, d.Has) }

// HasObject reports whether the contents of an object depend on the sources.
func (d *Dependents) HasObject(o *ir.Object) bool { return d.objects[o] }

// Controls reports whether the sources may decide whether, or how often, a block runs.
func (d *Dependents) Controls(b *ir.Block) bool { return d.controlled[b.ID] }

// Chooses reports whether the sources may decide which of its arguments a phi takes.
func (d *Dependents) Chooses(phi *ir.Value) bool {
	return slices.ContainsFunc(phi.Block.Preds, d.Controls)
}

// reaches reports whether v depends directly on something in the slice.
func (d *Dependents) reaches(v *ir.Value) bool {
	switch {
	case d.StopAt != nil && d.StopAt(v):
		return false
	case d.HasAny(v.Args...):
		return true
	case v.Op == ir.Phi:
		return d.Chooses(v)
	case v.Op == ir.Write:
		return d.Controls(v.Block)
	case readsMemory(v) && len(d.objects) > 0:
		targets, _ := d.f.Targets(v.Args[0])
		return slices.ContainsFunc(targets, d.HasObject)
	}
	return false
}

// Add makes a value a source for the next Spread.
func (d *Dependents) Add(v *ir.Value) {
	d.values[v.ID] = true
	switch {
	case v.Op == ir.Branch && d.through&Control != 0:
		if d.Controls(v.Block) {
			return // an outer branch controls all that this one does
		}
		if d.CFG == nil {
			d.CFG = ir.NewCFG(d.f)
		}
		for _, b := range d.CFG.Controlled(v.Block) {
			d.controlled[b.ID] = true
		}
	case (v.Op == ir.Write || v.Op == ir.Update) && d.through&Memory != 0:
		targets, _ := d.f.Targets(v.Args[0])
		for _, o := range targets {
			d.AddObject(o)
		}
	}
}

func readsMemory(v *ir.Value) bool { return v.Op == ir.Read || v.Op == ir.Update }

// A Slicer finds backward slices of one function: some values, which are called roots, and all that they depend on.
//
// Through control, a phi depends on the ends of the blocks before it. Any other value depends on the branches that
// decide whether it runs, unless it is arithmetic or a Read, whose results are the same wherever they stand.
// Through memory, a Read or Update depends on each Write, Update and Clear of the objects that it may read.
type Slicer struct {
	// StopAt, if set, tells the values that depend on nothing. They are in a slice, but are not followed.
	StopAt func(*ir.Value) bool
	// Aliased says that buffers may overlap, so that a read of one depends on the writes to all.
	Aliased bool

	f        *ir.Function
	deciders [][]*ir.Block              // nil unless control is followed
	writes   map[*ir.Object][]*ir.Value // nil unless memory is followed
}

// NewSlicer prepares to slice f, which must not change meanwhile.
func NewSlicer(f *ir.Function, through Through) *Slicer {
	s := &Slicer{f: f}
	if through&Control != 0 {
		s.deciders = ir.NewCFG(f).ControlDependences()
	}
	if through&Memory == 0 {
		return s
	}
	s.writes = map[*ir.Object][]*ir.Value{}
	for v := range f.Values {
		if v.Op == ir.Write || v.Op == ir.Update || v.Op == ir.Clear {
			for _, o := range Reached(f, v) {
				s.writes[o] = append(s.writes[o], v)
			}
		}
	}
	return s
}

// Slice visits the roots and all that they depend on, once each and the nearest first. It leaves out constants.
func (s *Slicer) Slice(roots ...*ir.Value) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		seen := make([]bool, s.f.ValueCount())
		read := map[*ir.Object]bool{}
		for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
			v := work[0]
			if v.Op == ir.Const || seen[v.ID] {
				continue
			}
			seen[v.ID] = true
			if !yield(v) {
				return
			}
			if s.StopAt != nil && s.StopAt(v) {
				continue
			}
			work = append(work, v.Args...)
			for _, b := range s.decidersOf(v) {
				work = append(work, b.Terminator())
			}
			for _, o := range s.ObjectsRead(v) {
				if !read[o] {
					read[o] = true
					work = append(work, s.writes[o]...)
				}
			}
		}
	}
}

// decidersOf returns the blocks on whose terminators v depends through control.
func (s *Slicer) decidersOf(v *ir.Value) []*ir.Block {
	switch {
	case s.deciders == nil || v.Op.IsArithmetic() || v.Op == ir.Read:
		return nil
	case v.Op == ir.Phi:
		return v.Block.Preds
	}
	return s.deciders[v.Block.ID]
}

// ObjectsRead returns the objects on whose contents v depends directly. There are none unless memory is followed.
func (s *Slicer) ObjectsRead(v *ir.Value) []*ir.Object {
	if s.writes == nil || !readsMemory(v) {
		return nil
	}
	reached := Reached(s.f, v)
	if !s.Aliased {
		return reached
	}
	return slices.DeleteFunc(slices.Clone(s.f.Objects), func(o *ir.Object) bool {
		return !slices.ContainsFunc(reached, o.MayAlias)
	})
}

// IsWritten reports whether the function may write to an object. The slicer must follow memory.
func (s *Slicer) IsWritten(o *ir.Object) bool { return len(s.writes[o]) > 0 }

// ComputedFrom reports whether v is source, or is computed from it by at most depth operations.
// A debugger's marks do not count as operations.
func ComputedFrom(v, source *ir.Value, depth int) bool {
	if v == source {
		return true
	}
	return depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		return ComputedFrom(arg.Unmarked(), source, depth-1)
	})
}
