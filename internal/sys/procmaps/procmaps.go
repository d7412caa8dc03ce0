// Package procmaps lists what a process has mapped into its address space.
package procmaps

import "slices"

// A Mapping is a range of pages that have one origin and the same rights.
type Mapping struct {
	Start, End                     uint64
	Readable, Writable, Executable bool
	Offset                         uint64 // in the file
	Name                           string // a file's absolute path, a name such as "[heap]", or nothing
}

// IsHeap reports whether the mapping is the main heap of the C library's malloc.
func (m Mapping) IsHeap() bool { return m.Name == heapName }

// Mappings are in the order of their addresses.
type Mappings []Mapping

// Read returns the present mappings of this process.
func Read() (Mappings, error) { return readOwn() }

// ReadOf returns the present mappings of another process. It fails if that has ended, or belongs to another user.
func ReadOf(pid int) (Mappings, error) { return readOf(pid) }

// At returns the mapping that holds an address, or else one with no rights and no name.
func (all Mappings) At(address uint64) (m Mapping, found bool) {
	i := slices.IndexFunc(all, func(m Mapping) bool { return m.Start <= address && address < m.End })
	if i < 0 {
		return Mapping{}, false
	}
	return all[i], true
}
