package objects

import (
	"bytes"
	"encoding/binary"
	"sync"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// IsAtProgramScope reports whether an object is in global or constant memory, and neither an argument nor a shadow.
func IsAtProgramScope(o *ir.Object) bool {
	return o.Param == nil && o.Shadow == nil && (o.Space == ir.Global || o.Space == ir.Constant)
}

// Variables holds the memory of one program's variables at program scope. Each gets it when it is first needed.
// The zero value is ready, and safe for concurrent use.
type Variables struct {
	mutex    sync.Mutex
	byObject map[*ir.Object]*Variable
}

// A Variable is the memory of an object at program scope.
type Variable struct {
	*memory.Allocation
	// KernelAddress is the made-up address at which kernels see it.
	KernelAddress uint64
}

// Get returns the memory of an object at program scope.
func (vs *Variables) Get(o *ir.Object) (*Variable, error) {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	return vs.get(o)
}

func (vs *Variables) get(o *ir.Object) (*Variable, error) {
	if v := vs.byObject[o]; v != nil {
		return v, nil
	}
	allocation, err := memory.Allocate(o.Size)
	if err != nil {
		return nil, err
	}
	v := &Variable{allocation, o.Space.MadeUpAddress(MaxCount + len(vs.byObject))}
	vs.set(o, v) // before the links are followed, as they may lead back here
	copy(v.Bytes(), o.Data)
	v.MarkWritten(memory.Range{End: o.Size})
	for _, link := range o.Links {
		target, err := vs.get(link.Target)
		if err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint64(v.Bytes()[link.At:], target.KernelAddress+link.Offset)
	}
	return v, nil
}

func (vs *Variables) set(o *ir.Object, v *Variable) {
	if vs.byObject == nil {
		vs.byObject = map[*ir.Object]*Variable{}
	}
	vs.byObject[o] = v
}

// Adopt gives a variable that has no memory yet some saved contents, and the address that it had then.
func (vs *Variables) Adopt(o *ir.Object, contents []byte, address uint64) {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	vs.set(o, &Variable{memory.Adopt(contents), address})
}

// View returns the memory of an object, or nil if it is no variable that has any.
func (vs *Variables) View(o *ir.Object) *memory.View {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	if v := vs.byObject[o]; v != nil {
		return &memory.View{Allocation: v.Allocation, Size: o.Size}
	}
	return nil
}

// HasChanged reports whether a variable has lost its initial contents. Those must hold no pointer.
func (vs *Variables) HasChanged(o *ir.Object) bool {
	view := vs.View(o)
	if view == nil {
		return false
	}
	rest, same := bytes.CutPrefix(view.Allocation.Bytes(), o.Data)
	return !same || len(bytes.TrimLeft(rest, "\x00")) > 0
}

// Free frees the memory of all variables.
func (vs *Variables) Free() {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	for _, v := range vs.byObject {
		v.Free()
	}
	clear(vs.byObject)
}
