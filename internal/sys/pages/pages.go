// Package pages maps memory outside Go's heap, protects it, and tests addresses that may be wild.
//
// No test here causes a fault. clinic runs inside a host program, whose own handler for faults would see that.
package pages

import (
	"iter"
	"os"
	"unsafe"
)

// Protection says what the process may do with some pages.
type Protection int

// The protections.
const (
	ReadOnly Protection = iota
	ReadWrite
)

// Map returns new pages of zeros, which take no memory until they are touched.
func Map(size int) ([]byte, error) { return mapZeros(size) }

// MapSparse is Map for memory of which little may be touched, and which may therefore be larger than the machine's.
func MapSparse(size int) ([]byte, error) { return mapSparse(size) }

// Reserve returns a range of addresses that cannot be read or written until Protect allows it.
func Reserve(size int) ([]byte, error) { return reserve(size) }

// Protect sets the protection of whole pages within a range that this package has returned.
func Protect(pages []byte, protection Protection) error { return protect(pages, protection) }

// PreferHuge tells the system that most of a range will be touched, so that large pages pay. It is only a hint.
func PreferHuge(pages []byte) { preferHuge(wholePages(pages)) }

// AvoidHuge is the opposite of PreferHuge.
func AvoidHuge(pages []byte) { avoidHuge(pages) }

// Clear sets a part of a range from this package to zeros, and gives the whole pages in it back to the system.
func Clear(bytes []byte) {
	whole := wholePages(bytes)
	if len(whole) == 0 || !discard(whole) {
		clear(bytes)
		return
	}
	before := cap(bytes) - cap(whole)
	clear(bytes[:before])
	clear(bytes[before+len(whole):])
}

// wholePages returns the pages that lie within some bytes.
func wholePages(bytes []byte) []byte {
	size := os.Getpagesize()
	toBoundary := int(-uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) % uintptr(size))
	rest := bytes[min(toBoundary, len(bytes)):]
	return rest[:len(rest)/size*size]
}

// Unmap gives back the whole of a range that Map, MapSparse or Reserve has returned.
func Unmap(pages []byte) { unmap(pages) }

// Mapped reports whether an address lies in any mapping, whatever its protection.
func Mapped(address uintptr) bool { return mapped(address) }

// Readable reports whether the process may read at an address.
func Readable(address uintptr) bool { return readable(address) }

// Writable reports whether the process may write at an address. The memory keeps its contents.
func Writable(address uintptr) bool { return writable(address) }

// Size returns the size of a page.
func Size() uint64 { return uint64(os.Getpagesize()) }

// Untouched yields the start and the end of each part of a range of anonymous memory whose pages have never been read
// or written. It yields nothing if the system does not tell.
func Untouched(start, end uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		first := start / Size()
		untouched := untouchedPages(first, (end+Size()-1)/Size()-first)
		for page := 0; page < len(untouched); page++ {
			from := page
			for page < len(untouched) && untouched[page] {
				page++
			}
			runStart, runEnd := (first+uint64(from))*Size(), (first+uint64(page))*Size()
			if page > from && !yield(max(runStart, start), min(runEnd, end)) {
				return
			}
		}
	}
}

// PeakResident returns the most bytes that the process has had in physical memory at one time.
func PeakResident() (int, error) { return peakResident() }
