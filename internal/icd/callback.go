package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

// A notification is a callback of the host's, as two adjacent arguments.
type notification struct{ function, userData uintptr }

func (n notification) validate() error {
	if n.function == 0 && n.userData != 0 {
		return cl.InvalidValue.Because("user_data is given, but the callback is NULL")
	}
	return nil
}

// about returns a function that calls the callback with a handle, or nil if there is no callback.
func (n notification) about(h handle) func() { return n.bind(h, true) }

// bind is like about, and also says whether OpenCL allows the callback to block.
func (n notification) bind(h handle, mayBlock bool) func() {
	if n.function == 0 {
		return nil
	}
	return func() {
		C.clinic_notify(C.uintptr_t(n.function), C.uintptr_t(h), C.uintptr_t(n.userData), C.bool(mayBlock))
	}
}

var errNoCallback = cl.InvalidValue.Because("the callback is NULL")

func setDestructor[T cl.Object](c *call, a *struct {
	object handle
	notification
}) error {
	o, err := resolve[T](c, a.object)
	if err != nil {
		return err
	}
	if a.function == 0 {
		return errNoCallback
	}
	_, isMemory := any(o).(*cl.Buffer)
	o.Head().OnDestroy(a.bind(a.object, !isMemory))
	return nil
}
