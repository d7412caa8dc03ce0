package cl

import "unsafe"

// An Address is a pointer of the host's. It is a number because it may be wild, which Go's pointers must not be.
type Address uintptr

// Bytes returns the memory at the address. Touching it may fault, which Platform.Do turns into a refusal.
func (a Address) Bytes(size uint64) []byte { return Array[byte](a, size) }

// Array returns the elements at an address of the host's.
func Array[T any](a Address, length uint64) []T {
	// Go takes a fault in the first page for its own bug, and user space ends well below 2^56.
	const lowest, highest = 1 << 12, 1 << 56
	if length == 0 {
		return nil
	}
	if a < lowest || a >= highest || length >= highest {
		panic(wildPointer(a))
	}
	return unsafe.Slice(*(**T)(unsafe.Pointer(&a)), length)
}

// A wildPointer looks like the runtime's error for a fault.
type wildPointer Address

func (w wildPointer) Addr() uintptr { return uintptr(w) }
