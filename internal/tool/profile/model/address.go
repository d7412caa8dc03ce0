package model

import (
	"clinic/internal/compiler/ir"
)

// An addressSpace gives memory the addresses that it would have on the device. They are the same in every run.
type addressSpace struct {
	objects []region          // by index
	blocks  map[uint64]uint64 // the device's address of each block, by the host's
	next    uint64

	// What a group needs of local memory, and a work-item of private memory.
	localSize, privateSize uint64
}

// A region is where an object lies: in the device's memory, or in a group's or a work-item's own.
type region struct {
	space       ir.Space
	start, size uint64
}

// Local and private memory that lies in global memory starts at these addresses, and buffers above them.
const (
	privateStart = 1 << 40
	localStart   = 2 << 40
	buffersStart = 3 << 40
)

func (r *run) layOut() {
	const alignment = 16
	s, f := &r.addresses, r.code.Probed
	s.blocks, s.next = map[uint64]uint64{}, buffersStart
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

// placeGlobal starts each block of memory on a page of its own.
func (r *run) placeGlobal(object int) region {
	s, at := &r.addresses, r.Place(uint32(object))
	if _, placed := s.blocks[at.Block]; !placed {
		s.blocks[at.Block] = s.next
		s.next += ceilDiv(at.BlockSize, r.hardware.Page) * r.hardware.Page
	}
	return region{ir.Global, s.blocks[at.Block] + at.Offset, at.Size}
}

func (r *run) region(object uint64) *region {
	for s := &r.addresses; object >= uint64(len(s.objects)); {
		s.objects = append(s.objects, r.placeGlobal(len(s.objects)))
	}
	return &r.addresses.objects[object]
}

// address returns where a lane of a wavefront of the running group accesses some bytes.
func (r *run) address(in *region, offset, size uint64, wavefront, lane int) uint64 {
	at := in.start + offset
	if in.space == ir.Global || in.space == ir.Local && r.hardware.UnitLocal > 0 {
		return at
	}
	// A group takes over the memory of one that has ended.
	slot := r.group % (r.resident * uint64(r.hardware.Units))
	if in.space == ir.Local {
		return localStart + slot*r.addresses.localSize + at
	}
	// The lanes' copies are interleaved, so that one index in all lanes makes one run of memory.
	width, unit := uint64(r.device.WavefrontSize), max(size, 4)
	own := (slot*uint64(len(r.wavefronts)) + uint64(wavefront)) * ceilDiv(r.addresses.privateSize, 16) * 16
	return privateStart + (own+at/unit*unit)*width + uint64(lane)*unit + at%unit
}
