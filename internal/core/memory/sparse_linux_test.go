package memory

import (
	"bytes"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func residentPages(t *testing.T, a *Allocation) int {
	t.Helper()
	resident := make([]byte, len(a.bytes)/os.Getpagesize())
	_, _, errno := unix.Syscall(unix.SYS_MINCORE,
		uintptr(a.Address()), uintptr(len(a.bytes)), uintptr(unsafe.Pointer(&resident[0])))
	if errno != 0 {
		t.Fatal(errno)
	}
	return bytes.Count(resident, []byte{1})
}

func TestHugeAllocationThatIsBarelyTouchedTakesFewPages(t *testing.T) {
	const size, places = 64 << 20, 16
	a := exposed(t, size)
	defer a.Free()
	a.Fill(Range{100, size / 2}, []byte{0, 0})
	a.MarkWritten(Range{size/2 + 4096, size - 4096})
	for at := uint64(1); at < size; at += size / places {
		a.Fill(Range{at, at + 8}, []byte{1})
	}
	if pages := residentPages(t, a); pages > 2*places || a.shadow != nil {
		t.Errorf("it has %d pages, and a shadow: %t", pages, a.shadow != nil)
	}
}

func TestFillOfZerosClearsWhatWasThereUnwritten(t *testing.T) {
	a := exposed(t, 2*hugePage)
	defer a.Free()
	Repeat(a.Bytes(), []byte{7})
	part := Range{5, hugePage + 9}
	a.Fill(part, []byte{0})
	first, count := bytes.IndexByte(a.Bytes(), 0), bytes.Count(a.Bytes(), []byte{0})
	if first != int(part.Start) || count != int(part.Size()) {
		t.Errorf("there are %d zeros from byte %d on", count, first)
	}
}

func TestFreedPagesServeTheNextAllocationOfTheirSize(t *testing.T) {
	const size = 1 << 20
	for range 3 { // the spares may expire in between
		used := exposed(t, size)
		Repeat(used.Bytes(), []byte{7})
		used.Free()
		next := exposed(t, size)
		defer next.Free()
		if residentPages(t, next) > 0 {
			return
		}
	}
	t.Error("the allocation has fresh pages")
}
