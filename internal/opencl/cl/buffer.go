package cl

import (
	"cmp"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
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

	store  *store
	offset uint64  // within the store
	block  *Buffer // whose memory it uses, through CL_MEM_USE_HOST_PTR

	shared  bool   // it is a block
	lastUse *Event // of a block: the last transfer or launch that started with it
}

// A store is what a buffer shares with its sub-buffers.
type store struct {
	*memory.Allocation
	mappings []*mapping
	history  order.History[actor]
	maps     uint64 // how many mappings have begun
}

func newStore(size uint64) (*store, error) {
	allocation, err := memory.AllocateExposed(size)
	if err != nil {
		return nil, MemObjectAllocationFailure.Because("%v", err)
	}
	return &store{Allocation: allocation}, nil
}

var bufferKind = &Kind{"buffer", "cl_mem", "buffer", "clReleaseMemObject", InvalidMemObject}

// Kind implements Object.
func (b *Buffer) Kind() *Kind {
	switch {
	case b == nil:
	case b.shared:
		return blockKind
	case b.Image != nil:
		return imageKind
	}
	return bufferKind
}

// owner is the object that the host can reach through b.
func (b *Buffer) owner() Object {
	if b.Parent != nil {
		return b.Parent
	}
	return b.Context
}

func (b *Buffer) retire() {
	if b.shared {
		b.lastUse = nil
		b.platform.shared.quarantine(b)
	}
	letGo(b.owner())
}

func (b *Buffer) destroy() {
	switch {
	case b.Parent != nil:
		b.forgetMappings()
	case b.block != nil:
		b.forgetMappings()
		endUse(b.block)
	default:
		b.platform.cancelLoans(b)
		if delete(b.Context.buffers, b); b.shared {
			b.platform.shared.remove(b)
		}
		b.store.Free()
	}
	if b.store = nil; !b.shared {
		endUse(b.owner())
	}
}

func (c *Context) checkSize(size uint64) error {
	if size == 0 {
		return InvalidBufferSize.Because("the size is 0").Hinting("a kernel argument may be NULL in place of an empty buffer")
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

// create gives a new buffer its memory, and the host its first reference. With CL_MEM_COPY_HOST_PTR one box is copied to the other.
func (b *Buffer) create(at finding.HostCall, host Address, from, to box) (err error) {
	c := b.Context
	switch block := c.platform.shared.blockHolding(host); {
	case b.Flags&UseHostPtr == 0:
		err = b.allocate(operand{box: from.shifted(uint64(host))}, to)
	case block != nil:
		err = b.useBlock(block, block.offsetOf(host))
	default:
		host.probe(b.Size)
		b.store = &store{Allocation: memory.Adopt(host.Bytes(b.Size))}
	}
	if err != nil {
		return err
	}
	if b.block == nil {
		c.buffers[b] = struct{}{}
	}
	if b.Flags&hostAccess != 0 {
		c.platform.expectVersion(at, "1.2", accessNames[b.Flags&hostAccess])
	}
	adopt(c)
	c.platform.publish(b, at)
	return nil
}

func (b *Buffer) allocate(host operand, to box) (err error) {
	if b.store, err = newStore(b.Size); err != nil || b.Flags&CopyHostPtr == 0 {
		return err
	}
	if err = guarded(func() error { copyRows(host, operand{b, to, true}); return nil }); err != nil {
		b.store.Free()
	}
	return err
}

func (b *Buffer) useBlock(block *Buffer, offset uint64) error {
	switch {
	case block.retired():
		return usedAfterFree("host_ptr", block)
	case b.Size > block.Size-offset:
		return InvalidBufferSize.Because("the size is %d, but host_ptr is %s before the end of its SVM block", b.Size, finding.Plural(block.Size-offset, "byte")).
			seeing(creation(block))
	}
	b.block, b.store, b.offset = block, block.store, block.offset+offset
	use(block)
	return nil
}

// hostWritesUnseen reports whether the memory is fine-grained, and so always counts as written.
func (b *Buffer) hostWritesUnseen() bool { return cmp.Or(b.block, b).Flags&FineGrained != 0 }

// UsesSVM reports whether the buffer lies in a block of shared virtual memory.
func (b *Buffer) UsesSVM() bool { return b.block != nil }

// Origin returns where a sub-buffer starts in its parent, and otherwise 0.
func (b *Buffer) Origin() uint64 {
	if b.Parent == nil {
		return 0
	}
	return b.offset - b.Parent.offset
}

// NewSubBuffer creates a buffer that is a part of b.
func (b *Buffer) NewSubBuffer(at finding.HostCall, flags MemFlags, origin, size uint64) (*Buffer, error) {
	if b.Parent != nil || b.Image != nil {
		return nil, InvalidMemObject.Because("the buffer is itself a sub-buffer, or is an image").seeing(creation(b))
	}
	flags, err := b.inherit(flags)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, InvalidBufferSize.Because("the size of the region is 0")
	}
	if err := b.contains("the region", linear(origin, size)); err != nil {
		return nil, err
	}
	if alignment := b.platform.Device.BaseAlignment; origin%alignment != 0 {
		return nil, b.platform.beyond(MisalignedSubBufferOffset, finding.Plural(alignment, "byte"), "the origin %d is not a multiple of", origin).
			Hinting("CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits")
	}
	return b.newPart(at, &Buffer{Flags: flags, Size: size}, origin), nil
}

// newPart completes an object in the memory of b.
func (b *Buffer) newPart(at finding.HostCall, part *Buffer, origin uint64) *Buffer {
	part.Context, part.Parent, part.store, part.offset, part.block = b.Context, b, b.store, b.offset+origin, b.block
	adopt(b)
	b.platform.publish(part, at)
	return part
}

// inherit completes the flags of an object in the memory of b, which may allow less than its parent's but not more.
func (b *Buffer) inherit(flags MemFlags) (MemFlags, error) {
	if err := flags.Validate(); err != nil {
		return 0, err
	}
	if flags&hostPtrUse != 0 {
		return 0, InvalidValue.Because("the object takes the CL_MEM_*_HOST_PTR flags from its parent, and cannot have its own")
	}
	for _, group := range []MemFlags{kernelAccess, hostAccess} {
		switch own, parent := flags&group, b.Flags&group; {
		case own == 0:
			flags |= parent
		case own != parent && own != HostNoAccess && parent != 0 && parent != ReadWrite:
			return 0, InvalidValue.Because("the object cannot be %s when its parent is %s", accessNames[own], accessNames[parent]).
				seeing(creation(b))
		}
	}
	return flags | b.Flags&hostPtrUse, nil
}

// contains refuses a box that does not lie within the buffer.
func (b *Buffer) contains(what string, region box) error {
	extent := region.extent()
	if extent.End <= b.Size {
		return nil
	}
	if extent.End == saturate.Overflow {
		return InvalidValue.Because("%s has an offset or a size so large that its end overflows", what).
			Hinting("a negative number may have been converted to size_t")
	}
	return InvalidValue.Because("%s spans bytes %d to %d, but the %s has %s", what, extent.Start, extent.End-1, b.Kind().Noun, finding.Plural(b.Size, "byte")).
		seeing(creation(b))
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
	return InvalidOperation.Because("the host %s %s that is %s", verb, b.Kind().withArticle(), accessNames[b.Flags&forbidding]).
		as(finding.AccessViolation).seeing(creation(b))
}

// HostPointer returns the host's memory that the buffer uses, or 0.
func (b *Buffer) HostPointer() Address {
	if b.Flags&UseHostPtr == 0 {
		return 0
	}
	return Address(b.addresses().Start)
}

func (b *Buffer) addresses() memory.Range {
	start := b.store.Address() + b.offset
	return memory.Range{Start: start, End: start + b.Size}
}

// usedBy notes that a command starts with the buffer. It returns the block that the host has freed too early, or nil.
func (b *Buffer) usedBy(e *Event) (freed *Buffer) {
	block := b.block
	if b.shared {
		block = b
	}
	if block == nil || block.retired() {
		return block
	}
	block.lastUse = e
	return nil
}

// viewFor shows the buffer to a launch.
func (b *Buffer) viewFor(e *Event) memory.View {
	v := b.releasedView()
	if freed := b.usedBy(e); freed != nil {
		v.Released = freed.released
		return v
	}
	if b.Flags&UseHostPtr != 0 {
		b.HostPointer().probe(b.Size) // a fault in machine code would end the process
	}
	v.Allocation, v.Released = b.store.Allocation, nil
	for _, m := range b.store.mappings {
		if !m.active {
			continue
		}
		for _, bytes := range m.box.bytes() {
			v.Mappings = append(v.Mappings, memory.Mapping{Range: bytes, Writable: m.write, Call: m.at})
		}
	}
	return v
}

// bounds returns the object that a kernel must stay within. In shared memory
// that is the parent of a sub-buffer, as Khronos's tests go from one part to the next.
func (b *Buffer) bounds() *Buffer {
	if b.block != nil && b.Parent != nil && b.Image == nil {
		return b.Parent
	}
	return b
}

// releasedView shows a kernel a buffer that was released before its launch was enqueued.
func (b *Buffer) releasedView() memory.View {
	bounds := b.bounds()
	return memory.View{
		Offset: bounds.offset, Size: bounds.Size, SubBuffer: bounds.Parent != nil && b.Image == nil, Shared: b.shared || b.block != nil && b.Image == nil,
		ReadOnly: b.Flags&ReadOnly != 0, WriteOnly: b.Flags&WriteOnly != 0,
		Created: b.created, Released: b.released,
	}
}
