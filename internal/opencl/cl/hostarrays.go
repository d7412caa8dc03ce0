package cl

// This file checks the host memory that buffers use through CL_MEM_USE_HOST_PTR. A device may work on a copy of it,
// one for each buffer, or may use it where it is.

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A hostArray is the host memory of a buffer. It follows the commands as they are enqueued, so that its findings do not
// depend on when they run.
type hostArray struct {
	buffer *Buffer
	loan   *loan        // nil unless it is in a block from malloc
	others []*hostArray // those that overlap it

	// writer is the last command that may have written the buffer since the host last mapped or read it, or nil.
	writer finding.HostCall
	// outdatedBy is a command that may have written the array through another buffer, or nil.
	outdatedBy finding.HostCall
	outdater   *Buffer
}

// maxComparedArrays is how many of a context's newest arrays a new one is compared with.
const maxComparedArrays = 256

// adopt gives a new buffer the host's memory.
func (b *Buffer) adopt(host Address) {
	c := b.Context
	b.storage = &storage{Allocation: memory.Adopt(host.Bytes(b.Size))}
	a := &hostArray{buffer: b, loan: c.platform.borrow(uint64(host))}
	b.storage.array = a
	for _, other := range c.inHostMemory[max(len(c.inHostMemory)-maxComparedArrays, 0):] {
		if old := other.storage.array; !other.retired() && other.addresses().Overlaps(b.addresses()) {
			a.others = append(a.others, old)
			old.others = append(old.others, a)
			if old.writer != nil {
				a.outdatedBy = old.writer
				a.outdater = other
			}
		}
	}
	c.inHostMemory = append(c.inHostMemory, b)
}

// end is called when the buffer is destroyed.
func (a *hostArray) end() {
	b := a.buffer
	for _, other := range a.others {
		other.others = slices.DeleteFunc(other.others, func(same *hostArray) bool { return same == a })
	}
	if i := slices.Index(b.Context.inHostMemory, b); i >= 0 {
		b.Context.inHostMemory = slices.Delete(b.Context.inHostMemory, i, i+1)
	}
	if a.loan != nil && len(b.destructors) > 0 {
		a.loan.lastUse = nil // the callback tells the host that the commands are over
	}
	b.platform.giveBack(a.loan)
}

// freedByHost returns where the host has freed the memory of a buffer, or nil.
func (b *Buffer) freedByHost() finding.HostCall {
	if b.storage == nil || b.storage.array == nil || b.storage.array.loan == nil {
		return nil
	}
	return b.storage.array.loan.freed
}

// noteUse is called when a launch or a transfer is enqueued with the array's buffer.
func (a *hostArray) noteUse(e *Event, write bool) {
	a.checkCurrent(e)
	if a.loan != nil {
		a.loan.lastUse = e
		a.loan.communicates = nil
	}
	if !write {
		return
	}
	a.writer = e.created
	for _, other := range a.others {
		other.outdatedBy = e.created
		other.outdater = a.buffer
	}
}

// noteTransfer is noteUse for a transfer. After a read, the host has what earlier commands have written.
func (a *hostArray) noteTransfer(e *Event, write bool) {
	a.writer = nil
	a.noteUse(e, write)
}

// noteMapping is called when a command that maps the array's buffer is enqueued.
func (a *hostArray) noteMapping(e *Event) {
	a.checkCurrent(e)
	a.writer = nil
}

// checkCurrent reports a command on a buffer whose memory has been freed, or written through another buffer.
func (a *hostArray) checkCurrent(e *Event) {
	b, p := a.buffer, e.platform
	if freed := b.freedByHost(); freed != nil {
		p.report(finding.Finding{
			Kind: finding.UseAfterFree, Severity: finding.Error,
			Message: fmt.Sprintf("%s uses %s whose host memory has been freed",
				functionOf(e.created), b.Kind().withArticle()),
			Related: []finding.Related{related("released", "the memory was released", freed), creation(b)},
			Hint:    "CL_MEM_USE_HOST_PTR makes no copy: keep the memory, or use CL_MEM_COPY_HOST_PTR",
		}, e.created)
	}
	// A host may replace a buffer with a new one, and release the old one just after that.
	if a.outdatedBy == nil || a.outdater.retired() && a.outdater.serial < b.serial {
		return
	}
	p.report(finding.Finding{
		Kind: finding.AccessViolation, Severity: finding.Error,
		Message: fmt.Sprintf("%s uses %s whose host memory has been written through another memory object",
			functionOf(e.created), b.Kind().withArticle()),
		Detail: "both have CL_MEM_USE_HOST_PTR, and a device may keep a separate copy for each",
		Related: []finding.Related{
			related("other-access", "the other command was enqueued", a.outdatedBy), creation(b),
			related("origin", "the other "+a.outdater.Kind().Noun+" was created", a.outdater.created),
		},
		Hint: "make one buffer of the array, and use sub-buffers for its parts",
	}, e.created)
	for _, involved := range append(slices.Clone(a.others), a) { // one finding serves for these buffers
		involved.outdatedBy = nil
		involved.others = nil
	}
}

// useHostMemory is called when a launch is enqueued, for an argument that may lie in the host's memory.
func (l *launch) useHostMemory(param int) {
	arg := &l.args[param]
	if arg.host != 0 {
		l.borrowFor(uint64(arg.host))
	}
	b := arg.buffer
	if b == nil || arg.released || b.storage.array == nil {
		return
	}
	b.storage.array.noteUse(&l.event, l.code.Writes(param))
	address, needed := uint64(b.HostPointer()), l.code.Alignment(param)
	if b.Image != nil || needed == 0 || address%needed == 0 || !l.kernel.checked || !b.platform.checksBounds() {
		return
	}
	b.platform.report(finding.Finding{
		Kind: finding.Misaligned, Severity: finding.Warning, Kernel: l.code.Name,
		Message: fmt.Sprintf("the host memory of argument '%s' is not aligned to the %d bytes that the kernel needs",
			l.code.Params[param].Name, needed),
		Detail: fmt.Sprintf("it starts %s past such an address, and a device may use it where it is",
			finding.Plural(address%needed, "byte")),
		Related: []finding.Related{creation(b)},
		Hint:    "allocate the memory for CL_MEM_USE_HOST_PTR with aligned_alloc, or use vloadN and vstoreN",
	}, l.event.created)
}
