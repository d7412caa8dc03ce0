package cl

// This file finds a host that touches memory which the device owns. The host knows the addresses of three kinds of such
// memory: the arrays of CL_MEM_USE_HOST_PTR, coarse-grained SVM, and buffers that it has once mapped.
//
// Between two commands that use it, such memory is watched, unless it is mapped for writing. Its whole pages get a
// guard, which gives the host's line. Its contents are also compared at the end of the watch, which finds the writes
// that no guard sees.
//
// The host may read its array, or SVM, for as long as no command has changed the bytes. It may also change its array,
// if a command that writes the buffer follows.

import (
	"bytes"
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
	"clinic/internal/sys/pages"
)

// An exposure is what a storage knows of the host's direct access to it.
type exposure struct {
	owner     *Buffer          // the object that findings name; nil if the host does not know the addresses
	lastUnmap finding.HostCall // nil if there has been none
	watch     *watch           // nil if none
	// owned is the start of the contents as they were when the host last owned them, or nil if that is not known.
	owned []byte
}

// A watch lasts from one command that uses a storage to the next.
type watch struct {
	storage  *storage
	mappings []*mapping // those for reading
	guard    *hostmemory.Guard
	contents []byte // their start, as it was when the watch began

	// unwritten are the offsets in a new buffer's array that count as unwritten, unless the host changes it after all.
	unwritten []memory.Range
	// writer is where the host has written its array, if a guard has seen that.
	writer   finding.HostCall
	reported bool
	orphaned bool // the buffer is gone, and the storage is freed when the watch ends
}

const (
	maxWatches = 32
	// maxCompared is how many bytes at the start of a storage are compared.
	maxCompared = 1 << 20
	// maxOrphan is the size of the largest storage that is kept after its buffer is gone.
	maxOrphan = 4 << 20
	// readSpan is how many bytes a fault is taken to read. It is the size of the widest vector.
	readSpan = 64
)

func (s *storage) addresses() memory.Range { return memory.Range{End: s.Size()}.Moved(0, s.Address()) }

// isLent reports whether the host's pointer to the storage stays valid without a mapping.
func (s *storage) isLent() bool { return s.array != nil || s.owner.isBlock }

func (s *storage) comparedPart() []byte {
	return s.Part(memory.Range{End: min(s.Size(), maxCompared)}, memory.Reading)
}

// beginWatch starts to watch an exposed storage that no running command uses, if that is possible and affordable.
func (p *Platform) beginWatch(s *storage) {
	if s.watch != nil {
		return
	}
	w := p.newWatch(s)
	if w == nil {
		s.owned = nil
		return
	}
	if s.owned == nil && s.isLent() {
		s.owned = w.contents
	}
	o := &p.ownership
	if len(o.watches) == maxWatches {
		p.expireWatch(o.watches[0])
	}
	o.watches = append(o.watches, w)
	s.watch = w

	readable := len(w.mappings) > 0 || s.isLent() && bytes.Equal(s.owned, w.contents)
	guarded := s.OwnPages()
	if s.array != nil {
		guarded = w.guardedPartOfArray(readable)
	}
	if guarded.Size() > 0 {
		touched := func(incident hostmemory.Incident) { p.judgeAccess(w, incident) }
		w.guard = p.addGuard(guarded, guard{readable: readable, touched: touched})
	}
}

// guardedPartOfArray returns the pages of an array from the first to the last that a command has changed. The host may
// use the others as it likes. Memory that is not from malloc gets no guard, as it may be a stack, or be moved by a
// garbage collector.
func (w *watch) guardedPartOfArray(readable bool) memory.Range {
	s := w.storage
	if loan := s.array.loan; readable || loan == nil || !loan.block.Contains(s.addresses()) {
		return memory.Range{}
	}
	if hostmemory.HostBypassesLibc() {
		return memory.Range{}
	}
	isUnchanged := func(address uint64) bool {
		page := memory.Range{Start: address, End: address + pages.Size()}.Moved(s.Address(), 0)
		return bytes.Equal(s.owned[page.Start:page.End], w.contents[page.Start:page.End])
	}
	changed := memory.Range{End: uint64(len(w.contents))}.Moved(0, s.Address()).Inner(pages.Size())
	for changed.Size() > 0 && isUnchanged(changed.Start) {
		changed.Start += pages.Size()
	}
	for changed.Size() > 0 && isUnchanged(changed.End-pages.Size()) {
		changed.End -= pages.Size()
	}
	return changed
}

func (p *Platform) newWatch(s *storage) *watch {
	isHosts := func(m *mapping) bool { return m.awaited == nil && !m.unmapping }
	isWritable := func(m *mapping) bool { return m.write && isHosts(m) }
	if !p.checksBounds() || !p.mayWatchHost() || slices.ContainsFunc(s.mappings, isWritable) ||
		!p.ownership.guarding.grants(s.owner.created, s.Size()) {
		return nil
	}
	w := &watch{storage: s}
	for _, m := range s.mappings {
		if isHosts(m) {
			w.mappings = append(w.mappings, m)
		}
	}
	err := catchFaults(func() error {
		w.contents = slices.Clone(s.comparedPart())
		return nil
	})
	if err != nil {
		return nil // the host has unmapped its array, which the next command reports
	}
	return w
}

// beginWatchInCall is beginWatch for a call of the host's, during which a command may be running.
func (p *Platform) beginWatchInCall(s *storage) {
	if p.scheduler.running == nil {
		p.beginWatch(s)
	}
}

// stopWatch ends a watch without a comparison.
func (p *Platform) stopWatch(w *watch) {
	p.liftGuard(w.guard)
	p.ownership.watches = slices.DeleteFunc(p.ownership.watches, func(other *watch) bool { return other == w })
	w.storage.watch = nil
	if w.orphaned {
		w.storage.Free()
	}
}

// expireWatch ends a watch although no command needs the memory. An array may be gone, or be the host's again.
func (p *Platform) expireWatch(w *watch) {
	p.liftGuard(w.guard)
	if w.storage.array == nil {
		p.compare(w, w.storage.owner.created, memory.Range{})
	}
	w.storage.owned = nil
	p.stopWatch(w)
}

// endWatchFor ends a storage's watch for a call or its command, which depends on the contents at some offsets.
func (p *Platform) endWatchFor(s *storage, at finding.HostCall, needed memory.Range) {
	if w := s.watch; w != nil {
		p.stopWatch(w)
		p.compare(w, at, needed)
	}
}

// take is called when a command starts to use a storage, and depends on the contents at some offsets.
func (p *Platform) take(s *storage, e *Event, needed memory.Range) {
	if s.owner == nil {
		return
	}
	p.endWatchFor(s, e.created, needed)
	p.takeAddresses(s.addresses(), true)
	p.ownership.taken = append(p.ownership.taken, s)
}

// takeAddresses is called when a command starts to use memory through a pointer of the host's.
func (p *Platform) takeAddresses(addresses memory.Range, write bool) {
	o := &p.ownership
	for i := len(o.watches) - 1; i >= 0; i-- {
		if w := o.watches[i]; !w.orphaned && w.storage.addresses().Overlaps(addresses) {
			w.storage.owned = nil
			p.stopWatch(w)
		}
	}
	p.liftGuardsWithin(addresses, write)
}

// watchTaken is called when a command has run.
func (p *Platform) watchTaken() {
	o := &p.ownership
	for _, s := range o.taken {
		p.beginWatch(s)
	}
	clear(o.taken)
	o.taken = o.taken[:0]
}

// freeStorage frees the storage of an object that is destroyed. One that has been mapped is kept for as long as it is
// watched, so that a stale pointer into it is still caught.
func (p *Platform) freeStorage(s *storage) {
	w := s.watch
	if w != nil && w.guard != nil && !s.isLent() && len(w.mappings) == 0 && s.Size() <= maxOrphan {
		w.orphaned = true
		return
	}
	if w != nil {
		p.expireWatch(w)
	}
	s.owned = nil
	s.Free()
}

// compare reports the host's changes during a watch. A change of an array counts only at the offsets that are needed.
func (p *Platform) compare(w *watch, at finding.HostCall, needed memory.Range) {
	s := w.storage
	now := s.comparedPart()
	if w.writer == nil && bytes.Equal(now, w.contents) {
		for _, run := range w.unwritten {
			s.MarkUnwritten(run)
		}
		return
	}
	s.owned = nil
	if s.array != nil {
		s.MarkWritten(memory.Range{End: s.Size()})
	}
	offset, changed := firstChange(w.contents, now, memory.Range{End: s.Size()})
	if s.array != nil && (!changed || w.mappingAt(offset) == nil) {
		offset, changed = firstChange(w.contents, now, needed)
	}
	if !changed {
		return
	}
	if w.writer != nil {
		p.reportAccess(w, w.writer, offset, true, "")
	} else {
		p.reportAccess(w, at, offset, true, "; the change was found at this call")
	}
}

// firstChange returns the first offset within a part at which two versions of some contents differ.
func firstChange(before, after []byte, part memory.Range) (offset uint64, found bool) {
	for offset = part.Start; offset < min(part.End, uint64(len(before))); offset++ {
		if before[offset] != after[offset] {
			return offset, true
		}
	}
	return 0, false
}

func (w *watch) mappingAt(offset uint64) *mapping {
	for _, m := range w.mappings {
		if m.holds(offset) {
			return m
		}
	}
	return nil
}

// judgeAccess is called for an access of the host's to a guarded page.
func (p *Platform) judgeAccess(w *watch, incident hostmemory.Incident) {
	s := w.storage
	touched := incident.Bytes.Within(s.addresses()).Moved(s.Address(), 0)
	switch {
	case touched.Size() == 0:
	case incident.Act == hostmemory.Write && s.array != nil:
		if w.writer == nil {
			w.writer = incident.At
		}
	case incident.Act == hostmemory.Write || !s.isLent():
		p.reportAccess(w, incident.At, touched.Start, incident.Act == hostmemory.Write, "")
	case w.writer == nil:
		touched.End = max(touched.End, touched.Start+readSpan)
		if offset, changed := firstChange(s.owned, w.contents, touched); changed {
			p.reportAccess(w, incident.At, offset, false, ", which a command has written")
		}
	}
}

// reportAccess reports the first wrong access during a watch.
func (p *Platform) reportAccess(w *watch, at finding.HostCall, offset uint64, write bool, remark string) {
	s := w.storage
	if write {
		s.MarkWritten(memory.Range{End: s.Size()}) // or the kernel that reads the host's values would be blamed too
	}
	if w.reported {
		return
	}
	w.reported = true
	if m := p.ownership.lastMapping; m.isOverrun() && m.buffer.storage != s {
		return
	}
	b := s.owner
	doing := "the host " + verb(write)
	f := finding.Finding{
		Kind: finding.AccessViolation, Severity: finding.Error,
		Detail:  fmt.Sprintf("at byte %d of its %d bytes%s", offset-min(offset, b.offset), b.Size, remark),
		Related: []finding.Related{creation(b)},
	}
	awaited := s.awaitedMapAt(offset)
	switch m := w.mappingAt(offset); {
	case awaited != nil:
		f.Message = doing + " through the pointer of a non-blocking mapping before it has waited for that command"
		f.Related = []finding.Related{awaited.place()}
		f.Hint = "wait for the command's event before using the pointer, or make the call blocking"
	case m != nil:
		f = writtenAgainstFlags(m, f.Detail)
	case s.array != nil:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s the memory of a CL_MEM_USE_HOST_PTR %s without mapping it", doing, b.Kind().Noun)
		f.Hint = "a device may work on a copy of that memory, which only mapping and unmapping keep up to date"
	case b.isBlock && b.retired():
		f.Kind = finding.UseAfterFree
		f.Message = doing + " " + b.Kind().withArticle() + " that has been freed"
		f.Related = append(f.Related, related("released", "the block was freed", b.released))
		f.Hint = "free the block after the last access"
	case b.isUnified():
		f.Message = doing + " a USM block of the device's"
		f.Hint = "only the device can access such a block; copy it with a command, or allocate it as shared memory"
	case b.isBlock:
		f.Message = doing + " a coarse-grained SVM block without mapping it"
		f.Hint = "call clEnqueueSVMMap and wait for it, or allocate the block with CL_MEM_SVM_FINE_GRAIN_BUFFER"
	case len(w.mappings) > 0 || s.lastUnmap == nil:
		f.Message = fmt.Sprintf("%s a part of %s that is not mapped", doing, b.Kind().withArticle())
		f.Hint = "the offset and the size of a mapping are in bytes"
	default:
		f.Message = fmt.Sprintf("%s through the pointer of a mapping that has ended", doing)
		f.Related = append(f.Related, related("released", "the "+b.Kind().Noun+" was unmapped", s.lastUnmap))
		f.Hint = "a mapped pointer is valid only from the end of its map command until it is unmapped; map it again"
	}
	p.report(f, at)
}

func writtenAgainstFlags(m *mapping, detail string) finding.Finding {
	return finding.Finding{
		Kind: finding.AccessViolation, Severity: finding.Error,
		Message: "the host writes through a mapping that is only for reading",
		Detail:  detail,
		Related: []finding.Related{m.place()},
		Hint:    "add CL_MAP_WRITE; without it a device does not get the changes",
	}
}
