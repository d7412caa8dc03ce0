package hostmemory

// #include "guards.h"
import "C"

import (
	"encoding/binary"
	"slices"

	"clinic/internal/core/memory"
	"clinic/internal/sys/pages"
)

const (
	// pattern is what the preloaded library's malloc leaves in new blocks, in each aligned word.
	pattern  = C.CLINIC_UNWRITTEN
	wordSize = 4

	// A shorter run of the pattern than this may be the padding of a struct, or a coincidence.
	leastRun = 16
	// In so few bytes, as those of a struct of parameters, each word counts.
	smallArray = 256
	// In more bytes than largeArray, only runs of at least largeStride are sure to be found.
	largeArray, largeStride = 1 << 20, 4 << 10
)

// wholeWords returns the aligned words within a range.
func wholeWords(r memory.Range) memory.Range { return r.Inner(wordSize) }

// FillUnwritten writes the pattern over some bytes, which lie at an address.
func FillUnwritten(bytes []byte, address uint64) {
	words := wholeWords(memory.Range{Start: address, End: address + uint64(len(bytes))})
	if words.Size() > 0 {
		memory.Repeat(bytes[words.Start-address:words.End-address], binary.NativeEndian.AppendUint32(nil, pattern))
	}
}

// FindUnwritten returns the runs of the pattern in some bytes, which lie at an address. The runs are offsets.
func FindUnwritten(bytes []byte, address uint64) (runs []memory.Range) {
	words := wholeWords(memory.Range{Start: address, End: address + uint64(len(bytes))})
	if words.Size() == 0 {
		return nil
	}
	first, end := int(words.Start-address), int(words.End-address)
	stride, least := leastRun, uint64(leastRun)
	switch {
	case len(bytes) <= smallArray:
		stride = wordSize
		least = wordSize
	case len(bytes) > largeArray:
		stride = largeStride
	}
	has := func(at int) bool { return first <= at && at < end && binary.NativeEndian.Uint32(bytes[at:]) == pattern }
	for at := end - wordSize; ; at = max(at-stride, first) {
		if has(at) {
			after := at + wordSize
			for has(after) {
				after += wordSize
			}
			for has(at - wordSize) {
				at -= wordSize
			}
			runs = append(runs, memory.Range{Start: uint64(at), End: uint64(after)})
		}
		if at == first {
			break
		}
	}
	slices.Reverse(runs)

	// A short run at an end is what a loop leaves that is off by one, unless others between show it to be padding.
	isShort := func(r memory.Range) bool { return r.Size() < least }
	isPadding := func(r memory.Range) bool { return isShort(r) && r.Start > uint64(first) && r.End < uint64(end) }
	if slices.ContainsFunc(runs, isPadding) {
		runs = slices.DeleteFunc(runs, isShort)
	}
	// The last byte that the host has written before a run may happen to be the first of the pattern.
	for i := range runs {
		if runs[i].Start > uint64(first) {
			runs[i].Start++
		}
	}
	return runs
}

// FindUntouched returns the addresses within a range that are unwritten because they lie in a block from malloc, in
// pages that nobody has touched. It must be called before anybody reads them.
func FindUntouched(addresses memory.Range) []memory.Range {
	if addresses.Size() < pages.Size() {
		return nil
	}
	block := trackedBlock(addresses.Start)
	if !block.Contains(addresses) || !bool(C.clinic_heap_began_unwritten(C.uintptr_t(block.Start))) {
		return nil
	}
	return Untouched(addresses)
}

// Untouched returns the parts of a range of anonymous memory that lie in pages which nobody has read or written.
func Untouched(addresses memory.Range) (runs []memory.Range) {
	for start, end := range pages.Untouched(addresses.Start, addresses.End) {
		runs = append(runs, memory.Range{Start: start, End: end})
	}
	return runs
}
