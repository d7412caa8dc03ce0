package cl

import (
	"math/bits"

	"clinic/internal/cl/order"
	"clinic/internal/finding"
	"clinic/internal/memory"
)

// MemFlags is cl_mem_flags.
type MemFlags uint64

// The flags of a buffer.
const (
	ReadWrite     MemFlags = 1 << 0
	WriteOnly     MemFlags = 1 << 1
	ReadOnly      MemFlags = 1 << 2
	UseHostPtr    MemFlags = 1 << 3
	AllocHostPtr  MemFlags = 1 << 4
	CopyHostPtr   MemFlags = 1 << 5
	HostWriteOnly MemFlags = 1 << 7
	HostReadOnly  MemFlags = 1 << 8
	HostNoAccess  MemFlags = 1 << 9

	kernelAccess = ReadWrite | WriteOnly | ReadOnly
	hostPtrUse   = UseHostPtr | AllocHostPtr | CopyHostPtr
	hostAccess   = HostWriteOnly | HostReadOnly | HostNoAccess
)

var accessNames = map[MemFlags]string{
	ReadWrite:     "CL_MEM_READ_WRITE",
	WriteOnly:     "CL_MEM_WRITE_ONLY",
	ReadOnly:      "CL_MEM_READ_ONLY",
	HostWriteOnly: "CL_MEM_HOST_WRITE_ONLY",
	HostReadOnly:  "CL_MEM_HOST_READ_ONLY",
	HostNoAccess:  "CL_MEM_HOST_NO_ACCESS",
}

func (f MemFlags) validate() error {
	switch unknown := f &^ (kernelAccess | hostPtrUse | hostAccess); {
	case unknown != 0:
		return InvalidValue.Because("the flags have the bits %#x, which mean nothing for a buffer", unknown)
	case bits.OnesCount64(uint64(f&kernelAccess)) > 1:
		return InvalidValue.Because("CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY exclude each other")
	case bits.OnesCount64(uint64(f&hostAccess)) > 1:
		return InvalidValue.Because("CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS exclude each other")
	case f&UseHostPtr != 0 && f&hostPtrUse != UseHostPtr:
		return InvalidValue.Because("CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

// A Buffer is a buffer or a sub-buffer.
type Buffer struct {
	Header
	Context      *Context
	Flags        MemFlags
	Parent       *Buffer // of a sub-buffer
	Offset, Size uint64  // within the parent
	// Properties is the list that the host gave, with its terminator.
	Properties []uint64

	store *store
}

// A store is what a buffer shares with its sub-buffers.
type store struct {
	*memory.Allocation
	mappings []*mapping
	history  order.History[actor]
}

var bufferKind = &Kind{"buffer", "cl_mem", "buffer", "clReleaseMemObject", InvalidMemObject}

// Kind implements Object.
func (*Buffer) Kind() *Kind { return bufferKind }

// owner is the object that the host can reach through b.
func (b *Buffer) owner() Object {
	if b.Parent != nil {
		return b.Parent
	}
	return b.Context
}

func (b *Buffer) retire() { letGo(b.owner()) }

func (b *Buffer) destroy() {
	if b.Parent == nil {
		b.platform.cancelLoans(b)
		delete(b.Context.buffers, b)
		b.store.Free()
	} else {
		b.forgetMappings()
	}
	b.store = nil
	endUse(b.owner())
}

// NewBuffer creates a buffer.
func (c *Context) NewBuffer(at finding.HostCall, flags MemFlags, size uint64, host Address) (*Buffer, error) {
	if err := flags.validate(); err != nil {
		return nil, err
	}
	switch limit, wantsHost := c.platform.Device.MaxAllocation, flags&(UseHostPtr|CopyHostPtr) != 0; {
	case size == 0:
		return nil, InvalidBufferSize.Because("the size is 0").Hinting("a kernel argument may be NULL in place of an empty buffer")
	case size > limit:
		return nil, InvalidBufferSize.Because("the size is %d bytes, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is %d", size, limit)
	case wantsHost && host == 0:
		return nil, InvalidHostPtr.Because("host_ptr is NULL, but the flags have CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	case !wantsHost && host != 0:
		return nil, InvalidHostPtr.Because("host_ptr is given, but the flags do not say what to do with it").
			Hinting("add CL_MEM_COPY_HOST_PTR to start the buffer with those bytes")
	}
	allocation, err := allocate(flags, size, host)
	if err != nil {
		return nil, err
	}
	if flags&kernelAccess == 0 {
		flags |= ReadWrite
	}
	b := &Buffer{Context: c, Flags: flags, Size: size, store: &store{Allocation: allocation}}
	c.buffers[b] = struct{}{}
	adopt(c)
	c.platform.publish(b, at)
	return b, nil
}

func allocate(flags MemFlags, size uint64, host Address) (*memory.Allocation, error) {
	if flags&UseHostPtr != 0 {
		return memory.Adopt(host.Bytes(size)), nil
	}
	allocation, err := memory.Allocate(size)
	if err != nil {
		return nil, MemObjectAllocationFailure.Because("%v", err)
	}
	if flags&CopyHostPtr != 0 {
		if err := guarded(func() error { copy(allocation.Bytes(), host.Bytes(size)); return nil }); err != nil {
			allocation.Free()
			return nil, err
		}
		allocation.MarkWritten(memory.Range{End: size})
	}
	return allocation, nil
}

// NewSubBuffer creates a buffer that is a part of b.
func (b *Buffer) NewSubBuffer(at finding.HostCall, flags MemFlags, origin, size uint64) (*Buffer, error) {
	if b.Parent != nil {
		return nil, InvalidMemObject.Because("the buffer is itself a sub-buffer").seeing(creation(b))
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
		return nil, MisalignedSubBufferOffset.Because("the origin %d is not a multiple of %d bytes", origin, alignment).
			Hinting("CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits")
	}
	sub := &Buffer{Context: b.Context, Flags: flags, Parent: b, Offset: origin, Size: size, store: b.store}
	adopt(b)
	b.platform.publish(sub, at)
	return sub, nil
}

// inherit completes the flags of a sub-buffer, which may allow less than its parent's but not more.
func (b *Buffer) inherit(flags MemFlags) (MemFlags, error) {
	if err := flags.validate(); err != nil {
		return 0, err
	}
	if flags&hostPtrUse != 0 {
		return 0, InvalidValue.Because("a sub-buffer takes the CL_MEM_*_HOST_PTR flags from its parent, and cannot have its own")
	}
	for _, group := range []MemFlags{kernelAccess, hostAccess} {
		switch own, parent := flags&group, b.Flags&group; {
		case own == 0:
			flags |= parent
		case own != parent && own != HostNoAccess && parent != 0 && parent != ReadWrite:
			return 0, InvalidValue.Because("a sub-buffer cannot be %s when its parent is %s", accessNames[own], accessNames[parent]).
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
	if extent.End == tooLarge {
		return InvalidValue.Because("%s has an offset or a size so large that its end overflows", what).
			Hinting("a negative number may have been converted to size_t")
	}
	return InvalidValue.Because("%s spans bytes %d to %d, but the buffer has %s", what, extent.Start, extent.End-1, count(b.Size, "byte")).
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
	return InvalidOperation.Because("the host %s a buffer that is %s", verb, accessNames[b.Flags&forbidding]).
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
	start := b.store.Address() + b.Offset
	return memory.Range{Start: start, End: start + b.Size}
}

// view shows the buffer to a kernel.
func (b *Buffer) view() memory.View {
	v := b.releasedView()
	v.Allocation, v.Released = b.store.Allocation, nil
	for _, m := range b.store.mappings {
		if m.active {
			v.Mappings = append(v.Mappings, m.Mapping)
		}
	}
	return v
}

// releasedView shows a kernel a buffer that was released before its launch was enqueued.
func (b *Buffer) releasedView() memory.View {
	return memory.View{
		Offset: b.Offset, Size: b.Size, SubBuffer: b.Parent != nil,
		ReadOnly: b.Flags&ReadOnly != 0, WriteOnly: b.Flags&WriteOnly != 0,
		Created: b.created, Released: b.released,
	}
}
