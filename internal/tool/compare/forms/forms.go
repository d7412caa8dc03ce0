// Package forms compares two forms of one kernel, and finds the store at which they part.
//
// The forms agree if they leave the same bytes in the buffers and in the global objects that last for one launch,
// however they go about it. A store beyond one of those counts as if it had been made. Only when they do not agree
// are their stores compared, byte by byte, so that it does not matter how a form splits or orders them.
package forms

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/tool/compare/trace"
)

// maxStores bounds the stores that are remembered of a form.
const maxStores = 1 << 22

// A Form is one of the two launches.
type Form struct {
	Name string // as the user knows it
	*job.Job

	regions   map[*ir.Object]*region // nil for memory that is not compared
	buffers   map[int]*region        // by parameter
	others    map[string]*region     // per-launch and local memory, by what both forms call them
	stores    []store
	forgot    bool   // some stores
	intervals uint64 // the last in which it stored anything
}

// A region is memory that both forms may have.
type region struct {
	name    string // in messages
	object  *ir.Object
	twin    *region // in the other form; nil if that has none
	initial []byte  // of a buffer whose contents the launch gave; otherwise nil
	// final and written are of a buffer or a per-launch object.
	final   []byte
	written []bool
	strays  map[uint64]byte // what was meant for bytes outside it

	channelSize uint64 // of an image of floating-point numbers; otherwise 0
}

type store struct {
	trace.Store
	region *region
}

// Pair matches the buffers of two forms, in order. It fails unless they start with the same contents.
func Pair(a, b *Form) error {
	first, second := a.findBuffers(), b.findBuffers()
	if len(first) != len(second) {
		return fmt.Errorf("%s has %d buffers and %s has %d, but the two must have the same inputs", a.Name, len(first), b.Name, len(second))
	}
	for i, x := range first {
		y := second[i]
		if x.twin, y.twin = y, x; !bytes.Equal(x.final, y.final) {
			return fmt.Errorf("%s in %s and %s in %s differ in size or contents, but the two must have the same inputs", x.name, a.Name, y.name, b.Name)
		}
	}
	return nil
}

func (f *Form) findBuffers() (list []*region) {
	f.regions, f.buffers, f.others = map[*ir.Object]*region{}, map[int]*region{}, map[string]*region{}
	for i, param := range f.Kernel.Params {
		view := f.Args[i].Buffer
		if view == nil || view.Allocation == nil {
			continue
		}
		r := &region{name: "'" + param.Name + "'", final: view.Allocation.Bytes()[view.Offset:][:view.Size]}
		r.channelSize = channelSize(param, f.Args[i].Value, view.Size)
		if view.Allocation.IsWritten(view.Range()) {
			r.initial = slices.Clone(r.final)
		} else {
			r.written = make([]bool, view.Size)
		}
		f.buffers[i], list = r, append(list, r)
	}
	return list
}

// Run runs a form that has been paired.
func (f *Form) Run() error { return trace.Run(f.Kernel, f.Launch, f.hear) }

func (f *Form) hear(s trace.Store) {
	r, known := f.regions[s.Object]
	if !known {
		r = f.regionOf(s.Object)
		f.regions[s.Object] = r
	}
	if r == nil {
		return
	}
	for i := s.Offset; i != s.Offset+s.Size; i++ {
		switch {
		case s.Object.Space == ir.Local:
		case i >= uint64(len(r.final)) && !s.Padding && len(r.strays) < maxStores:
			r.strays[i] = byteOf(&s, i)
		case !s.Stray && r.written != nil:
			r.written[i] = true
			if s.Object.PerLaunch {
				r.final[i] = byteOf(&s, i)
			}
		}
	}
	f.intervals = max(f.intervals, s.Interval)
	if f.forgot = len(f.stores) == maxStores; !f.forgot {
		f.stores = append(f.stores, store{s, r})
	}
}

func byteOf(s *trace.Store, offset uint64) byte { return byte(s.Left >> (8 * (offset - s.Offset))) }

func (f *Form) regionOf(o *ir.Object) (r *region) {
	switch {
	case o.IsBuffer():
		r = f.buffers[o.Param.Index]
	case o.PerLaunch:
		r = &region{name: o.Title, final: make([]byte, o.Size), written: make([]bool, o.Size)}
		f.others[r.name] = r
	case o.Space == ir.Local && o.Title != "":
		r = &region{name: o.Title}
		f.others[r.name] = r
	case o.Space == ir.Local:
		size := o.Size
		if o.Param != nil {
			size = f.Args[o.Param.Index].LocalSize
		}
		r = &region{name: "'" + o.Name + "'"}
		f.others[fmt.Sprint(r.name, size)] = r
	}
	if r != nil {
		r.object, r.strays = o, map[uint64]byte{}
	}
	return r
}

// Mismatch returns where two forms that have run part, or nil if they agree. near may be nil.
// The finding's stack is in the form that is returned with it, and its related places are in the other.
func Mismatch(a, b *Form, near Near) (*finding.Finding, *Form) {
	a.pairShares(b)
	b.pairShares(a)
	result := firstDifference(a, near)
	if result == nil {
		return nil, nil
	}
	c := comparison{forms: [2]*Form{a, b}, result: result, near: near}
	c.sameGrid = a.Grid.Global == b.Grid.Global && a.Grid.Local == b.Grid.Local
	c.aligned = c.sameGrid && a.intervals == b.intervals
	return c.explain()
}

// pairShares matches per-launch and local memory. A form in assembly has the memory that has a title
// even if it never writes it; one in OpenCL C has no such memory.
func (f *Form) pairShares(other *Form) {
	for key, r := range f.others {
		if other.others[key] == nil && r.object.Title != "" && frontend.IsAssembly(other.Program.Code) {
			other.others[key] = &region{name: r.name, object: r.object}
		}
		r.twin = other.others[key]
		if r.twin != nil {
			r.twin.twin = r
		}
	}
}

// A difference is the bytes of a region that the forms leave unequal.
type difference struct {
	*region
	first, count uint64
}

// firstDifference looks at the buffers in order, and then at per-launch memory.
func firstDifference(f *Form, near Near) *difference {
	var results []*region
	for i := range f.Args {
		results = append(results, f.buffers[i])
	}
	for _, r := range f.others {
		results = append(results, r)
	}
	for _, r := range results {
		if r == nil || r.twin == nil {
			continue
		}
		d := difference{region: r}
		for offset := range r.offsets {
			if !r.differs(offset, near) {
				continue
			}
			if d.count++; d.count == 1 {
				d.first = offset
			}
		}
		if d.count > 0 {
			return &d
		}
	}
	return nil
}

// offsets visits the bytes that either form has, and then those beyond them that either tried to write.
func (r *region) offsets(yield func(uint64) bool) {
	size := uint64(max(len(r.final), len(r.twin.final)))
	for offset := range size {
		if !yield(offset) {
			return
		}
	}
	strays := slices.AppendSeq(slices.Collect(maps.Keys(r.strays)), maps.Keys(r.twin.strays))
	slices.Sort(strays)
	for _, offset := range slices.Compact(strays) {
		if offset >= size && !yield(offset) {
			return
		}
	}
}

// unwritten is the state of a byte that nobody has written. The other states are its values.
const unwritten = -1

func (r *region) state(offset uint64) int {
	if offset >= uint64(len(r.final)) {
		if value, meant := r.strays[offset]; meant {
			return int(value)
		}
		return unwritten
	}
	if r.written != nil && !r.written[offset] && r.final[offset] == 0 {
		return unwritten
	}
	return int(r.final[offset])
}

// differs reports whether the forms leave a byte unequal, in a way that matters. The region is of the first form.
func (r *region) differs(offset uint64, near Near) bool {
	return r.state(offset) != r.twin.state(offset) && !r.isPadding(offset) && !r.twin.isPadding(offset) &&
		!near.endsNear(r, offset)
}

func (r *region) isPadding(offset uint64) bool {
	return r.object != nil && r.object.Type.IsPadding(offset)
}
