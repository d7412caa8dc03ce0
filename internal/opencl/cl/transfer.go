package cl

import (
	"slices"

	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
)

// An operand is the memory that a transfer reads or writes.
type operand struct {
	buffer *Buffer      // nil for the host's memory
	layout stridedRange // offsets in the buffer's storage, or the host's addresses
	write  bool
}

func (o operand) addresses() memory.Range {
	if o.buffer == nil {
		return o.layout.extent()
	}
	return o.layout.shifted(o.buffer.storage.Address()).extent()
}

func (o operand) appendClaims(claims []claim) []claim {
	if o.buffer == nil {
		return claims
	}
	return append(claims, claim{o.buffer.storage, o.layout.extent(), o.write})
}

// span returns the operand's bytes from the first to the last, with the gaps. If the operand is written, the caller
// must write all its rows.
func (o operand) span() []byte {
	extent := o.layout.extent()
	switch {
	case o.buffer == nil:
		return Address(extent.Start).Bytes(extent.Size())
	case !o.write:
		return o.buffer.storage.Part(extent, memory.Reading)
	case o.layout.hasGaps():
		return o.buffer.storage.Part(extent, memory.Changing)
	}
	return o.buffer.storage.Part(extent, memory.Replacing)
}

func (o operand) markWritten() {
	if o.buffer == nil || o.buffer.storage.IsWritten(o.layout.extent()) {
		return
	}
	for _, row := range o.layout.joined().eachRow() {
		o.buffer.storage.MarkWritten(row)
	}
}

// A transfer is the work of a command that reads, writes, copies or fills.
type transfer struct {
	operands []operand
	written  []memory.Range // the addresses of the operands that it writes
	blocking bool
	do       func()
	upload   *upload // nil unless its source is the host's, and is searched for unwritten bytes
}

func (t *transfer) acquire(e *Event) {
	for _, o := range t.operands {
		if o.write {
			t.written = append(t.written, o.addresses())
		}
		if o.buffer != nil {
			use(o.buffer)
			if array := o.buffer.storage.array; array != nil {
				array.noteTransfer(e, o.write)
			}
		} else if !t.blocking {
			e.platform.watchInFlight(e, o, t.operands)
		}
	}
}

func (t *transfer) release(*Event) {
	for _, o := range t.operands {
		if o.buffer != nil {
			endUse(o.buffer)
		}
	}
}

// take ends the watches of the transfer's memory. The host's side comes first, as it may be the buffer's own array.
func (t *transfer) take(e *Event) {
	for _, o := range t.operands {
		if o.buffer == nil {
			e.platform.takeAddresses(o.addresses(), o.write)
		}
	}
	for _, o := range t.operands {
		switch {
		case o.buffer == nil:
		case o.write:
			e.platform.take(o.buffer.storage, e, memory.Range{})
		default:
			e.platform.take(o.buffer.storage, e, o.layout.extent())
		}
	}
}

func (t *transfer) prepare(e *Event) {
	t.take(e)
	for _, o := range t.operands {
		if o.buffer == nil {
			if o.write {
				e.platform.shared.markWritten(o.layout)
			}
		} else if freed := o.buffer.usedBy(e); freed != nil {
			e.platform.reportError(usedAfterFree("when the command starts, its pointer", freed), e.created)
		} else {
			o.buffer.checkUnmapped(e, o)
		}
	}
}

func (t *transfer) run() error {
	t.do()
	return nil
}

func (t *transfer) record(e *Event) error {
	for _, o := range t.operands {
		e.platform.recordOperand(e, o)
	}
	if len(t.operands) != 2 || t.operands[0].write {
		return nil
	}
	switch from, to := t.operands[0], t.operands[1]; {
	case from.buffer == nil:
		t.upload.markUnwritten(to)
	case to.buffer == nil:
		e.platform.checkReadBack(e, from)
	default:
		to.buffer.storage.addWriting(from.buffer.storage.writing)
	}
	return nil
}

func (t *transfer) appendClaims(claims []claim) []claim {
	for _, o := range t.operands {
		claims = o.appendClaims(claims)
	}
	return claims
}

func (t *transfer) mayWrite(addresses memory.Range) bool {
	return slices.ContainsFunc(t.written, addresses.Overlaps)
}

func (t *transfer) touchesHost() bool {
	return slices.ContainsFunc(t.operands, func(o operand) bool {
		return o.buffer == nil || o.buffer.Flags&UseHostPtr != 0
	})
}

// operand returns a part of a buffer, if the request may use it.
func (r *Request) operand(what string, b *Buffer, region stridedRange, write bool) (operand, error) {
	if err := r.Queue.Context.owns(b, b.Context); err != nil {
		return operand{}, err
	}
	if b.Image != nil {
		return operand{}, InvalidMemObject.Because("the buffer is an image").withRelated(creation(b))
	}
	return operand{b, region.shifted(b.offset), write}, b.contains(what, region)
}

// A Direction says which way bytes go between a buffer and the host.
type Direction bool

// The directions, named from the host's side.
const (
	Read  Direction = false
	Write Direction = true
)

func (d Direction) choose(read, write CommandType) CommandType {
	if d == Write {
		return write
	}
	return read
}

// Transfer enqueues a read or a write of consecutive bytes.
func (r *Request) Transfer(direction Direction, b *Buffer, offset, size uint64, host Address) (*Event, error) {
	command := direction.choose(commandRead, commandWrite)
	return r.transfer(command, direction, b, linear(offset, size), host, linear(0, size))
}

// TransferRect enqueues a read or a write of a rectangular region.
func (r *Request) TransferRect(
	direction Direction, b *Buffer, inBuffer, inHost Rect, region [3]uint64, host Address,
) (*Event, error) {
	bufferLayout, err := inBuffer.layout("buffer", region)
	if err != nil {
		return nil, err
	}
	hostLayout, err := inHost.layout("host", region)
	if err != nil {
		return nil, err
	}
	return r.transfer(direction.choose(commandReadRect, commandWriteRect), direction, b, bufferLayout, host, hostLayout)
}

func (r *Request) transfer(
	command CommandType, direction Direction, b *Buffer, bufferLayout stridedRange,
	host Address, hostLayout stridedRange,
) (*Event, error) {
	device, err := r.operand("the transfer", b, bufferLayout, direction == Write)
	if err != nil {
		return nil, err
	}
	return r.exchange(command, device, host, hostLayout)
}

// exchange enqueues a transfer between an operand and the host's memory.
func (r *Request) exchange(command CommandType, device operand, host Address, hostLayout stridedRange) (*Event, error) {
	if host == 0 {
		return nil, InvalidValue.Because("ptr is NULL")
	}
	if err := device.buffer.allowsHost(device.write); err != nil {
		return nil, err
	}
	from, to := device, operand{layout: hostLayout.shifted(uint64(host)), write: !device.write}
	if to.addresses().End == saturate.Overflow {
		return nil, InvalidValue.Because("the region of host memory has an origin or a pitch so large that its " +
			"end overflows")
	}
	addresses := to.addresses()
	valid := r.Queue.platform.validPart(r.Queue.Context, pointerUse{r.At, "ptr", addresses, to.write})
	if device.write {
		from, to = to, from
	}
	if valid == addresses {
		return r.move(command, from, to)
	}
	// It counts as blocking so that the host's memory is not watched.
	t := &transfer{operands: []operand{from, to}, blocking: true, do: func() { copyValid(from, to, valid) }}
	return r.enqueue(&Event{Type: command}, t)
}

// Copy enqueues a copy of consecutive bytes.
func (r *Request) Copy(source, target *Buffer, sourceOffset, targetOffset, size uint64) (*Event, error) {
	return r.copy(commandCopy, source, target, linear(sourceOffset, size), linear(targetOffset, size))
}

// CopyRect enqueues a copy of a rectangular region.
func (r *Request) CopyRect(source, target *Buffer, inSource, inTarget Rect, region [3]uint64) (*Event, error) {
	from, err := inSource.layout("src", region)
	if err != nil {
		return nil, err
	}
	to, err := inTarget.layout("dst", region)
	if err != nil {
		return nil, err
	}
	if source == target && from.rowPitch != to.rowPitch && from.slicePitch != to.slicePitch {
		return nil, InvalidValue.Because("a copy within one buffer must have the same pitches on both sides")
	}
	return r.copy(commandCopyRect, source, target, from, to)
}

func (r *Request) copy(
	command CommandType, source, target *Buffer, sourceLayout, targetLayout stridedRange,
) (*Event, error) {
	from, err := r.operand("the source", source, sourceLayout, false)
	if err != nil {
		return nil, err
	}
	to, err := r.operand("the destination", target, targetLayout, true)
	if err != nil {
		return nil, err
	}
	return r.copyApart(command, from, to)
}

// copyApart enqueues a copy between two memory objects, unless its sides overlap.
func (r *Request) copyApart(command CommandType, from, to operand) (*Event, error) {
	if from.buffer.storage == to.buffer.storage {
		if common, found := from.layout.common(to.layout); found {
			return nil, MemCopyOverlap.Because("the source and the destination share %s of one %s",
				describeBytes(common), to.buffer.Kind().Noun).
				Hinting("copy through a second buffer")
		}
	}
	return r.move(command, from, to)
}

// move enqueues a transfer between two operands that have the same width, rows and slices.
func (r *Request) move(command CommandType, from, to operand) (*Event, error) {
	t := &transfer{operands: []operand{from, to}, blocking: r.Blocking, do: func() { copyRows(from, to) }}
	if p := r.Queue.platform; from.buffer == nil && to.buffer != nil {
		t.upload = p.newUpload(r.At, from.layout, p.scheduler.pending == 0 && len(r.After) == 0)
	}
	return r.enqueue(&Event{Type: command}, t)
}

// copyRows copies between two operands. Between buffers, bytes that were never written stay marked as such.
func copyRows(from, to operand) {
	if !from.layout.hasGaps() && !to.layout.hasGaps() {
		from.layout = from.layout.joined()
		to.layout = to.layout.joined()
	}
	if from.buffer == nil || to.buffer == nil || to.buffer.isFineGrained() {
		copyBytes(from, to)
		return
	}
	for n, source := range from.layout.eachRow() {
		to.buffer.storage.CopyFrom(to.layout.row(n).Start, from.buffer.storage.Allocation, source)
	}
}

// copyBytes is copyRows where all that is copied counts as written.
func copyBytes(from, to operand) {
	if from.layout.width == 0 {
		return
	}
	source, target := from.span(), to.span()
	for n, row := range from.layout.eachRow() {
		copy(target[to.layout.row(n).Start-to.layout.start:], source[row.Start-from.layout.start:][:row.Size()])
	}
	to.markWritten()
}
