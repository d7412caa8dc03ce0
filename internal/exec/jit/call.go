package jit

// #include "call.h"
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/sys/native"
)

// A frame is what generated code knows about its launch. The emitter takes its offsets from here.
type frame struct {
	first, end uint64    // the groups to run
	firstID    [3]uint64 // the coordinates of the first

	groups, offset, global [3]uint64
	dimensions             uint64

	objects *engine.Binding
	stop    *engine.Stop
	lock    *atomic.Uint64
	callees *callee // by the index of the site

	turn turnState // the only part that the code changes
}

// misalignedLock is a spin lock for atomic operations at misaligned addresses, which no instruction can do safely.
var misalignedLock atomic.Uint64

// callback is the address of the function through which generated code calls runner.serve.
var callback = uintptr(C.clinic_jit_callback)

// modestStack is the number of bytes of stack that generated code may use on a thread of the host program.
const modestStack = 32 << 10

// maxStack returns the number of bytes of stack that generated code may use on one of Go's threads.
var maxStack = sync.OnceValue(func() uint64 { return native.ThreadStackSize() / 4 * 3 })

// call runs generated code, and reports whether it ran to its end. The frame and the scratch
// memory are on the heap, which never moves, and the code keeps no pointer to them.
func call(entry uintptr, f *frame, scratch []byte) bool {
	frameAddress := C.uintptr_t(uintptr(unsafe.Pointer(f)))
	scratchAddress := C.uintptr_t(uintptr(unsafe.Pointer(&scratch[0])))
	return C.clinic_jit_call(C.uintptr_t(entry), frameAddress, scratchAddress) != 0
}

//export clinic_jit_callback
func clinic_jit_callback(self unsafe.Pointer, group, vector, word C.uint64_t, _ unsafe.Pointer) C.uint64_t {
	c := (*callee)(self)
	return C.uint64_t(c.runner.serve(c, uint64(group), uint64(vector), uint64(word)))
}
