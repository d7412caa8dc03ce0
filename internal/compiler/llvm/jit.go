package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
*/
import "C"

import (
	"sync"
	"unsafe"
)

// Code is an object file that is linked into the process.
type Code struct {
	// Entry is the address of its function.
	Entry uintptr
	// Stack is the size of its frame in bytes.
	Stack uint64

	symbol  string
	tracker C.LLVMOrcResourceTrackerRef
	users   int
}

var (
	linking sync.Mutex
	linked  = map[string]*Code{}
)

// Link loads an object file that defines one function. Files that define the same symbol must be
// the same; they share their code.
func Link(object Object, symbol string, listener Listener) (*Code, error) {
	jit, err := linkers[listener]()
	if err != nil {
		return nil, err
	}
	linking.Lock()
	defer linking.Unlock()
	if code := linked[symbol]; code != nil {
		code.users++
		return code, nil
	}
	code := &Code{Stack: object.Frame, symbol: symbol, users: 1}
	code.tracker = C.LLVMOrcJITDylibCreateResourceTracker(C.LLVMOrcLLJITGetMainJITDylib(jit))
	heldByGo(unsafe.Pointer(code.tracker))
	buffer := copyToBuffer(object.File)
	var entry C.LLVMOrcExecutorAddress
	err = takeError(C.LLVMOrcLLJITAddObjectFileWithRT(jit, code.tracker, buffer))
	if err == nil {
		err = takeError(C.LLVMOrcLLJITLookup(jit, &entry, cString(symbol)))
	}
	if err != nil {
		code.unload()
		return nil, err
	}
	code.Entry = uintptr(entry)
	linked[symbol] = code
	return code, nil
}

// Release gives up one use of the code, which must not be running for that user.
func (c *Code) Release() {
	linking.Lock()
	defer linking.Unlock()
	c.users--
	if c.users == 0 {
		delete(linked, c.symbol)
		c.unload()
	}
}

func (c *Code) unload() {
	_ = takeError(C.LLVMOrcResourceTrackerRemove(c.tracker)) // if this fails, the pages merely stay mapped
	C.LLVMOrcReleaseResourceTracker(c.tracker)
}
