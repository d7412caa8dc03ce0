package cl

import (
	"cmp"

	"clinic/internal/core/memory"
)

// maxPattern is the size of OpenCL C's largest type.
const maxPattern = 128

func checkPattern(pattern Address, size uint64) error {
	switch {
	case pattern == 0:
		return InvalidValue.Because("pattern is NULL")
	case size == 0 || size > maxPattern || size&(size-1) != 0:
		return InvalidValue.Because("pattern_size is %d, but must be a power of two up to %d", size, maxPattern)
	}
	return nil
}

// Fill enqueues the repetition of a pattern, which the host may reuse at once.
func (r *Request) Fill(b *Buffer, pattern Address, patternSize, offset, size uint64) (*Event, error) {
	to, err := r.operand("the fill", b, linear(offset, size), true)
	if err := cmp.Or(err, checkPattern(pattern, patternSize)); err != nil {
		return nil, err
	}
	if offset%patternSize != 0 || size%patternSize != 0 {
		return nil, InvalidValue.Because("the offset %d and the size %d must be multiples of pattern_size, %d",
			offset, size, patternSize)
	}
	return r.fill(commandFill, to, r.Queue.platform.copyValue("pattern", pattern, patternSize))
}

func (r *Request) fill(command CommandType, to operand, pattern []byte) (*Event, error) {
	return r.enqueue(&Event{Type: command}, &transfer{operands: []operand{to}, do: func() {
		for _, row := range to.layout.joined().eachRow() {
			if to.buffer != nil {
				to.buffer.storage.Fill(row, pattern)
			} else {
				memory.Repeat(Address(row.Start).Bytes(row.Size()), pattern)
			}
		}
	}})
}
