package cl

// GPUs pad the rows of a mapped image, and a host that ignores the pitch that it is given fails there. So an image
// whose rows would get padding is mapped as a padded copy, and a write to the padding is reported.

import (
	"bytes"
	"fmt"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// mappedRowAlignment divides the row pitch of a padded copy.
const mappedRowAlignment = 256

// paddedRows is the copy that the host gets.
type paddedRows struct {
	storage *storage
	layout  stridedRange // offsets in that storage
}

// paddedLayout returns how the pixels lie in their copy, if they need one. An image in the memory of the host or of a
// buffer has the pitches that the host has chosen.
func (p Pixels) paddedLayout() (layout stridedRange, needed bool) {
	b := p.Image
	layout = b.Image.layout([3]uint64{}, p.Region)
	if b.Flags&UseHostPtr != 0 || b.Parent != nil || layout.rows*layout.slices == 1 ||
		layout.rowPitch%mappedRowAlignment == 0 {
		return layout, false
	}
	layout.rowPitch += mappedRowAlignment - layout.rowPitch%mappedRowAlignment
	layout.slicePitch = layout.rowPitch * layout.rows
	return layout, true
}

// MappedShape is Image.Shape with the pitches that a mapping of the pixels has.
func (p Pixels) MappedShape() ImageShape {
	layout, _ := p.paddedLayout()
	mapped := *p.Image.Image
	mapped.Pitch = [2]uint64{layout.rowPitch, layout.slicePitch}
	return mapped.Shape()
}

func newPaddedRows(layout stridedRange) (*paddedRows, error) {
	s, err := newStorage(layout.slicePitch * layout.slices)
	if err != nil {
		return nil, err
	}
	return &paddedRows{s, layout}, nil
}

// rowAndPadding returns a row of the copy, and the bytes between it and the next.
func (c *paddedRows) rowAndPadding(n uint64) (row, padding []byte) {
	whole := c.storage.Bytes()[c.layout.row(n).Start:][:c.layout.rowPitch]
	return whole[:c.layout.width], whole[c.layout.width:]
}

// fillCopy is called when the command that maps runs.
func (m *mapping) fillCopy() {
	for n, source := range m.layout.eachRow() {
		row, padding := m.padded.rowAndPadding(n)
		copy(row, m.buffer.storage.Part(source, memory.Reading))
		memory.Repeat(padding, []byte{canary})
	}
}

// emptyCopy is called when the command that unmaps runs. It reports whether the host has kept to the pitch.
func (m *mapping) emptyCopy(e *Event) bool {
	p, c := e.platform, m.padded
	for n, target := range m.layout.eachRow() {
		row, _ := c.rowAndPadding(n)
		if m.write {
			copy(m.buffer.storage.Part(target, memory.Changing), row)
		} else if m.isUndisturbed(p) && !bytes.Equal(row, m.buffer.storage.Part(target, memory.Reading)) {
			p.report(writtenAgainstFlags(m, fmt.Sprintf("in row %d; the change was found at this call", n)), e.created)
			break
		}
	}
	isSpoilt := func(n uint64) bool {
		_, padding := c.rowAndPadding(n)
		return bytes.Count(padding, []byte{canary}) < len(padding)
	}
	// A host that gets as far as the last padding knows the pitch, and has filled all rows in one go.
	last := c.layout.rows*c.layout.slices - 1
	if !p.checksBounds() || isSpoilt(last) {
		return true
	}
	for n := range last {
		if isSpoilt(n) {
			p.report(finding.Finding{
				Kind: finding.OutOfBounds, Severity: finding.Error,
				Message: "the host wrote between the rows of a mapped image",
				Detail: fmt.Sprintf("after row %d, before this call; a row has %s, and the row pitch is %d",
					n, finding.Plural(c.layout.width, "byte"), c.layout.rowPitch),
				Related: []finding.Related{m.place()},
				Hint:    "step from row to row by the pitch that clEnqueueMapImage returns",
			}, e.created)
			return false
		}
	}
	return true
}

// dropCopy is called when a mapping is over. The host's pointer into the copy is stale from then on.
func (m *mapping) dropCopy() {
	if m.padded == nil {
		return
	}
	p, s := m.buffer.platform, m.padded.storage
	m.padded = nil
	p.forgetInFlightIf(func(transfer *inFlightMemory) bool { return transfer.extent.Overlaps(s.addresses()) })
	if s.lastUnmap != nil {
		s.owner = m.buffer
		p.beginWatchInCall(s)
	}
	p.freeStorage(s)
}
