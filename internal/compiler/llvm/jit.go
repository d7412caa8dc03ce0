package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
*/
import "C"

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"sync"
	"unsafe"
)

// Code is an object file that is linked into the process.
type Code struct {
	// Entry is the address of its function.
	Entry uintptr
	// Stack is the size of its frame, if the file says so, and otherwise 0.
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
func Link(object []byte, symbol string, listener Listener) (*Code, error) {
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
	code := &Code{Stack: frameSize(object), symbol: symbol, users: 1, tracker: C.LLVMOrcJITDylibCreateResourceTracker(C.LLVMOrcLLJITGetMainJITDylib(jit))}
	heldByGo(unsafe.Pointer(code.tracker))
	buffer := C.LLVMCreateMemoryBufferWithMemoryRangeCopy((*C.char)(unsafe.Pointer(&object[0])), C.size_t(len(object)), noName)
	var entry C.LLVMOrcExecutorAddress
	if err = takeError(C.LLVMOrcLLJITAddObjectFileWithRT(jit, code.tracker, buffer)); err == nil {
		err = takeError(C.LLVMOrcLLJITLookup(jit, &entry, cString(symbol)))
	}
	if err != nil {
		code.unload()
		return nil, err
	}
	code.Entry, linked[symbol] = uintptr(entry), code
	return code, nil
}

// frameSize reads the section that llc writes for -stack-size-section: an address, and a size in LEB128.
func frameSize(object []byte) (size uint64) {
	const address = 8
	if file, err := elf.NewFile(bytes.NewReader(object)); err == nil {
		if section := file.Section(".stack_sizes"); section != nil && section.Size > address {
			size, _ = binary.Uvarint(object[section.Offset+address:])
		}
	}
	return size
}

// Release gives up one use of the code, which must not be running for that user.
func (c *Code) Release() {
	linking.Lock()
	defer linking.Unlock()
	if c.users--; c.users == 0 {
		delete(linked, c.symbol)
		c.unload()
	}
}

func (c *Code) unload() {
	_ = takeError(C.LLVMOrcResourceTrackerRemove(c.tracker)) // at worst the pages stay
	C.LLVMOrcReleaseResourceTracker(c.tracker)
}
