package cl

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// The host's accesses cannot be seen. But the bytes just after a mapping should be the same at its end as at its start.
type beyond struct {
	// inner is those within the buffer. They tell only if no other command or mapping can have changed them.
	inner        []byte
	others, maps uint64
	// marked says that those after the buffer were set to the canary.
	marked bool
}

// canary is unlikely to be a byte of what the host writes.
const canary = 0xc1

func (s *scheduler) othersThanRemaps() uint64 { return s.started - s.remaps }

// following returns the bytes after the mapping, within its buffer's memory and after that.
func (m *mapping) following() (inner, margin []byte) {
	s, end := m.buffer.store, m.box.extent().End
	if end == s.Size() {
		return nil, s.Margin()
	}
	return s.Part(memory.Range{Start: end, End: min(end+memory.Alignment, s.Size())}, memory.Reading), nil
}

func (m *mapping) watchBeyond(p *Platform) {
	b := m.buffer
	// An image's last row may be written up to its pitch, and the host's own memory at any time.
	if b.store.maps++; !p.Options.Checks.Has(options.Bounds) || b.Image != nil || b.Flags&UseHostPtr != 0 {
		return
	}
	inner, margin := m.following()
	for i := range margin {
		margin[i] = canary
	}
	m.beyond = beyond{others: p.scheduler.othersThanRemaps(), maps: b.store.maps, marked: len(margin) > 0}
	if !b.hostWritesUnseen() && !slices.ContainsFunc(b.store.mappings, func(other *mapping) bool { return other.active }) {
		m.beyond.inner = slices.Clone(inner)
	}
}

func (m *mapping) checkBeyond(e *Event) {
	p, was := e.platform, m.beyond
	if was.others != p.scheduler.othersThanRemaps() || was.maps != m.buffer.store.maps {
		was.inner = nil
	}
	if !was.marked && was.inner == nil {
		return
	}
	now, margin := m.following()
	if was.marked {
		now, was.inner = margin, slices.Repeat([]byte{canary}, len(margin))
	}
	reach := len(now)
	for reach > 0 && now[reach-1] == was.inner[reach-1] {
		reach--
	}
	if reach > 0 {
		p.report(finding.Finding{
			Kind: finding.OutOfBounds, Severity: finding.Error,
			Message: "the host wrote past the end of a mapping of " + m.buffer.Kind().withArticle(),
			Detail:  fmt.Sprintf("at least %s past the end of %d, before this call", finding.Plural(uint64(reach), "byte"), m.box.width),
			Related: []finding.Related{m.place()},
		}, e.created)
	}
}
