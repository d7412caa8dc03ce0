package kerneltest

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"clinic/internal/finding"
	"clinic/internal/ir"
	"clinic/internal/kernel"
	"clinic/internal/memory"
)

// An argument is a value, a local size or a buffer; only the kernel's parameter tells which.
type argument struct {
	element
	name  string
	store *store      // nil for a null pointer
	view  memory.View // without the allocation, which each run makes anew
}

// A store is the memory that a buffer shares with its sub-buffers.
type store struct {
	size    uint64
	initial []byte // nil if nobody writes it
	// guarded holds a written store between two guards. It stays in
	// place, so that stored pointers are the same on both engines.
	guarded    []byte
	allocation *memory.Allocation
}

var guard = bytes.Repeat([]byte{0xa5}, memory.Alignment)

// place gives the store its memory, and returns the address.
func (s *store) place() uint64 {
	padded := make([]byte, s.size+3*memory.Alignment)
	start := uintptr(unsafe.Pointer(&padded[0]))
	skip := -start % memory.Alignment
	s.guarded = padded[skip:][:s.size+2*memory.Alignment]
	return uint64(start + skip + memory.Alignment)
}

func (s *store) reset() (err error) {
	if s.initial == nil {
		s.allocation, err = memory.Allocate(s.size)
		return err
	}
	copy(s.guarded, slices.Concat(guard, s.initial, guard))
	s.allocation = memory.Adopt(s.guarded[len(guard):][:s.size:s.size])
	return nil
}

func (s *store) guardsIntact() bool {
	return s.guarded == nil || bytes.HasPrefix(s.guarded, guard) && bytes.HasSuffix(s.guarded, guard)
}

func (a *argument) bytes() []byte { return a.store.allocation.Bytes()[a.view.Offset:][:a.view.Size] }

// A hostCall is a call of that name from nowhere.
type hostCall string

func (c hostCall) Function() string { return string(c) }
func (hostCall) Stack() finding.Stack {
	return finding.Stack{{Function: "main", File: "host.c", Line: 1}}
}

// bind gives the arguments their first contents, and matches them with a kernel's parameters.
func (l *launch) bind(params []*ir.Param) (*kernel.Launch, error) {
	views := map[*argument]*memory.View{}
	for _, a := range l.arguments {
		if a.store != nil {
			if err := a.store.reset(); err != nil {
				return nil, err
			}
		}
	}
	for _, a := range l.arguments {
		if view := a.view; a.store != nil {
			view.Created = hostCall("clCreateBuffer")
			if view.Released == nil {
				view.Allocation = a.store.allocation
			}
			views[a] = &view
		}
	}
	bound := &kernel.Launch{Grid: l.grid, Find: func(address uint64) *memory.View {
		for _, a := range l.arguments {
			if a.store != nil && !a.view.SubBuffer && address-a.store.allocation.Address() < a.view.Size {
				return views[a]
			}
		}
		return nil
	}}
	for _, param := range params {
		a, arg := l.argument(param.Name), kernel.Arg{Set: hostCall("clSetKernelArg")}
		switch {
		case a == nil:
			return nil, fmt.Errorf("no argument for %s", param.Name)
		case param.Kind == ir.BufferParam:
			arg.Buffer = views[a]
		case param.Kind == ir.LocalParam:
			arg.LocalSize = a.view.Size
		case a.view.Size != param.Size:
			return nil, fmt.Errorf("%s needs %d bytes, not %d", param.Name, param.Size, a.view.Size)
		default:
			arg.Value = a.bytes()
		}
		bound.Args = append(bound.Args, arg)
	}
	return bound, nil
}
