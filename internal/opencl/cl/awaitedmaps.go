package cl

// A call that maps without blocking returns its pointer at once, but the memory is the host's only when it has seen the
// command end. Until then the storage is watched as if it had no such mapping.

import (
	"slices"

	"clinic/internal/core/memory"
)

// maxAwaitedMaps bounds the work for each wait. Any further mapping counts as the host's at once.
const maxAwaitedMaps = 32

// awaitMap is called when a command is enqueued that maps without blocking. An array of the host's needs no such care,
// as reading it is a finding only if a command has changed it.
func (p *Platform) awaitMap(m *mapping, e *Event) {
	o, s := &p.ownership, m.buffer.storage
	if len(o.awaitedMaps) == maxAwaitedMaps || s.array != nil || m.padded != nil || m.buffer.isFineGrained() {
		return
	}
	m.awaited = e
	o.awaitedMaps = append(o.awaitedMaps, m)
	if s.owner == nil {
		s.owner = m.buffer.root()
	}
	p.beginWatchInCall(s)
}

// handOverMaps gives the host the mappings whose commands it has seen end.
func (p *Platform) handOverMaps() {
	o := &p.ownership
	o.awaitedMaps = slices.DeleteFunc(o.awaitedMaps, func(m *mapping) bool {
		s := m.buffer.storage
		if s != nil && !m.unmapping && !p.hasSeen(m.awaited) {
			return false
		}
		if s == nil || m.unmapping {
			return true
		}
		p.endWatchFor(s, m.at, memory.Range{})
		m.awaited = nil
		p.beginWatchInCall(s)
		return true
	})
}

// awaitedMapAt returns a mapping of a byte that the host has not waited for, or nil.
func (s *storage) awaitedMapAt(offset uint64) *mapping {
	for _, m := range s.mappings {
		if m.awaited != nil && !m.unmapping && m.holds(offset) {
			return m
		}
	}
	return nil
}
