package cl

import (
	"iter"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
)

// A stridedRange is the bytes that a transfer touches on one side: a number of slices, each of a number of rows, each
// of width consecutive bytes. The pitches are the distances from the start of one row, or slice, to that of the next.
type stridedRange struct {
	start                uint64
	width, rows, slices  uint64
	rowPitch, slicePitch uint64
}

// linear returns a range without gaps.
func linear(start, size uint64) stridedRange {
	return stridedRange{start: start, width: size, rows: 1, slices: 1}
}

// A Rect places a rectangular region in a buffer or in host memory. A pitch of 0 means that there are no gaps.
type Rect struct {
	Origin               [3]uint64
	RowPitch, SlicePitch uint64
}

// layout returns the bytes of a region. The side is for messages, and is the prefix of the names of the call's
// parameters, such as "host" or "src".
func (r Rect) layout(side string, region [3]uint64) (stridedRange, error) {
	b := stridedRange{
		width: region[0], rows: region[1], slices: region[2], rowPitch: r.RowPitch, slicePitch: r.SlicePitch,
	}
	if b.width == 0 || b.rows == 0 || b.slices == 0 {
		return b, InvalidValue.Because("the region is %s, and no size may be 0", finding.Tuple(region[:])).
			Hinting("a two-dimensional region has a depth of 1")
	}
	if b.rowPitch == 0 {
		b.rowPitch = b.width
	}
	slice := saturate.Product(b.rows, b.rowPitch)
	if b.slicePitch == 0 {
		b.slicePitch = slice
	}
	switch {
	case b.rowPitch < b.width:
		return b, InvalidValue.Because("%s_row_pitch is %d, less than the region's width of %d",
			side, b.rowPitch, b.width).
			Hinting("pitches and the width are in bytes")
	case b.slicePitch < slice:
		return b, InvalidValue.Because("%s_slice_pitch is %d, less than %d rows of %d bytes",
			side, b.slicePitch, b.rows, b.rowPitch)
	case b.slicePitch%b.rowPitch != 0:
		return b, InvalidValue.Because("%s_slice_pitch is %d, not a multiple of the row pitch %d",
			side, b.slicePitch, b.rowPitch)
	}
	b.start = mulAdd(r.Origin[2], b.slicePitch, mulAdd(r.Origin[1], b.rowPitch, r.Origin[0]))
	return b, nil
}

func mulAdd(a, b, c uint64) uint64 { return saturate.Sum(saturate.Product(a, b), c) }

// size returns the number of bytes, without the gaps.
func (b stridedRange) size() uint64 { return b.width * b.rows * b.slices }

// extent returns the range from the first byte to the last, gaps included.
func (b stridedRange) extent() memory.Range {
	lastRow := b.start
	if b.rows != 1 || b.slices != 1 {
		lastRow = mulAdd(b.slices-1, b.slicePitch, mulAdd(b.rows-1, b.rowPitch, b.start))
	}
	return memory.Range{Start: b.start, End: saturate.Sum(lastRow, b.width)}
}

func (b stridedRange) shifted(by uint64) stridedRange {
	b.start = saturate.Sum(b.start, by)
	return b
}

// hasGaps reports whether any bytes lie between the rows.
func (b stridedRange) hasGaps() bool { return b.extent().Size() != b.size() }

// joined returns the same bytes, as one row if they have no gaps.
func (b stridedRange) joined() stridedRange {
	if b.hasGaps() {
		return b
	}
	return linear(b.start, b.size())
}

// row returns the row with a number. The numbers run on from slice to slice.
func (b stridedRange) row(n uint64) memory.Range {
	start := b.start + n*b.rowPitch
	if n >= b.rows { // dividing takes longer than copying a short row
		start = b.start + n/b.rows*b.slicePitch + n%b.rows*b.rowPitch
	}
	return memory.Range{Start: start, End: start + b.width}
}

// eachRow yields the rows with their numbers, in the order of their addresses.
func (b stridedRange) eachRow() iter.Seq2[uint64, memory.Range] {
	return func(yield func(uint64, memory.Range) bool) {
		for n := range b.rows * b.slices {
			if b.width == 0 || !yield(n, b.row(n)) {
				return
			}
		}
	}
}

// common returns the first bytes that two ranges share.
func (b stridedRange) common(other stridedRange) (memory.Range, bool) {
	if !b.extent().Overlaps(other.extent()) {
		return memory.Range{}, false
	}
	return b.byteSet().Common(other.byteSet())
}

// byteSet returns the bytes in the form that can be compared with others.
func (b stridedRange) byteSet() memory.Set {
	b = b.joined()
	set := make(memory.Set, 0, b.rows*b.slices)
	for _, row := range b.eachRow() {
		set.Add(row)
	}
	return set
}
