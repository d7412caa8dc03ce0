package icd

// #include "icd.h"
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"clinic/internal/core/finding"
	"clinic/internal/opencl/cl"
	"clinic/internal/report/hoststack"
)

// An entry is the Go side of an entry point.
type entry struct {
	name      string
	arguments int // -1 if it takes any number
	run       func(*call) error
	since     string // the version of OpenCL that brought it, if a device may be older

	// quietAboutNull says that a call without its first object fails with no finding. An ICD loader refuses such a
	// call before any driver sees it, and the verdict on a program must not depend on the loader that it runs with.
	quietAboutNull bool
}

// takes makes an entry of a function whose struct has a field for each argument.
func takes[Arguments any](run func(*call, *Arguments) error) entry {
	var arguments Arguments
	return entry{
		arguments: int(unsafe.Sizeof(arguments) / unsafe.Sizeof(uint64(0))),
		run:       func(c *call) error { return run(c, (*Arguments)(unsafe.Pointer(&c.raw.arguments))) },
	}
}

// numberEntries puts the entries in the order of entries.h, and checks that the two sides agree.
func numberEntries() (numbered []entry, err error) {
	byName := entries()
	for declared := C.clinic_entry(0); declared != nil; declared = C.clinic_entry(C.int(len(numbered))) {
		name := C.GoString(declared.name)
		e, found := byName[name]
		if !found || e.arguments >= 0 && e.arguments != int(declared.argument_count) {
			return nil, fmt.Errorf("%s has no implementation with %d arguments", name, declared.argument_count)
		}
		e.name, e.since = name, introduction(name)
		e.quietAboutNull = bool(declared.takes_object) || name == "clWaitForEvents"
		numbered = append(numbered, e)
	}
	return numbered, nil
}

// A call is a call in progress. It implements cl.Call.
type call struct {
	*driver
	raw *C.struct_clinic_call
	at  finding.HostCall

	errcodeValid bool // errcode_ret is NULL or valid

	command cl.Request // if it enqueues one
	event   cl.Address // where the host wants its event
}

var calls = sync.Pool{New: func() any { return new(call) }}

//export clinicCall
func clinicCall(raw *C.struct_clinic_call) {
	d := process()
	if d == nil {
		raw.status = C.CL_PLATFORM_NOT_FOUND_KHR
		return
	}
	c := calls.Get().(*call)
	*c = call{driver: d, raw: raw}
	raw.status = C.cl_int(d.Do(c))
	if c.errcodeValid {
		store(cl.Address(raw.errcode_ret), raw.status)
	}
	*c = call{}
	calls.Put(c)
}

// Site implements cl.Call.
func (c *call) Site() finding.HostCall { return c.at }

// Run implements cl.Call.
func (c *call) Run() error {
	e := &c.entries[c.raw.entry]
	c.at = c.findSite(e.name)
	store(cl.Address(c.raw.errcode_ret), cl.Success) // a wild pointer faults here, where that is caught
	c.errcodeValid = true
	if e.since > c.Device.OpenCL {
		c.Tolerate(c.at, "OpenCL "+e.since)
	}
	err := e.run(c)
	if err != nil && e.quietAboutNull && c.raw.arguments[0] == 0 {
		if refusal, ok := errors.AsType[*cl.Error](err); ok {
			return refusal.Code.Answer(refusal.Rule)
		}
	}
	return err
}

// findSite returns the place in the host that has made the call.
func (c *call) findSite(function string) *hoststack.Call {
	origin := hoststack.Origin{
		Function:     int(c.raw.entry),
		PC:           uintptr(c.raw.pc),
		StackPointer: uintptr(c.raw.stack_pointer),
		FramePointer: uintptr(c.raw.frame_pointer),
		StackEnd:     uintptr(c.raw.stack_end),
	}
	if known := c.stacks.Find(origin); known != nil {
		return known
	}
	C.clinic_adapt_to_host()
	return c.stacks.Add(origin, function, hoststack.Unwind(origin))
}

// give makes a new object the result of the call, unless there is an error.
func (c *call) give(o cl.Object, err error) error {
	if err == nil {
		c.raw.result = C.uintptr_t(c.handles.of(o))
	}
	return err
}

// store writes a result through a pointer of the host's, unless that is NULL.
func store[T any](to cl.Address, value T) {
	if to != 0 {
		cl.Array[T](to, 1)[0] = value
	}
}

// optional returns an array of the host's, or nil for NULL.
func optional[T any](at cl.Address, length uint64) []T {
	if at == 0 {
		return nil
	}
	return cl.Array[T](at, length)
}

// text copies a C string. NULL is empty. Unlike C.GoString it reads in Go, where a fault can be caught.
func text(at cl.Address) string {
	length := uint64(0)
	for at != 0 && (at + cl.Address(length)).Bytes(1)[0] != 0 {
		length++
	}
	return string(at.Bytes(length))
}

// list returns an array that the host passed with its length. Either both are given, or neither.
func list[T any](invalid cl.Code, name string, length uint64, at cl.Address) ([]T, error) {
	switch {
	case at == 0 && length != 0:
		return nil, invalid.Because("%s is NULL, but its length is given as %d", name, length)
	case at != 0 && length == 0:
		return nil, invalid.Because("%s is not NULL, but its length is given as 0", name).Hinting("pass NULL for an empty list")
	}
	return cl.Array[T](at, length), nil
}

// properties copies a list of keys and values, with its terminator, and has each pair checked.
func properties(at cl.Address, repeated cl.Code, check func(key, value uint64) error) (list []uint64, err error) {
	for ; at != 0; at += 2 * 8 {
		key := cl.Array[uint64](at, 1)[0]
		if key == 0 {
			return append(list, 0), nil
		}
		for i := 0; i < len(list); i += 2 {
			if list[i] == key {
				return nil, repeated.Because("the property %#x is given twice", key)
			}
		}
		value := cl.Array[uint64](at, 2)[1]
		if err := check(key, value); err != nil {
			return nil, err
		}
		list = append(list, key, value)
	}
	return nil, nil
}

func unknownProperty(invalid cl.Code, key uint64) error {
	return invalid.Because("the property %#x is not one that this platform knows", key).
		Hinting("the list has pairs of a name and a value, and ends with 0")
}

// A notification is a callback of the host's, as two adjacent arguments.
type notification struct{ function, userData uintptr }

func (n notification) validate() error {
	if n.function == 0 && n.userData != 0 {
		return cl.InvalidValue.Because("user_data is given, but the callback is NULL")
	}
	return nil
}

// about returns the call of the callback with a handle, or nil if there is no callback.
func (n notification) about(h handle) func() {
	if n.function == 0 {
		return nil
	}
	return func() { C.clinic_notify(C.uintptr_t(n.function), C.uintptr_t(h), C.uintptr_t(n.userData)) }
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
	o.Head().OnDestroy(a.about(a.object))
	return nil
}
