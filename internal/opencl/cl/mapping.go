package cl

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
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
	operand
	at      finding.HostCall
	redZone redZone
	blank   blank
	padded  *paddedRows // nil unless the host gets a copy of an image

	invalidates bool // CL_MAP_WRITE_INVALIDATE_REGION

	awaited *Event // its map command, if the host has yet to see that end; see awaitedmaps.go

	active    bool // its map command has run, and its unmap command has not
	unmapping bool // its unmap command has been enqueued
}

func (m *mapping) pointer() Address {
	if m.padded != nil {
		return Address(m.padded.storage.Address())
	}
	return Address(m.addresses().Start)
}

func (m *mapping) holds(offset uint64) bool {
	_, found := m.layout.common(linear(offset, 1))
	return found
}

// place returns the call that made the mapping, for a finding.
func (m *mapping) place() finding.Related {
	return related("mapped", "the "+m.buffer.Kind().Noun+" was mapped", m.at)
}

// Map enqueues the mapping of a part of a buffer, and returns where it will be.
func (r *Request) Map(b *Buffer, flags MapFlags, offset, size uint64) (Address, *Event, error) {
	part, err := r.operand("the mapping", b, linear(offset, size), flags != MapRead)
	if err != nil {
		return 0, nil, err
	}
	if err := r.checkMapping(flags, part); err != nil {
		return 0, nil, err
	}
	return r.beginMapping(commandMap, flags, &mapping{operand: part})
}

func (r *Request) checkMapping(flags MapFlags, part operand) error {
	if err := cmp.Or(flags.validate(part), part.buffer.allowsMapping(flags, part)); err != nil {
		return err
	}
	if flags == MapInvalidate {
		r.Queue.platform.expectVersion(r.At, "1.2", "CL_MAP_WRITE_INVALIDATE_REGION")
	}
	return nil
}

func (r *Request) beginMapping(command CommandType, flags MapFlags, m *mapping) (Address, *Event, error) {
	m.at = r.At
	m.invalidates = flags == MapInvalidate
	pointer := m.pointer()
	e, err := r.enqueue(&Event{Type: command}, &mapCommand{mapping: m, blocking: r.Blocking})
	if err != nil {
		m.dropCopy()
		return 0, nil, err
	}
	return pointer, e, nil
}

func (f MapFlags) validate(part operand) error {
	switch {
	case f > MapInvalidate:
		return InvalidValue.Because("the map flags are %#x, but must be CL_MAP_WRITE_INVALIDATE_REGION alone, "+
			"or CL_MAP_READ, CL_MAP_WRITE or both", f)
	case part.layout.width == 0:
		return InvalidValue.Because("the size is 0")
	}
	return nil
}

func (b *Buffer) allowsMapping(flags MapFlags, part operand) error {
	if err := b.allowsHost(false); err != nil && flags&MapRead != 0 {
		return err
	}
	if err := b.allowsHost(true); err != nil && flags&(MapWrite|MapInvalidate) != 0 {
		return err
	}
	for _, other := range b.storage.mappings {
		if !part.write || !other.write || other.unmapping {
			continue
		}
		if _, found := part.layout.common(other.layout); found {
			return InvalidOperation.Because("a part of the region is already mapped for writing").
				withKind(finding.AccessViolation).withRelated(other.place())
		}
	}
	return nil
}

// Unmap enqueues the end of a mapping.
func (r *Request) Unmap(b *Buffer, pointer Address) (*Event, error) {
	if err := r.Queue.Context.owns(b, b.Context); err != nil {
		return nil, err
	}
	return r.endMapping(commandUnmap, b, pointer)
}

func (r *Request) endMapping(command CommandType, b *Buffer, pointer Address) (*Event, error) {
	for _, m := range b.storage.mappings {
		if m.buffer == b && !m.unmapping && m.pointer() == pointer {
			return r.enqueue(&Event{Type: command}, &mapCommand{mapping: m, unmap: true})
		}
	}
	return nil, InvalidValue.Because("the pointer is not the start of a mapping of this %s, or it is already unmapped",
		b.Kind().Noun).
		withRelated(creation(b))
}

// MapCount returns the number of the buffer's mappings.
func (b *Buffer) MapCount() (n uint32) {
	for _, m := range b.storage.mappings {
		if m.buffer == b && !m.unmapping {
			n++
		}
	}
	return n
}

func (b *Buffer) forgetMappings() {
	b.storage.mappings = slices.DeleteFunc(b.storage.mappings, func(m *mapping) bool {
		if m.buffer == b {
			m.dropCopy()
		}
		return m.buffer == b
	})
}

// checkUnmapped reports a transfer that writes mapped bytes, or reads bytes that are mapped for writing.
func (b *Buffer) checkUnmapped(e *Event, o operand) {
	for _, m := range b.storage.mappings {
		if !m.active || !o.write && !m.write {
			continue
		}
		if common, found := o.layout.common(m.layout); found {
			purpose := "reading"
			if m.write {
				purpose = "writing"
			}
			b.platform.report(finding.Finding{
				Kind: finding.AccessViolation, Severity: finding.Error,
				Message: fmt.Sprintf("%s %s %s that is mapped for %s",
					functionOf(e.created), verb(o.write), b.Kind().withArticle(), purpose),
				Detail:  "the command and the mapping share " + describeBytes(common),
				Related: []finding.Related{m.place()},
				Hint:    "enqueue clEnqueueUnmapMemObject first",
			}, e.created)
			return
		}
	}
}

// A mapCommand is the work of a command that maps or unmaps. The host gets the buffer's own memory, unless it is an
// image whose rows are padded.
type mapCommand struct {
	*mapping
	unmap, blocking bool
}

func (r *mapCommand) acquire(e *Event) {
	p, s := e.platform, r.buffer.storage
	use(r.buffer)
	if !r.unmap {
		s.mappings = append(s.mappings, r.mapping)
		if s.array != nil {
			s.array.noteMapping(e)
		}
		if !r.blocking {
			p.awaitMap(r.mapping, e)
		}
		return
	}
	r.unmapping = true
	if r.padded != nil {
		r.padded.storage.lastUnmap = e.created
		return
	}
	// The host's right to the memory ends with this call, whenever the command runs.
	s.lastUnmap = e.created
	if s.owner != nil && r.active {
		p.endWatchFor(s, e.created, memory.Range{})
		p.beginWatchInCall(s)
	}
}

// A host usually fills what it maps for writing, and huge pages make that faster. But it may touch only a few places,
// and this bounds the memory that is then wasted.
const largestDenseMapping = 64 << 20

func (r *mapCommand) prepare(e *Event) {
	e.platform.scheduler.mapCommands++
	if r.unmap {
		r.end(e)
	} else {
		r.begin(e)
	}
	r.active = !r.unmap
}

func (m *mapping) begin(e *Event) {
	p, s, extent := e.platform, m.buffer.storage, m.layout.extent()
	if s.owner == nil && m.padded == nil && !m.buffer.isFineGrained() {
		s.owner = m.buffer.root()
	}
	needed := extent
	if m.invalidates {
		needed = memory.Range{}
	}
	p.take(s, e, needed)
	s.owned = nil
	m.setRedZone(p)
	switch {
	case m.write:
		m.markBlank(p)
		m.markWritten()
		if extent.Size() <= largestDenseMapping {
			s.ExpectDense(extent)
		}
	case m.buffer.Flags&AllocHostPtr == 0 || s.claimants.changed != 0: // or it is only mapped to get pinned memory
		p.checkReadBack(e, m.operand)
	}
	if m.padded != nil {
		m.fillCopy()
	}
}

func (m *mapping) end(e *Event) {
	e.platform.take(m.buffer.storage, e, memory.Range{})
	m.checkRedZone(e)
	keptToRows := m.padded == nil || m.emptyCopy(e)
	m.checkBlank(keptToRows)
}

func (r *mapCommand) run() error {
	use := memory.Reading
	if r.write {
		use = memory.Changing
	}
	if !r.unmap {
		r.buffer.storage.Part(r.layout.extent(), use) // with --on, this fetches the bytes from the real device
	}
	return nil
}

func (r *mapCommand) record(e *Event) error {
	e.platform.recordOperand(e, r.operand)
	return nil
}

func (r *mapCommand) release(e *Event) {
	if r.unmap || e.waitListFailed {
		s := r.buffer.storage
		s.mappings = slices.DeleteFunc(s.mappings, func(m *mapping) bool { return m == r.mapping })
		r.dropCopy()
	}
	endUse(r.buffer)
}

func (r *mapCommand) mayWrite(addresses memory.Range) bool {
	return r.write && r.addresses().Overlaps(addresses) // with the pattern for unwritten bytes
}

func (*mapCommand) touchesHost() bool { return false }
