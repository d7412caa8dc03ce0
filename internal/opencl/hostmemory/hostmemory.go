// Package hostmemory knows the host's own memory: its bounds, which of it is unwritten, and when the host frees it or
// touches what it should not.
//
// Most of that needs the library in the folder preload, which the launcher adds to the host. The bounds of a block from
// malloc are also exact if the host has AddressSanitizer. For anything else they are those of the pages around it.
package hostmemory

/*
#include "guards.h"

#include <string.h>

__attribute__((weak)) const char *__asan_locate_address(uintptr_t, char *, size_t, uintptr_t *start, size_t *size);
__attribute__((weak)) int __asan_address_is_poisoned(uintptr_t);
__attribute__((weak)) uintptr_t __asan_region_is_poisoned(uintptr_t, size_t);

struct block { uintptr_t start; size_t size; int freed; };

static int heap_is_tracked(void) { return clinic_heap_is_tracked && clinic_heap_is_tracked(); }

static struct block tracked_block(uintptr_t address) {
	struct block b = {0};
	if (clinic_heap_block) {
		b.start = clinic_heap_block(address, &b.size);
		b.freed = !b.start && clinic_heap_was_freed(address);
	}
	return b;
}

static struct block block_before(uintptr_t address) {
	struct block b = {0};
	if (!__asan_locate_address)
		return tracked_block(address);
	if (strcmp(__asan_locate_address(address, NULL, 0, &b.start, &b.size), "heap") != 0)
		return (struct block){0};
	b.freed = __asan_address_is_poisoned(b.start);
	return b;
}

static int has_sanitizer(void) { return __asan_region_is_poisoned != NULL; }
static uintptr_t first_poisoned(uintptr_t start, size_t size) { return __asan_region_is_poisoned(start, size); }
*/
import "C"

import (
	"clinic/internal/core/memory"
	"clinic/internal/sys/pages"
	"clinic/internal/sys/procmaps"
)

// A Region is the memory around an address.
type Region struct {
	memory.Range
	Exact    bool // it is a block from malloc
	Freed    bool // it was such a block and has been freed; the range is then meaningless
	ReadOnly bool
}

func regionOf(b C.struct_block) Region {
	bounds := memory.Range{Start: uint64(b.start), End: uint64(b.start) + uint64(b.size)}
	return Region{Range: bounds, Exact: true, Freed: b.freed != 0}
}

// trackedBlock is Block as the preloaded library knows it. The range is empty if it knows of no live block.
func trackedBlock(address uint64) Region { return regionOf(C.tracked_block(C.uintptr_t(address))) }

// Block returns the block from malloc that an address points into or just past, if that is known.
func Block(address uint64) (Region, bool) {
	r := regionOf(C.block_before(C.uintptr_t(address)))
	return r, r.Start != 0 && r.Start <= address && address <= r.End
}

var hasSanitizer = C.has_sanitizer() != 0

// KnowsVariables reports whether Object knows the variables on a stack, which takes AddressSanitizer.
func KnowsVariables() bool { return hasSanitizer }

// Object returns the block from malloc in which, or just past which, a range of addresses begins, if that is known.
// With AddressSanitizer it also knows variables, but gives only the part of the range that lies within its object.
func Object(addresses memory.Range) (Region, bool) {
	if !hasSanitizer {
		r := trackedBlock(addresses.Start)
		if r.Start != 0 && addresses.Start == r.End {
			return r, bool(C.clinic_heap_ends_in_gap(C.uintptr_t(r.Start)))
		}
		return r, r.Freed || addresses.Start < r.End
	}
	if !pages.Mapped(uintptr(addresses.Start)) {
		return Region{}, false
	}
	poisoned := uint64(C.first_poisoned(C.uintptr_t(addresses.Start), C.size_t(addresses.Size())))
	if poisoned < addresses.Start || poisoned >= addresses.End {
		return Region{}, false
	}
	block, found := Block(addresses.Start)
	return Region{Range: memory.Range{Start: addresses.Start, End: poisoned}, Freed: found && block.Freed}, true
}

// A Finder remembers the process's mappings, so that a kernel with a million wild pointers
// does not read them a million times. It may not outlive the memory that it has found.
type Finder struct{ mappings procmaps.Mappings }

// Find returns the narrowest region that is known around an address, if that can be read at all.
func (f *Finder) Find(address uint64) (Region, bool) {
	if r, found := Block(address); found {
		return r, true
	}
	m, found := f.mappings.At(address)
	if !found && pages.Mapped(uintptr(address)) {
		all, _ := procmaps.Read() // if they cannot be read, nothing is found
		f.mappings = joined(all)
		m, _ = f.mappings.At(address)
	}
	// If every block is known, an address on the heap that is in none of them must be in one that was freed.
	if m.IsHeap() && C.heap_is_tracked() != 0 {
		return Region{Exact: true, Freed: true}, true
	}
	return Region{Range: memory.Range{Start: m.Start, End: m.End}, ReadOnly: !m.Writable}, m.Readable
}

// Writable reports whether the process may write at an address. It causes no fault.
func Writable(address uint64) bool { return pages.Writable(uintptr(address)) }

// joined merges neighbouring mappings that have the same rights, because a static array may begin in a file's pages
// and end beyond them.
func joined(apart procmaps.Mappings) (all procmaps.Mappings) {
	for _, m := range apart {
		if last := len(all) - 1; last >= 0 && continues(all[last], m) {
			all[last].End = m.End
		} else {
			all = append(all, m)
		}
	}
	return all
}

func continues(first, second procmaps.Mapping) bool {
	sameRights := first.Readable == second.Readable && first.Writable == second.Writable
	return first.End == second.Start && sameRights && first.IsHeap() == second.IsHeap()
}
