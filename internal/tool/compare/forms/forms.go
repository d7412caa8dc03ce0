// Package forms compares two forms of one kernel, such as its OpenCL C and its translation into assembly. If their
// results differ, it finds the first store that is responsible.
//
// Pair matches the buffers of the two launches, Form.Run runs each one and records its stores, and Mismatch compares
// them. The forms agree if they leave the same bytes in the buffers and in per-launch memory, that is in global objects
// that last for one launch. A store beyond the end of one of those counts as if it had been made.
//
// Only if the results differ are the stores compared. That is done byte by byte, so it does not matter how a form
// splits or orders them. For example, one store of an int2 matches two stores of an int.
package forms

import (
	"bytes"
	"fmt"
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
	buffers   map[int]*region        // by the index of the parameter
	others    map[string]*region     // per-launch and local memory, by a key that is the same in both forms
	stores    []store
	truncated bool // there were more than maxStores stores
	// lastInterval is the greatest number of barriers that a work-item had passed when it stored something.
	lastInterval uint64
}

// A region is memory that both forms may have.
type region struct {
	name    string     // in messages
	object  *ir.Object // nil for a buffer until the form stores to it
	peer    *region    // the same memory in the other form; nil if that has none
	initial []byte     // of a buffer whose contents the launch gave; otherwise nil

	// final is the contents of a buffer or of per-launch memory. If those did not start fully initialised,
	// written says which bytes the form has stored to.
	final   []byte
	written []bool
	outside map[uint64]byte // the values of out-of-bounds stores, by offset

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
		return fmt.Errorf("%s has %d buffers and %s has %d, but the two must have the same inputs",
			a.Name, len(first), b.Name, len(second))
	}
	for i, x := range first {
		y := second[i]
		x.peer, y.peer = y, x
		if !bytes.Equal(x.final, y.final) {
			return fmt.Errorf("%s in %s and %s in %s differ in size or contents, but the two must have the same inputs",
				x.name, a.Name, y.name, b.Name)
		}
	}
	return nil
}

// findBuffers makes a region for each buffer and image, and returns them in the order of the parameters.
func (f *Form) findBuffers() (list []*region) {
	f.regions = map[*ir.Object]*region{}
	f.buffers = map[int]*region{}
	f.others = map[string]*region{}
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
		f.buffers[i] = r
		list = append(list, r)
	}
	return list
}

// Run runs a form that has been paired.
func (f *Form) Run() error { return trace.Run(f.Kernel, f.Launch, f.record) }

// record notes a store, and its effect on memory that the form's buffers do not show.
func (f *Form) record(s trace.Store) {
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
		case i >= uint64(len(r.final)) && !s.Padding && len(r.outside) < maxStores:
			r.outside[i] = byteOf(&s, i)
		case !s.OutOfBounds && r.written != nil:
			r.written[i] = true
			if s.Object.PerLaunch {
				r.final[i] = byteOf(&s, i)
			}
		}
	}
	f.lastInterval = max(f.lastInterval, s.Interval)
	f.truncated = len(f.stores) == maxStores
	if !f.truncated {
		f.stores = append(f.stores, store{s, r})
	}
}

// byteOf returns what a store leaves in the byte at an offset in its object.
func byteOf(s *trace.Store, offset uint64) byte { return byte(s.Left >> (8 * (offset - s.Offset))) }

// regionOf returns the region for an object, or nil if it is not compared. Memory that has a title, such as LDS, is
// known by that. Other local memory is known by its name and size.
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
		r.object = o
		r.outside = map[uint64]byte{}
	}
	return r
}

// Mismatch compares two forms that have run. It returns a finding at the first store that differs, or nil if their
// results agree. near may be nil. The finding's stack is in the form that is returned with it, and its related places
// are in the other.
func Mismatch(a, b *Form, near Near) (*finding.Finding, *Form) {
	a.pairOthers(b)
	b.pairOthers(a)
	result := firstDifference(a, near)
	if result == nil {
		return nil, nil
	}
	c := comparison{forms: [2]*Form{a, b}, result: result, near: near}
	c.sameGrid = a.Grid.Global == b.Grid.Global && a.Grid.Local == b.Grid.Local
	c.aligned = c.sameGrid && a.lastInterval == b.lastInterval
	return c.explain()
}

// pairOthers matches the per-launch and local memory of two forms. A form in assembly always has memory with a title,
// such as AMD's global data share, even if it never writes it. A form in OpenCL C never has such memory.
func (f *Form) pairOthers(other *Form) {
	for key, r := range f.others {
		if other.others[key] == nil && r.object.Title != "" && frontend.IsAssembly(other.Program.Code) {
			other.others[key] = &region{name: r.name, object: r.object}
		}
		r.peer = other.others[key]
		if r.peer != nil {
			r.peer.peer = r
		}
	}
}
