package cl

import (
	"cmp"

	"clinic/internal/check/mistyped"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
	"clinic/internal/opencl/cl/order"
)

// A Buffer is a buffer, a sub-buffer, an image, or a block of shared virtual memory.
type Buffer struct {
	Header
	Context *Context
	Flags   MemFlags // as the host gave them, with those that it inherits from its parent
	Parent  *Buffer  // of a sub-buffer, or of an image in the memory of another object
	Image   *Image   // nil unless it is one
	Size    uint64
	// Properties is the list that the host gave, with its terminator.
	Properties []uint64

	storage *storage
	offset  uint64  // within the storage
	block   *Buffer // the SVM block whose memory it uses through CL_MEM_USE_HOST_PTR, or nil
	foundBy uint64  // the number of the last launch that has reached it through an address
	// seenAs is the type of the numbers for which the last launch has taken the contents, or the zero value.
	seenAs mistyped.Number
	// storageAddress is set when the buffer is destroyed, as its launches may still be retraced.
	storageAddress uint64

	isBlock bool    // it is a block of shared virtual memory (SVM), from clSVMAlloc
	lastUse *Event  // only for a block: the last transfer or launch that has started to use it
	buffers uint32  // only for a block: counts the buffers in its memory, each of which is one of its uses
	unified Unified // zero unless the block is one of unified shared memory
}

// storage is the memory of a buffer, which its sub-buffers and images share, and what is known about that memory.
type storage struct {
	*memory.Allocation
	mappings  []*mapping
	history   order.History[commandInfo]
	claimants claimants
	mapsBegun uint64 // counts the map commands that have run

	exposure
	array   *hostArray     // nil unless the memory is the host's
	writing kernel.Writing // how commands have written it, while parts of it were unwritten
}

func newStorage(size uint64) (*storage, error) {
	allocation, err := memory.AllocateExposed(size)
	if err != nil {
		return nil, MemObjectAllocationFailure.Because("%v", err)
	}
	return &storage{Allocation: allocation}, nil
}

var bufferKind = &Kind{"buffer", "cl_mem", "buffer", "clReleaseMemObject", InvalidMemObject}

// Kind implements Object.
func (b *Buffer) Kind() *Kind {
	switch {
	case b == nil:
	case b.isUnified():
		return unifiedKind
	case b.isBlock:
		return blockKind
	case b.Image != nil:
		return imageKind
	}
	return bufferKind
}

// owner returns the object that b keeps alive, as the host can ask b for it.
func (b *Buffer) owner() Object {
	if b.Parent != nil {
		return b.Parent
	}
	return b.Context
}

func (b *Buffer) retire() {
	if b.isBlock {
		b.lastUse = nil
		b.platform.shared.quarantine(b)
	}
	dropHold(b.owner())
}

func (b *Buffer) destroy() {
	b.storageAddress = b.storage.Address()
	switch {
	case b.Parent != nil:
		b.forgetMappings()
	case b.block != nil:
		b.forgetMappings()
		b.block.buffers--
		endUse(b.block)
	default:
		b.platform.forgetInFlight(b)
		b.forgetMappings()
		b.freeOwnStorage()
	}
	b.storage = nil
	if !b.isBlock { // a block has only a hold on its context
		endUse(b.owner())
	}
}

// freeOwnStorage frees the storage of an object that has one of its own, which is then no longer found by its address.
func (b *Buffer) freeOwnStorage() {
	switch {
	case b.isBlock:
		b.platform.shared.blocks.remove(b)
	case b.storage.array != nil:
		defer b.storage.array.end() // last, as it may free the host's block, which must have no guard by then
	default:
		b.Context.buffers.remove(b)
	}
	b.platform.freeStorage(b.storage)
}

func (c *Context) checkSize(size uint64) error {
	if size == 0 {
		return InvalidBufferSize.Because("the size is 0").
			Hinting("a kernel argument may be NULL in place of an empty buffer")
	}
	if breach := limit.Buffer(&c.platform.Device, size); breach != nil {
		return refusalFor(breach)
	}
	return nil
}

// NewBuffer creates a buffer.
func (c *Context) NewBuffer(at finding.HostCall, flags MemFlags, size uint64, host Address) (*Buffer, error) {
	if err := cmp.Or(flags.Validate(), c.checkSize(size), flags.checkHostPointer(host)); err != nil {
		return nil, err
	}
	b := &Buffer{Context: c, Flags: flags, Size: size}
	return b, b.create(at, host, linear(0, size), linear(0, size))
}

// create gives a new buffer its memory, and the host its first reference. With CL_MEM_COPY_HOST_PTR, the bytes are
// copied from a range relative to the host's pointer, to a range of the buffer.
func (b *Buffer) create(at finding.HostCall, host Address, from, to stridedRange) (err error) {
	c, p := b.Context, b.Context.platform
	source := operand{layout: from.shifted(uint64(host))}
	valid := source.addresses()
	block := p.shared.blockHolding(host)
	var uploaded *upload
	if host != 0 && (block == nil || b.Flags&UseHostPtr == 0) {
		valid = p.validPart(c, pointerUse{at, "host_ptr", valid, false})
		if valid == source.addresses() {
			uploaded = p.newUpload(at, source.layout, true)
		} else {
			b.Flags = b.Flags&^UseHostPtr | CopyHostPtr // or commands would overrun the host's memory
		}
	}
	if b.Flags&CopyHostPtr != 0 {
		p.checkCopiedSource(at, source.layout)
	}
	switch {
	case b.Flags&UseHostPtr == 0:
		err = b.allocate(source, valid, to)
	case block != nil:
		err = b.useBlock(block, block.offsetOf(host))
	default:
		host.probe(b.Size)
		b.adopt(host)
	}
	if err != nil {
		return err
	}
	if b.Flags&UseHostPtr == 0 {
		c.buffers.add(b)
		uploaded.markUnwritten(operand{b, to, true})
	}
	if b.Flags&hostAccess != 0 {
		c.platform.expectVersion(at, "1.2", accessNames[b.Flags&hostAccess])
	}
	keepParent(c)
	c.platform.publish(b, at)
	if s := b.storage; s.array != nil {
		s.owner = b
		p.beginWatchInCall(s)
		if s.watch != nil && s.Size() <= maxCompared {
			s.watch.unwritten = uploaded.findUnwritten(operand{b, to, true})
		}
	}
	return nil
}

// allocate gives a new buffer memory of its own. With CL_MEM_COPY_HOST_PTR it copies the host's valid addresses there.
func (b *Buffer) allocate(host operand, valid memory.Range, to stridedRange) (err error) {
	b.storage, err = newStorage(b.Size)
	if err != nil || b.Flags&CopyHostPtr == 0 {
		return err
	}
	err = catchFaults(func() error {
		copyValid(host, operand{b, to, true}, valid)
		return nil
	})
	if err != nil {
		b.storage.Free()
	}
	return err
}

// useBlock places a new buffer in an SVM block, which its host_ptr points into.
func (b *Buffer) useBlock(block *Buffer, offset uint64) error {
	switch {
	case block.retired():
		return usedAfterFree("host_ptr", block)
	case b.Size > block.Size-offset:
		return InvalidBufferSize.Because("the size is %d, but host_ptr is %s before the end of its SVM block",
			b.Size, finding.Plural(block.Size-offset, "byte")).
			withRelated(creation(block))
	}
	b.block = block
	b.storage = block.storage
	b.offset = block.offset + offset
	block.buffers++
	use(block)
	return nil
}

// isFineGrained reports whether the memory is fine-grained SVM. The host writes that without telling OpenCL, so it
// always counts as written.
func (b *Buffer) isFineGrained() bool { return cmp.Or(b.block, b).Flags&FineGrained != 0 }

// UsesSVM reports whether the buffer lies in a block of shared virtual memory.
func (b *Buffer) UsesSVM() bool { return b.block != nil }

// contains refuses a region that does not lie within the buffer.
func (b *Buffer) contains(what string, region stridedRange) error {
	extent := region.extent()
	if extent.End <= b.Size {
		return nil
	}
	if extent.End == saturate.Overflow {
		return InvalidValue.Because("%s has an offset or a size so large that its end overflows", what).
			Hinting("a negative number may have been converted to size_t")
	}
	return InvalidValue.Because("%s spans bytes %d to %d, but the %s has %s",
		what, extent.Start, extent.End-1, b.Kind().Noun, finding.Plural(b.Size, "byte")).
		withRelated(creation(b))
}

// allowsHost refuses an access by the host that the buffer's flags forbid.
func (b *Buffer) allowsHost(write bool) error {
	verb, forbidding := "reads", HostWriteOnly|HostNoAccess
	if write {
		verb, forbidding = "writes", HostReadOnly|HostNoAccess
	}
	if b.Flags&forbidding == 0 {
		return nil
	}
	return InvalidOperation.Because("the host %s %s that is %s",
		verb, b.Kind().withArticle(), accessNames[b.Flags&forbidding]).
		withKind(finding.AccessViolation).withRelated(creation(b))
}

// HostPointer returns the host's memory that the buffer uses, or 0.
func (b *Buffer) HostPointer() Address {
	if b.Flags&UseHostPtr == 0 {
		return 0
	}
	return Address(b.addresses().Start)
}

func (b *Buffer) addresses() memory.Range {
	start := b.storage.Address() + b.offset
	return memory.Range{Start: start, End: start + b.Size}
}

// usedBy notes that a command starts to use the buffer. If the memory is that of an SVM block which the host has
// freed already, it returns that block, and otherwise nil.
func (b *Buffer) usedBy(e *Event) (freed *Buffer) {
	block := b.block
	if b.isBlock {
		block = b
	}
	if block == nil || block.retired() {
		return block
	}
	block.lastUse = e
	return nil
}

// viewFor returns the buffer as the kernel of a launch sees it, with the parts that the host has mapped.
func (b *Buffer) viewFor(e *Event) memory.View {
	v := b.releasedView()
	if freed := b.usedBy(e); freed != nil {
		v.Released = freed.released
		return v
	}
	needed := v.Range()
	if v.WriteOnly {
		needed = memory.Range{}
	}
	b.platform.take(b.storage, e, needed)
	if b.Flags&UseHostPtr != 0 {
		b.HostPointer().probe(b.Size) // a fault in machine code would end the process
	}
	v.Allocation = b.storage.Allocation
	v.Released = nil
	for _, m := range b.storage.mappings {
		if !m.active {
			continue
		}
		for _, bytes := range m.layout.byteSet() {
			v.Mappings = append(v.Mappings, memory.Mapping{Range: bytes, Writable: m.write, Call: m.at})
		}
	}
	return v
}

// bounds returns the object that a kernel must stay within. That is b itself, except for a sub-buffer in shared
// virtual memory: there it is the parent, because Khronos's tests follow pointers from one sub-buffer into the next.
func (b *Buffer) bounds() *Buffer {
	if b.block != nil && b.Parent != nil && b.Image == nil {
		return b.Parent
	}
	return b
}

// releasedView returns a view without memory. A kernel gets it for a buffer that the host had released before it
// enqueued the launch, so that any access is reported.
func (b *Buffer) releasedView() memory.View {
	bounds := b.bounds()
	return memory.View{
		Offset: bounds.offset, Size: bounds.Size,
		SubBuffer:    bounds.Parent != nil && b.Image == nil,
		Shared:       b.isBlock || b.block != nil && b.Image == nil,
		InHostMemory: b.Flags&UseHostPtr != 0,
		ReadOnly:     b.Flags&ReadOnly != 0, WriteOnly: b.Flags&WriteOnly != 0,
		Created: b.created, Released: b.released,
	}
}
