package cl

import (
	"fmt"
	"slices"

	"clinic/internal/finding"
	"clinic/internal/memory"
)

// MapFlags is cl_map_flags.
type MapFlags uint64

// The ways to map a buffer.
const (
	MapRead MapFlags = 1 << iota
	MapWrite
	MapInvalidate
)

// A mapping is a part of a buffer that the host works on in place.
type mapping struct {
	memory.Mapping
	buffer *Buffer

	active    bool // its map command has run, and its unmap command has not
	unmapping bool // its unmap command has been enqueued
}

func (m *mapping) pointer() Address { return Address(m.buffer.store.Address() + m.Start) }

func (m *mapping) place() finding.Related { return related("mapped", "the buffer was mapped", m.Call) }

// Map enqueues the mapping of a part of a buffer, and returns where it will be.
func (r *Request) Map(b *Buffer, flags MapFlags, offset, size uint64) (Address, *Event, error) {
	part, err := r.operand("the mapping", b, linear(offset, size), flags != MapRead)
	if err != nil {
		return 0, nil, err
	}
	if err := b.allowsMapping(flags, part); err != nil {
		return 0, nil, err
	}
	m := &mapping{Mapping: memory.Mapping{Range: part.box.extent(), Writable: part.write, Call: r.At}, buffer: b}
	pointer := m.pointer()
	e, err := r.enqueue(&Event{Type: commandMap}, &remap{mapping: m, part: part})
	if err != nil {
		return 0, nil, err
	}
	return pointer, e, nil
}

func (b *Buffer) allowsMapping(flags MapFlags, part operand) error {
	switch {
	case flags > MapInvalidate:
		return InvalidValue.Because("the map flags are %#x, but must be CL_MAP_WRITE_INVALIDATE_REGION alone, or CL_MAP_READ, CL_MAP_WRITE or both", flags)
	case part.box.width == 0:
		return InvalidValue.Because("the size is 0")
	}
	if err := b.allowsHost(false); err != nil && flags&MapRead != 0 {
		return err
	}
	if err := b.allowsHost(true); err != nil && flags&(MapWrite|MapInvalidate) != 0 {
		return err
	}
	for _, other := range b.store.mappings {
		if part.write && other.Writable && !other.unmapping && other.Overlaps(part.box.extent()) {
			return InvalidOperation.Because("a part of the region is already mapped for writing").
				as(finding.AccessViolation).seeing(other.place())
		}
	}
	return nil
}

// Unmap enqueues the end of a mapping.
func (r *Request) Unmap(b *Buffer, pointer Address) (*Event, error) {
	if err := r.Queue.Context.owns(b, b.Context); err != nil {
		return nil, err
	}
	for _, m := range b.store.mappings {
		if m.buffer == b && !m.unmapping && m.pointer() == pointer {
			part := operand{b, linear(m.Start, m.End-m.Start), m.Writable}
			return r.enqueue(&Event{Type: commandUnmap}, &remap{mapping: m, part: part, unmap: true})
		}
	}
	return nil, InvalidValue.Because("mapped_ptr is not a pointer that clEnqueueMapBuffer returned for this buffer, or it is already unmapped").
		seeing(creation(b))
}

// MapCount returns the number of the buffer's mappings.
func (b *Buffer) MapCount() (n uint32) {
	for _, m := range b.store.mappings {
		if m.buffer == b && !m.unmapping {
			n++
		}
	}
	return n
}

func (b *Buffer) forgetMappings() {
	b.store.mappings = slices.DeleteFunc(b.store.mappings, func(m *mapping) bool { return m.buffer == b })
}

// checkUnmapped reports a transfer that writes mapped bytes, or reads bytes that are mapped for writing.
func (b *Buffer) checkUnmapped(e *Event, o operand) {
	for _, m := range b.store.mappings {
		if !m.active || !o.write && !m.Writable {
			continue
		}
		if common, found := o.box.bytes().Common([]memory.Range{m.Range}); found {
			purpose := "reading"
			if m.Writable {
				purpose = "writing"
			}
			b.platform.report(finding.Finding{
				Kind: finding.AccessViolation, Severity: finding.Error,
				Message: fmt.Sprintf("%s %s a buffer that is mapped for %s", functionOf(e.created), verb(o.write), purpose),
				Detail:  "the command and the mapping share " + describeBytes(common),
				Related: []finding.Related{m.place()},
				Hint:    "enqueue clEnqueueUnmapMemObject first",
			}, e.created)
			return
		}
	}
}

// A remap is the work of a command that maps or unmaps. The host uses the buffer's own memory, so no byte moves.
type remap struct {
	*mapping
	part  operand
	unmap bool
}

func (r *remap) acquire(*Event) {
	use(r.buffer)
	if r.unmap {
		r.unmapping = true
	} else {
		r.buffer.store.mappings = append(r.buffer.store.mappings, r.mapping)
	}
}

func (r *remap) prepare(*Event) {
	r.active = !r.unmap
	if r.active && r.Writable {
		r.buffer.store.MarkWritten(r.Range)
	}
}

func (*remap) run() error { return nil }

func (r *remap) record(e *Event) { e.platform.recordOperand(e, r.part) }

func (r *remap) release(e *Event) {
	if s := r.buffer.store; r.unmap || e.doomed {
		s.mappings = slices.DeleteFunc(s.mappings, func(m *mapping) bool { return m == r.mapping })
	}
	endUse(r.buffer)
}

func (*remap) mayWrite(memory.Range) bool { return false }
func (*remap) touchesHost() bool          { return false }
