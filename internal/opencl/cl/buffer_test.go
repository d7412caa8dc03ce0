package cl

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func (r *rig) holds(b *Buffer, want ...byte) {
	r.Helper()
	if got := r.read(b); !bytes.Equal(got, want) {
		r.Errorf("the buffer holds %v, want %v", got, want)
	}
}

func TestTransfers(t *testing.T) {
	r := newRig(t)
	a, b := r.buffer(8, 0), r.buffer(8, 0)
	must(on(r.queue).Transfer(Write, a, 1, 2, r.hostValue(50, 51)))
	must(on(r.queue).Fill(a, r.hostValue(8, 9), 2, 4, 4))
	must(on(r.queue).Copy(a, b, 2, 5, 3))
	r.holds(a, 0, 50, 51, 3, 8, 9, 8, 9)
	r.holds(b, 0, 1, 2, 3, 4, 51, 3, 8)
}

func TestRectTransfers(t *testing.T) {
	r := newRig(t)
	b := r.buffer(24, 0) // two slices of three rows of four
	address, host := r.hostMemory(12)
	inBuffer := Rect{Origin: [3]uint64{1, 1, 0}, RowPitch: 4, SlicePitch: 12}
	must(blocking(r.queue).TransferRect(Read, b, inBuffer, Rect{RowPitch: 3}, [3]uint64{2, 2, 2}, address))
	if want := []byte{5, 6, 0, 9, 10, 0, 17, 18, 0, 21, 22, 0}; !bytes.Equal(host, want) {
		t.Errorf("read %v, want %v", host, want)
	}

	small := r.buffer(8, 0)
	left, right := Rect{RowPitch: 4}, Rect{Origin: [3]uint64{2}, RowPitch: 4}
	must(on(r.queue).TransferRect(Write, small, left, Rect{}, [3]uint64{1, 2, 1}, r.hostValue(70, 71)))
	must(on(r.queue).CopyRect(small, small, left, right, [3]uint64{2, 2, 1})) // interleaved, but no byte in common
	r.holds(small, 70, 1, 70, 1, 71, 5, 71, 5)
}

func TestSubBufferSharesItsParentsBytesAndOutlivesIt(t *testing.T) {
	r := newRig(t)
	parent := r.buffer(256, ReadOnly|HostReadOnly)
	sub := must(parent.NewSubBuffer(here, 0, 128, 3))
	if sub.Flags != parent.Flags {
		t.Errorf("the flags are %#x, not the parent's %#x", sub.Flags, parent.Flags)
	}
	var destroyed []string
	parent.OnDestroy(func() { destroyed = append(destroyed, "older") })
	parent.OnDestroy(func() { destroyed = append(destroyed, "newer") })
	r.fill(on(r.queue), parent, 7, 129, 1)
	r.ok(Release(here, parent))
	r.holds(sub, 128, 7, 130)
	r.ok(Release(here, sub))
	r.outside(func() {})
	if !slices.Equal(destroyed, []string{"newer", "older"}) {
		t.Errorf("the destructors ran as %v", destroyed)
	}
}

func TestBufferRefusals(t *testing.T) {
	r := newRig(t)
	create := func(flags MemFlags, size uint64, host Address) error {
		return errorOf(r.context.NewBuffer(here, flags, size, host))
	}
	host, _ := r.hostMemory(256)
	r.refused(create(ReadOnly|WriteOnly, 4, 0), InvalidValue, "exclude each other")
	r.refused(create(UseHostPtr|CopyHostPtr, 4, host), InvalidValue, "excludes")
	r.refused(create(0, 0, 0), InvalidBufferSize, "size is 0")
	r.refused(create(0, 1<<40, 0), InvalidBufferSize, "MAX_MEM_ALLOC_SIZE")
	r.refused(create(0, 4, host), InvalidHostPtr, "do not say")
	r.refused(create(CopyHostPtr, 4, 0), InvalidHostPtr, "NULL")
	r.refused(create(CopyHostPtr, 4, 1), InvalidValue, "cannot be accessed")

	b := r.buffer(256, ReadOnly|HostReadOnly)
	r.refused(errorOf(b.NewSubBuffer(here, 0, 4, 4)), MisalignedSubBufferOffset, "multiple of 128")
	r.refused(errorOf(b.NewSubBuffer(here, 0, 128, 129)), InvalidValue, "bytes 128 to 256")
	r.refused(errorOf(b.NewSubBuffer(here, ReadWrite, 0, 4)), InvalidValue, "parent is CL_MEM_READ_ONLY")
	sub := must(b.NewSubBuffer(here, HostNoAccess, 128, 8))
	r.refused(errorOf(sub.NewSubBuffer(here, 0, 0, 4)), InvalidMemObject, "itself")

	q := on(r.queue)
	r.refused(errorOf(q.Transfer(Read, b, 255, 2, host)), InvalidValue, "bytes 255 to 256")
	r.refused(errorOf(q.Transfer(Read, b, math.MaxUint64, 2, host)), InvalidValue, "overflows")
	r.refused(errorOf(q.Transfer(Write, b, 0, 2, host)), InvalidOperation, "CL_MEM_HOST_READ_ONLY")
	r.refused(errorOf(q.Transfer(Read, sub, 0, 2, host)), InvalidOperation, "CL_MEM_HOST_NO_ACCESS")
	r.refused(errorOf(q.Copy(b, sub, 120, 0, 9)), InvalidValue, "the destination")
	r.refused(errorOf(q.Copy(b, sub, 124, 0, 8)), MemCopyOverlap, "bytes 128 to 131")
	r.refused(errorOf(q.Fill(b, host, 3, 0, 3)), InvalidValue, "power of two")
	r.refused(errorOf(q.Fill(b, host, 4, 2, 4)), InvalidValue, "multiples")
	r.refused(errorOf(q.TransferRect(Read, b, Rect{}, Rect{}, [3]uint64{4, 4, 0}, host)), InvalidValue, "no size may be 0")
	r.refused(errorOf(q.TransferRect(Read, b, Rect{RowPitch: 2}, Rect{}, [3]uint64{4, 4, 1}, host)), InvalidValue, "buffer_row_pitch")
	r.refused(errorOf(q.TransferRect(Read, b, Rect{}, Rect{}, [3]uint64{1 << 32, 1 << 32, 2}, host)), InvalidValue, "")

	foreign := must(r.NewContext(here, nil).NewBuffer(here, 0, 4, 0))
	r.refused(errorOf(q.Transfer(Read, foreign, 0, 4, host)), InvalidContext, "another context")
}

func TestTransferToUnreadableMemoryFails(t *testing.T) {
	r := newRig(t)
	address, host := r.hostMemory(4096)
	r.ok(unix.Mprotect(host, unix.PROT_NONE))
	b := r.buffer(4, 0)
	e := must(on(r.queue).Transfer(Read, b, 0, 4, address))
	r.refused(Wait([]*Event{e}), ExecStatusErrorForEventsInWaitList, "")
	r.expect("api-misuse: cannot be accessed")
	r.holds(b, 0, 1, 2, 3)
}

func TestMapping(t *testing.T) {
	r := newRig(t)
	b := r.buffer(4, 0)
	pointer, _, err := blocking(r.queue).Map(b, MapWrite, 1, 2)
	r.ok(err)
	pointer.Bytes(2)[1] = 9
	_, _, err = blocking(r.queue).Map(b, MapInvalidate, 2, 2)
	r.refused(err, InvalidOperation, "already mapped")

	r.fill(on(r.queue), b, 5, 3, 1)
	r.finish(r.queue)
	r.expect()
	r.read(b)
	r.expect("access-violation: reads a buffer that is mapped for writing")

	r.refused(errorOf(on(r.queue).Unmap(b, pointer+1)), InvalidValue, "already unmapped")
	must(on(r.queue).Unmap(b, pointer))
	r.refused(errorOf(on(r.queue).Unmap(b, pointer)), InvalidValue, "already unmapped")
	r.holds(b, 0, 1, 9, 5)

	_, _, err = blocking(r.queue).Map(b, MapRead, 0, 4)
	r.ok(err)
	r.read(b)
	r.fill(blocking(r.queue), b, 5, 3, 1)
	r.expect("access-violation: writes a buffer that is mapped for reading")
}
