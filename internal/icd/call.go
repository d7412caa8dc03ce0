package icd

// #include "icd.h"
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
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
		e.name = name
		e.since = introduction(name)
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

	errcode []cl.Code // where errcode_ret points, once that has been found to be writable

	command cl.Request // if the call enqueues a command
	event   cl.Address // where the host wants that command's event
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
	for i := range c.errcode {
		c.errcode[i] = cl.Code(raw.status)
	}
	*c = call{}
	calls.Put(c)
}

// Site implements cl.Call.
func (c *call) Site() finding.HostCall { return c.at }

// Run implements cl.Call.
func (c *call) Run() error {
	e := &c.entries[c.raw.entry]
	c.at = c.test.mark(c.findSite(e.name), uintptr(c.raw.test))
	c.SetCaller(cl.Caller{
		At: c.at, Thread: cl.Thread(c.raw.thread), InCallback: bool(c.raw.must_not_block),
		Stack: memory.Range{Start: uint64(c.raw.stack_pointer), End: uint64(c.raw.stack_end)},
	})
	if at := cl.Address(c.raw.errcode_ret); at != 0 {
		errcode := validPart[cl.Code](c, "errcode_ret", at, 1, true)
		clear(errcode) // a wild pointer faults here, where that is caught
		c.errcode = errcode
	}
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
	if c.python != nil {
		site, isNew := c.python.Call(origin, function)
		if isNew {
			C.clinic_adapt_to_host()
		}
		if site != nil {
			return site
		}
	}
	if known := c.stacks.Find(origin); known != nil {
		return known
	}
	C.clinic_adapt_to_host()
	return c.stacks.Add(origin, function, hoststack.Unwind(origin))
}

// give makes the handle of a new object the result of the call, unless there is an error.
func (c *call) give(o cl.Object, err error) error {
	if err == nil {
		c.raw.result = C.uintptr_t(c.handles.of(o))
	}
	return err
}
