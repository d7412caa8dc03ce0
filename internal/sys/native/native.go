// Package native deals with the C code in a process: the libraries that are loaded, and the faults that they cause.
// It is the one package in sys that needs cgo.
package native

// LoadLibrary loads a shared library for the rest of the process's life, and reports whether it exports a symbol.
// An error has the dynamic loader's own words.
func LoadLibrary(path, symbol string) (exported bool, err error) { return loadLibrary(path, symbol) }

// DieOfFaults lets a fault end the process as it would end a C program, so that the parent sees the real cause.
// Otherwise Go's runtime prints its own stacks, and exits with a status.
func DieOfFaults() { dieOfFaults() }

// ThreadStackSize returns the default size of a thread's stack, which Go's threads have in a process with C code.
func ThreadStackSize() uint64 { return threadStackSize() }

// An UnwindTable says where a loaded module keeps the table that describes its stack frames.
type UnwindTable struct {
	// Header is the address of the table's header, which on Linux is the section .eh_frame_hdr.
	Header uintptr
	// Start and End bound the readable memory around the header. Both are 0 if none is known.
	Start, End uintptr
}

// FindUnwindTable returns the table of the module that holds an instruction. Code from a JIT has none.
func FindUnwindTable(pc uintptr) (table UnwindTable, found bool) { return findUnwindTable(pc) }
