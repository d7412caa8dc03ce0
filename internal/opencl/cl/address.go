package cl

import (
	"runtime"
	"unsafe"
)

// An Address is a pointer of the host's. It is a number because it may be wild, which Go's pointers must not be.
type Address uintptr

// Array refuses addresses outside these bounds without touching them. Go takes a fault in the first page for a bug of
// its own, and user space ends well below 2^56.
const lowestAddress, highestAddress = 1 << 12, 1 << 56

// Bytes returns the memory at the address. Touching it may fault, which Platform.Do turns into a refusal.
func (a Address) Bytes(size uint64) []byte { return Array[byte](a, size) }

// probe faults if the first or the last of some bytes cannot be read.
func (a Address) probe(size uint64) {
	bytes := a.Bytes(size)
	runtime.KeepAlive(bytes[0] + bytes[size-1])
}

// Array returns the elements at an address of the host's.
func Array[T any](a Address, length uint64) []T {
	if length == 0 {
		return nil
	}
	if a < lowestAddress || a >= highestAddress || length >= highestAddress {
		panic(wildPointer(a))
	}
	return unsafe.Slice(*(**T)(unsafe.Pointer(&a)), length)
}

// A wildPointer is the panic for an address that cannot be valid. It has the method of the runtime's error for a
// fault, so that catchFaults treats the two alike.
type wildPointer Address

func (w wildPointer) Addr() uintptr { return uintptr(w) }
