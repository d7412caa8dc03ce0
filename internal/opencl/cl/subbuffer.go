package cl

import "clinic/internal/core/finding"

// Origin returns where a sub-buffer starts in its parent, and otherwise 0.
func (b *Buffer) Origin() uint64 {
	if b.Parent == nil {
		return 0
	}
	return b.offset - b.Parent.offset
}

// root returns the object whose memory b lies in, which may be b itself.
func (b *Buffer) root() *Buffer {
	for b.Parent != nil {
		b = b.Parent
	}
	return b
}

// NewSubBuffer creates a buffer that is a part of b.
func (b *Buffer) NewSubBuffer(at finding.HostCall, flags MemFlags, origin, size uint64) (*Buffer, error) {
	if b.Parent != nil || b.Image != nil {
		return nil, InvalidMemObject.Because("the buffer is itself a sub-buffer, or is an image").
			withRelated(creation(b))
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
		return nil, b.platform.overLimit(MisalignedSubBufferOffset, finding.Plural(alignment, "byte"),
			"the origin %d is not a multiple of", origin).
			Hinting("CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits")
	}
	return b.newPart(at, &Buffer{Flags: flags, Size: size}, origin), nil
}

// newPart completes a sub-buffer or an image that lies in the memory of b, and gives the host its first reference.
func (b *Buffer) newPart(at finding.HostCall, part *Buffer, origin uint64) *Buffer {
	part.Context = b.Context
	part.Parent = b
	part.storage = b.storage
	part.offset = b.offset + origin
	part.block = b.block
	keepParent(b)
	b.platform.publish(part, at)
	return part
}

// inherit completes the flags of an object in the memory of b, which may allow less than its parent's but not more.
func (b *Buffer) inherit(flags MemFlags) (MemFlags, error) {
	if err := flags.Validate(); err != nil {
		return 0, err
	}
	if flags&hostPtrUse != 0 {
		return 0, InvalidValue.Because("the object takes the CL_MEM_*_HOST_PTR flags from its parent, " +
			"and cannot have its own")
	}
	for _, group := range []MemFlags{kernelAccess, hostAccess} {
		switch own, parent := flags&group, b.Flags&group; {
		case own == 0:
			flags |= parent
		case own != parent && own != HostNoAccess && parent != 0 && parent != ReadWrite:
			return 0, InvalidValue.Because("the object cannot be %s when its parent is %s",
				accessNames[own], accessNames[parent]).
				withRelated(creation(b))
		}
	}
	return flags | b.Flags&hostPtrUse, nil
}
