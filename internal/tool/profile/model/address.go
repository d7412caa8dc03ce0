package model

import (
	"clinic/internal/compiler/ir"
)

// An addressSpace gives each object the address that it would have on the device. The cache simulation uses these
// addresses and not the host's, so that it gives the same result in every run.
type addressSpace struct {
	objects []region          // by the object's index
	blocks  map[uint64]uint64 // the device's address of each allocation, by its address on the host
	next    uint64            // where the next allocation goes

	localSize   uint64 // the bytes of local memory that a group needs
	privateSize uint64 // the bytes of private memory that a work-item needs
}

// A region is where an object lies. For a global object, start is an address on the device. For a local or private
// one, it is an offset into the memory of a group or a work-item.
type region struct {
	space       ir.Space
	start, size uint64
}

// These parts of the device's memory hold private arrays, local memory (if the device has none on the chip), and
// buffers.
const (
	privateStart = 1 << 40
	localStart   = 2 << 40
	buffersStart = 3 << 40
)

// layOut gives a region to each of the kernel's objects. Shadows take no room, and neither do variables that the
// optimised code never accesses.
func (r *run) layOut() {
	const alignment = 16
	s, f := &r.addresses, r.code.Probed
	s.blocks = map[uint64]uint64{}
	s.next = buffersStart
	accessed := map[*ir.Object]bool{}
	for _, step := range r.code.Steps {
		if step.Access != nil {
			accessed[step.Access.Object] = true
		}
	}
	for i, o := range f.Objects {
		size := r.Objects[i].Fields[ir.FieldSize]
		place := func(used *uint64) {
			s.objects = append(s.objects, region{o.Space, ceilDiv(*used, alignment) * alignment, size})
			if o.Shadow == nil && (accessed[o] || accessed[nil] || o.Param != nil) {
				*used = s.objects[i].start + size
			}
		}
		switch o.Space {
		case ir.Local:
			place(&s.localSize)
		case ir.Private:
			place(&s.privateSize)
		default:
			s.objects = append(s.objects, r.placeGlobal(i))
		}
	}
}

// placeGlobal returns the region of a global object. Each allocation starts on a page of its own.
func (r *run) placeGlobal(object int) region {
	s, at := &r.addresses, r.Place(uint32(object))
	if _, placed := s.blocks[at.Block]; !placed {
		s.blocks[at.Block] = s.next
		s.next += ceilDiv(at.BlockSize, r.hardware.Page) * r.hardware.Page
	}
	return region{ir.Global, s.blocks[at.Block] + at.Offset, at.Size}
}

// region returns the region of an object. One that turned up only while the kernel ran is placed on first use.
func (r *run) region(object uint64) *region {
	for s := &r.addresses; object >= uint64(len(s.objects)); {
		s.objects = append(s.objects, r.placeGlobal(len(s.objects)))
	}
	return &r.addresses.objects[object]
}

// address returns the device's address for an access of size bytes, at an offset into a region, by one lane of a
// wavefront of the running group.
func (r *run) address(in *region, offset, size uint64, wavefront, lane int) uint64 {
	at := in.start + offset
	if in.space == ir.Global || in.space == ir.Local && r.hardware.UnitLocal > 0 {
		return at
	}
	// A group reuses the memory of one that has ended, so there are only as many slots as the chip holds groups.
	slot := r.group % (r.resident * uint64(r.hardware.Units))
	if in.space == ir.Local {
		return localStart + slot*r.addresses.localSize + at
	}
	// The lanes' copies of private memory are interleaved, so lanes that use the same index get consecutive addresses.
	width := uint64(r.device.WavefrontSize)
	unit := max(size, 4)
	own := (slot*uint64(len(r.wavefronts)) + uint64(wavefront)) * ceilDiv(r.addresses.privateSize, 16) * 16
	return privateStart + (own+at/unit*unit)*width + uint64(lane)*unit + at%unit
}
