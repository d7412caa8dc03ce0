package cl

import (
	"cmp"
	"slices"

	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
)

// An operand is the memory that a transfer reads or writes.
type operand struct {
	buffer *Buffer // nil for the host's memory
	box    box     // within the buffer's store, or in addresses
	write  bool
}

func (o operand) addresses() memory.Range {
	if o.buffer == nil {
		return o.box.extent()
	}
	return o.box.shifted(o.buffer.store.Address()).extent()
}

// row returns one range of the operand's box. If the operand is written, all of the range must be.
func (o operand) row(r memory.Range) []byte {
	if o.buffer == nil {
		return Address(r.Start).Bytes(r.End - r.Start)
	}
	if o.write {
		return o.buffer.store.Part(r, memory.Replacing)
	}
	return o.buffer.store.Part(r, memory.Reading)
}

func (o operand) markWritten(r memory.Range) {
	if o.buffer != nil {
		o.buffer.store.MarkWritten(r)
	}
}

// A transfer is the work of a command that reads, writes, copies or fills.
type transfer struct {
	operands []operand
	blocking bool
	do       func()
}

func (t *transfer) acquire(e *Event) {
	for _, o := range t.operands {
		if o.buffer != nil {
			use(o.buffer)
		} else if !t.blocking {
			e.platform.lend(e, o, t.operands)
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

func (t *transfer) prepare(e *Event) {
	for _, o := range t.operands {
		if o.buffer == nil {
			if o.write {
				e.platform.shared.markShared(o.box)
			}
		} else if freed := o.buffer.usedBy(e); freed != nil {
			e.platform.explain(usedAfterFree("when the command starts, its pointer", freed), e.created)
		} else {
			o.buffer.checkUnmapped(e, o)
		}
	}
}

func (t *transfer) run() error {
	t.do()
	return nil
}

func (t *transfer) record(e *Event) {
	for _, o := range t.operands {
		e.platform.recordOperand(e, o)
	}
}

func (t *transfer) mayWrite(addresses memory.Range) bool {
	return slices.ContainsFunc(t.operands, func(o operand) bool { return o.write && o.addresses().Overlaps(addresses) })
}

func (t *transfer) touchesHost() bool {
	return slices.ContainsFunc(t.operands, func(o operand) bool { return o.buffer == nil || o.buffer.Flags&UseHostPtr != 0 })
}

// operand returns a part of a buffer, if the request may use it.
func (r *Request) operand(what string, b *Buffer, region box, write bool) (operand, error) {
	if err := r.Queue.Context.owns(b, b.Context); err != nil {
		return operand{}, err
	}
	if b.Image != nil {
		return operand{}, InvalidMemObject.Because("the buffer is an image").seeing(creation(b))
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
	return r.transfer(direction.choose(commandRead, commandWrite), direction, b, linear(offset, size), host, linear(0, size))
}

// TransferRect enqueues a read or a write of a rectangular region.
func (r *Request) TransferRect(direction Direction, b *Buffer, inBuffer, inHost Rect, region [3]uint64, host Address) (*Event, error) {
	bufferBox, err := inBuffer.box("buffer", region)
	if err != nil {
		return nil, err
	}
	hostBox, err := inHost.box("host", region)
	if err != nil {
		return nil, err
	}
	return r.transfer(direction.choose(commandReadRect, commandWriteRect), direction, b, bufferBox, host, hostBox)
}

func (r *Request) transfer(command CommandType, direction Direction, b *Buffer, bufferBox box, host Address, hostBox box) (*Event, error) {
	device, err := r.operand("the transfer", b, bufferBox, direction == Write)
	if err != nil {
		return nil, err
	}
	return r.exchange(command, device, host, hostBox)
}

// exchange enqueues a transfer between an operand and the host's memory.
func (r *Request) exchange(command CommandType, device operand, host Address, hostBox box) (*Event, error) {
	if host == 0 {
		return nil, InvalidValue.Because("ptr is NULL")
	}
	if err := device.buffer.allowsHost(device.write); err != nil {
		return nil, err
	}
	from, to := device, operand{box: hostBox.shifted(uint64(host)), write: !device.write}
	if to.addresses().End == saturate.Overflow {
		return nil, InvalidValue.Because("the region of host memory has an origin or a pitch so large that its end overflows")
	}
	if device.write {
		from, to = to, from
	}
	return r.move(command, from, to)
}

// Copy enqueues a copy of consecutive bytes.
func (r *Request) Copy(source, target *Buffer, sourceOffset, targetOffset, size uint64) (*Event, error) {
	return r.copy(commandCopy, source, target, linear(sourceOffset, size), linear(targetOffset, size))
}

// CopyRect enqueues a copy of a rectangular region.
func (r *Request) CopyRect(source, target *Buffer, inSource, inTarget Rect, region [3]uint64) (*Event, error) {
	from, err := inSource.box("src", region)
	if err != nil {
		return nil, err
	}
	to, err := inTarget.box("dst", region)
	if err != nil {
		return nil, err
	}
	if source == target && from.rowPitch != to.rowPitch && from.slicePitch != to.slicePitch {
		return nil, InvalidValue.Because("a copy within one buffer must have the same pitches on both sides")
	}
	return r.copy(commandCopyRect, source, target, from, to)
}

func (r *Request) copy(command CommandType, source, target *Buffer, sourceBox, targetBox box) (*Event, error) {
	from, err := r.operand("the source", source, sourceBox, false)
	if err != nil {
		return nil, err
	}
	to, err := r.operand("the destination", target, targetBox, true)
	if err != nil {
		return nil, err
	}
	return r.copyApart(command, from, to)
}

// copyApart enqueues a copy between two memory objects, unless its sides overlap.
func (r *Request) copyApart(command CommandType, from, to operand) (*Event, error) {
	if from.buffer.store == to.buffer.store {
		if common, found := from.box.bytes().Common(to.box.bytes()); found {
			return nil, MemCopyOverlap.Because("the source and the destination share %s of one %s", describeBytes(common), to.buffer.Kind().Noun).
				Hinting("copy through a second buffer")
		}
	}
	return r.move(command, from, to)
}

// move enqueues a transfer between two boxes of one shape.
func (r *Request) move(command CommandType, from, to operand) (*Event, error) {
	return r.enqueue(&Event{Type: command}, &transfer{operands: []operand{from, to}, blocking: r.Blocking, do: func() { copyRows(from, to) }})
}

func copyRows(from, to operand) {
	for n, source := range from.box.eachRow() {
		target := to.box.row(n)
		if from.buffer != nil && to.buffer != nil && !to.buffer.hostWritesUnseen() {
			to.buffer.store.CopyFrom(target.Start, from.buffer.store.Allocation, source)
			continue
		}
		copy(to.row(target), from.row(source))
		to.markWritten(target)
	}
}

// maxPattern is the size of OpenCL C's largest type.
const maxPattern = 128

func checkPattern(pattern Address, size uint64) error {
	switch {
	case pattern == 0:
		return InvalidValue.Because("pattern is NULL")
	case size == 0 || size > maxPattern || size&(size-1) != 0:
		return InvalidValue.Because("pattern_size is %d, but must be a power of two up to %d", size, maxPattern)
	}
	return nil
}

// Fill enqueues the repetition of a pattern, which the host may reuse at once.
func (r *Request) Fill(b *Buffer, pattern Address, patternSize, offset, size uint64) (*Event, error) {
	to, err := r.operand("the fill", b, linear(offset, size), true)
	if err := cmp.Or(err, checkPattern(pattern, patternSize)); err != nil {
		return nil, err
	}
	if offset%patternSize != 0 || size%patternSize != 0 {
		return nil, InvalidValue.Because("the offset %d and the size %d must be multiples of pattern_size, %d", offset, size, patternSize)
	}
	return r.fill(commandFill, to, slices.Clone(pattern.Bytes(patternSize)))
}

func (r *Request) fill(command CommandType, to operand, pattern []byte) (*Event, error) {
	return r.enqueue(&Event{Type: command}, &transfer{operands: []operand{to}, do: func() {
		for _, row := range to.box.eachRow() {
			bytes := to.row(row)
			for done := copy(bytes, pattern); done < len(bytes); {
				done += copy(bytes[done:], bytes[:done])
			}
			to.markWritten(row)
		}
	}})
}

// The flags of a migration.
const (
	migrateToHost    = 1 << 0
	migrateUndefined = 1 << 1
)

func checkMigration(objects int, flags uint64) error {
	if objects == 0 {
		return InvalidValue.Because("the list of what to migrate is empty")
	}
	if unknown := flags &^ (migrateToHost | migrateUndefined); unknown != 0 {
		return InvalidValue.Because("the flags have the unknown bits %#x", unknown)
	}
	return nil
}

// Migrate enqueues the move of buffers to the device or the host, which here share their memory.
func (r *Request) Migrate(buffers []*Buffer, flags uint64) (*Event, error) {
	if err := checkMigration(len(buffers), flags); err != nil {
		return nil, err
	}
	for _, b := range buffers {
		if err := r.Queue.Context.owns(b, b.Context); err != nil {
			return nil, err
		}
	}
	return r.enqueue(&Event{Type: commandMigrate}, nil)
}
