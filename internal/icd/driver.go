// Package icd is the boundary between C and package cl: the dispatch table that the ICD loader
// calls through, handles, and the conversion of arguments and of answers to queries.
//
// A call of the host's first reaches a C function, which dispatch.c generates from the list in entries.h. That widens
// each argument to 64 bits, and passes them all to clinicCall. There the table in entries.go gives the Go function,
// which runs inside cl.Platform.Do and takes the arguments as a struct with one field for each, in their order.
// For example, clCreateKernel(program, name, errcode_ret) becomes
//
//	func createKernel(c *call, a *struct {
//		program handle
//		name    cl.Address
//	}) error
//
// Arguments that many functions have side by side, such as a wait list, are a struct that those embed.
package icd

/*
#cgo CFLAGS: -Wall -Werror=incompatible-pointer-types -Wno-deprecated-declarations -fasynchronous-unwind-tables
#cgo LDFLAGS: -lm
#include "icd.h"
*/
import "C"

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"clinic/internal/core/fault"
	"clinic/internal/opencl/cl"
	"clinic/internal/opencl/hostmemory"
	"clinic/internal/report"
	"clinic/internal/report/hoststack"
	"clinic/internal/tool/session"
)

// A driver is the state of clinic in one process.
type driver struct {
	*cl.Platform
	session *session.Session
	entries []entry // by number

	// The platform's lock guards these.
	handles    *handles
	deviceInfo map[uint64]any // made by the first query
	stacks     hoststack.Cache
	python     *hoststack.PythonCache // nil unless the host runs on CPython
	test       currentTest

	awaitInterrupts sync.Once
}

// process returns the driver, or nil if it cannot start.
var process = sync.OnceValue(func() *driver {
	var d *driver
	if err := fault.Catch(func() (err error) { d, err = start(); return err }); err != nil {
		fmt.Fprintln(os.Stderr, "clinic: error:", err)
		report.RecordFailedStart(err) // a program may go on without OpenCL; the run must not pass
	}
	return d
})

func start() (*driver, error) {
	s, err := session.Open()
	if err != nil {
		return nil, err
	}
	hostmemory.Attach()
	d := &driver{session: s}
	if d.entries, err = numberEntries(); err == nil {
		d.handles, err = newHandles(uintptr(unsafe.Pointer(&C.clinic_dispatch)))
	}
	if err != nil {
		s.Reporter.Failure(err) // a program may go on without OpenCL, and the run must not pass then
		return nil, err
	}
	if d.python, err = hoststack.NewPythonCache(); err != nil {
		s.Reporter.Note(fmt.Sprintf("findings will not name the lines of Python code: %v", err))
	}
	d.Platform = cl.NewPlatform(cl.Config{
		Options: s.Options, Device: s.Device, Reporter: s.Reporter, Output: standardOutput{},
		Run: s.Run, Finished: s.Finished, HostFound: s.HostFound, Built: s.Built,
		Retired: d.handles.retire, LongLaunch: d.longLaunch, Progress: s.Reporter.Progress,
	})
	C.clinic_watch_exit()
	return d, nil
}

//export clinicBeginExit
func clinicBeginExit() { process().Quiesce() }

//export clinicFinishCommands
func clinicFinishCommands() {
	if d := process(); d != nil {
		d.FinishCommands()
	}
}

//export clinicEndExit
func clinicEndExit(status C.int) C.int {
	d := process()
	d.ReportLeftovers(status == 0)
	if C.clinic_child_was_refused() {
		d.Reporter.Failure(fault.LimitError("a forked process could not use OpenCL, so its work was not checked"))
	}
	return C.int(d.session.Close(int(status)))
}

// longLaunch is told when a long launch begins and ends. In between, Ctrl-C first stops the launch, so that it can say
// where its work-items stand, and only then reaches the host.
func (d *driver) longLaunch(running bool) {
	if run := d.Options.RunDir; run != "" {
		report.MarkLongLaunch(run, running)
	}
	d.catchInterrupt(running)
}

func (d *driver) catchInterrupt(catching bool) {
	d.awaitInterrupts.Do(func() {
		go func() {
			for {
				C.clinic_await_interrupt()
				d.Interrupt(func() { C.clinic_pass_interrupt() })
			}
		}()
	})
	C.clinic_catch_interrupt(C.bool(catching))
}

// standardOutput writes to the host's C stream stdout, so that what kernels and the host print stays in order.
type standardOutput struct{}

func (standardOutput) Write(text []byte) (int, error) {
	C.clinic_print(unsafe.Pointer(unsafe.SliceData(text)), C.size_t(len(text)))
	return len(text), nil
}
