package kerneltest

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

// An argument is a value, a local size or a buffer; only the kernel's parameter tells which.
type argument struct {
	element
	name  string
	store *store      // nil for a null pointer
	view  memory.View // without the allocation, which each run makes anew
	image []byte      // the description, if it is one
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
	for _, a := range l.arguments[l.inherited:] {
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
		case param.Kind == ir.ImageParam && a.image != nil:
			arg.Buffer = views[a]
			arg.Value = a.image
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
