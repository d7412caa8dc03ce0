package cl

// This file finds a host that writes past the end of a mapping. clinic cannot see the host's writes. But the bytes just
// after the mapping, its red zone, should be the same when it is unmapped as when it was mapped.
//
// If the mapping ends where the buffer's memory does, those bytes are a margin that belongs to nobody, and they are
// filled with a canary. Otherwise they are the buffer's own data, and are compared with a copy.

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A redZone records the bytes after a mapping as they were when it began. The zero value checks nothing.
type redZone struct {
	hasCanary bool
	// saved is the copy of the buffer's own data, or nil. A change in that data proves nothing if another command has
	// run or another mapping has begun since, which the two counts tell.
	saved                   []byte
	dataCommands, mapsBegun uint64
	alone                   bool // the buffer had no other mapping
}

// canary is unlikely to be a byte of what the host writes.
const canary = 0xc1

// dataCommands counts the commands so far that may have changed a buffer: all with any work but maps and unmaps.
func (s *scheduler) dataCommands() uint64 { return s.started - s.mapCommands }

// bytesAfter returns the red zone: either data of the buffer, or the margin after its memory.
func (m *mapping) bytesAfter() (data, margin []byte) {
	s, end := m.buffer.storage, m.layout.extent().End
	if end == s.Size() {
		return nil, s.Margin()
	}
	return s.Part(memory.Range{Start: end, End: min(end+memory.Alignment, s.Size())}, memory.Reading), nil
}

// setRedZone is called when the command that maps runs.
func (m *mapping) setRedZone(p *Platform) {
	b := m.buffer
	b.storage.mapsBegun++
	m.redZone = redZone{dataCommands: p.scheduler.dataCommands(), mapsBegun: b.storage.mapsBegun}
	m.redZone.alone = !slices.ContainsFunc(b.storage.mappings, func(other *mapping) bool { return other.active })
	// The host may write the last row of an image up to its pitch, and its own memory at any time.
	if !p.checksBounds() || b.Image != nil || b.Flags&UseHostPtr != 0 {
		return
	}
	data, margin := m.bytesAfter()
	for i := range margin {
		margin[i] = canary
	}
	m.redZone.hasCanary = len(margin) > 0
	p.ownership.lastMapping = m
	if !b.isFineGrained() && m.redZone.alone {
		m.redZone.saved = slices.Clone(data)
	}
}

// isUndisturbed reports whether no command and no other mapping can have changed the buffer since the mapping began.
func (m *mapping) isUndisturbed(p *Platform) bool {
	zone := &m.redZone
	return zone.alone && zone.dataCommands == p.scheduler.dataCommands() && zone.mapsBegun == m.buffer.storage.mapsBegun
}

// isOverrun reports whether the host has written to the end of the red zone of a mapping, which may be nil. It may then
// have gone on into other buffers, and that is not reported as well.
func (m *mapping) isOverrun() bool {
	if m == nil || !m.active || !m.redZone.hasCanary || m.buffer.storage == nil {
		return false
	}
	margin := m.buffer.storage.Margin()
	return margin[len(margin)-1] != canary
}

// checkRedZone is called when the command that unmaps runs.
func (m *mapping) checkRedZone(e *Event) {
	p, zone := e.platform, m.redZone
	var before, now []byte
	switch {
	case zone.hasCanary:
		_, now = m.bytesAfter()
		before = slices.Repeat([]byte{canary}, len(now))
	case zone.saved != nil && m.isUndisturbed(p):
		now, _ = m.bytesAfter()
		before = zone.saved
	}
	overrun := len(now)
	for overrun > 0 && now[overrun-1] == before[overrun-1] {
		overrun--
	}
	if overrun > 0 {
		p.report(finding.Finding{
			Kind: finding.OutOfBounds, Severity: finding.Error,
			Message: "the host wrote past the end of a mapping of " + m.buffer.Kind().withArticle(),
			Detail: fmt.Sprintf("at least %s past the end of its %d bytes, before this call",
				finding.Plural(uint64(overrun), "byte"), m.layout.width),
			Related: []finding.Related{m.place()},
		}, e.created)
	}
}
