package cl

// This file follows unwritten bytes across the boundary between the host and the device.
//
// clinic cannot see the host's writes. But new memory from malloc holds a pattern, or lies in pages that were never
// touched, and so does the unwritten part of a mapping. What still looks like that when the device gets it is
// unwritten. In the other direction, reading unwritten bytes back is a warning, as the host may never use them.

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/hostmemory"
)

// mayScan reports whether a call may search some bytes for unwritten ones.
func (p *Platform) mayScan(at finding.HostCall, size uint64) bool {
	return p.Options.Checks.Has(options.Uninit) && p.Options.On == "" && p.ownership.scanning.grants(at, size)
}

// An upload is the host's side of a copy to the device, which is searched for unwritten bytes.
type upload struct {
	layout    stridedRange   // addresses
	untouched []memory.Range // those among them that nobody had touched at the call
}

// newUpload is called before anything reads the host's memory. It returns nil if that is not to be searched.
// Final says that nothing will write the memory before it is copied.
func (p *Platform) newUpload(at finding.HostCall, layout stridedRange, final bool) *upload {
	if layout.width == 0 || !p.mayScan(at, layout.size()) {
		return nil
	}
	u := &upload{layout: layout}
	if final {
		u.untouched = hostmemory.FindUntouched(layout.extent())
	}
	return u
}

// findUnwritten returns the offsets of the unwritten bytes in the storage that they have been copied to.
func (u *upload) findUnwritten(to operand) (runs []memory.Range) {
	if u == nil || to.buffer.isFineGrained() {
		return nil
	}
	from := u.layout
	if !from.hasGaps() && !to.layout.hasGaps() {
		from = from.joined()
		to.layout = to.layout.joined()
	}
	for n, source := range from.eachRow() {
		target := to.layout.row(n)
		// Reading an untouched page would give it memory, so only the parts between those are searched.
		search := func(part memory.Range) {
			offsets := part.Moved(source.Start, target.Start)
			for _, run := range hostmemory.FindUnwritten(to.buffer.storage.Part(offsets, memory.Reading), part.Start) {
				runs = append(runs, run.Moved(0, offsets.Start))
			}
		}
		rest := source
		for _, untouched := range u.untouched {
			if untouched.Overlaps(source) {
				untouched = untouched.Within(source)
				search(memory.Range{Start: rest.Start, End: untouched.Start})
				runs = append(runs, untouched.Moved(source.Start, target.Start))
				rest.Start = untouched.End
			}
		}
		search(rest)
	}
	return runs
}

// markUnwritten is called when the bytes have been copied. The upload may be nil.
func (u *upload) markUnwritten(to operand) {
	for _, run := range u.findUnwritten(to) {
		to.buffer.storage.MarkUnwritten(run)
	}
}

// A blank is the part of a mapping for writing whose contents are undefined. The zero value has none.
type blank struct {
	filled []memory.Range // the offsets that hold the pattern
	saved  []byte         // the mapping's bytes from before that
	// fresh says that the mapping is too large for the pattern, and that all of it was unwritten.
	fresh bool
}

const maxFilledMapping, maxFilledRuns = 1 << 20, 1024

// markBlank is called before a new mapping for writing counts as written.
func (m *mapping) markBlank(p *Platform) {
	s, extent := m.buffer.storage, m.layout.extent()
	isDefined := !m.invalidates && s.IsWritten(extent)
	if isDefined || s.array != nil || m.buffer.isFineGrained() || !p.mayScan(m.at, extent.Size()) {
		return
	}
	if extent.Size() > maxFilledMapping {
		for run := range s.Unwritten(extent) {
			m.blank.fresh = run == extent && m.padded == nil
			break
		}
		return
	}
	for _, row := range m.layout.joined().eachRow() {
		if m.invalidates {
			m.blank.filled = append(m.blank.filled, row)
		} else {
			m.blank.filled = slices.AppendSeq(m.blank.filled, s.Unwritten(row))
		}
	}
	m.blank.filled = m.blank.filled[:min(len(m.blank.filled), maxFilledRuns)]
	m.blank.saved = slices.Clone(s.Part(extent, memory.Reading))
	for _, part := range m.blank.filled {
		hostmemory.FillUnwritten(s.Part(part, memory.Changing), s.Address()+part.Start)
	}
}

// checkBlank is called when a mapping ends. What the host has left alone gets its old bytes back, and if marks is set,
// counts as unwritten.
func (m *mapping) checkBlank(marks bool) {
	s := m.buffer.storage
	if m.blank.fresh {
		for _, run := range hostmemory.Untouched(m.addresses()) {
			s.MarkUnwritten(run.Moved(s.Address(), 0))
		}
	}
	for _, part := range m.blank.filled {
		for _, run := range hostmemory.FindUnwritten(s.Part(part, memory.Reading), s.Address()+part.Start) {
			run = run.Moved(0, part.Start)
			copy(s.Part(run, memory.Changing), m.blank.saved[run.Start-m.layout.start:])
			if marks {
				s.MarkUnwritten(run)
			}
		}
	}
	m.blank = blank{}
}

// addWriting notes how a command has written a storage.
func (s *storage) addWriting(w kernel.Writing) {
	s.writing.Scattered = s.writing.Scattered || w.Scattered
	s.writing.Record = max(s.writing.Record, w.Record)
}

// noteWritings is called when a launch has run. A kernel may also have copied the gaps of one buffer into another.
func (l *launch) noteWritings() {
	for _, b := range l.execution.foundBuffers {
		b.storage.addWriting(kernel.Writing{Scattered: l.code.WritesFound()})
	}
	for i := range l.args {
		b := l.args[i].buffer
		if b == nil || l.args[i].released || !l.code.Writes(i) ||
			b.storage.IsWritten(memory.Range{End: b.storage.Size()}) {
			continue
		}
		b.storage.addWriting(l.code.Writing(i))
		b.storage.addWriting(kernel.Writing{Scattered: l.code.WritesFound()})
		for source := range l.buffers {
			if !source.storage.IsWritten(memory.Range{End: source.storage.Size()}) {
				b.storage.addWriting(source.storage.writing)
			}
		}
	}
}

// checkReadBack warns if a command gives the host bytes that nobody has written.
func (p *Platform) checkReadBack(e *Event, from operand) {
	b, s := from.buffer, from.buffer.storage
	if s.IsWritten(from.layout.extent()) || s.writing.Scattered || p.ownership.sawError.Load() ||
		!p.mayScan(e.created, from.layout.size()) {
		return
	}
	var first memory.Range
	var total uint64
	for _, row := range from.layout.joined().eachRow() {
		for run := range s.Unwritten(row) {
			if run.Size() < s.writing.Record {
				continue
			}
			if total == 0 {
				first = run
			}
			total += run.Size()
		}
	}
	if total == 0 {
		return
	}
	p.report(finding.Finding{
		Kind: finding.Uninitialized, Severity: finding.Warning,
		Message: fmt.Sprintf("%s gives the host bytes of %s that nobody has written",
			functionOf(e.created), b.Kind().withArticle()),
		Detail: fmt.Sprintf("%d of its %s, first %s", total, finding.Plural(from.layout.size(), "byte"),
			describeBytes(first.Moved(b.offset, 0))),
		Related: []finding.Related{creation(b)},
		Hint:    "on a device they hold whatever was there: write every element, or fill the buffer first",
	}, e.created)
}
