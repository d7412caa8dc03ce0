package pages_test

import (
	"errors"
	"os"
	"testing"
	"unsafe"

	"clinic/internal/sys/pages"
)

type rights struct{ mapped, readable, writable bool }

func rightsAt(address uintptr) rights {
	return rights{pages.Mapped(address), pages.Readable(address), pages.Writable(address)}
}

func TestAddressesAreTestedWithoutAFault(t *testing.T) {
	size := os.Getpagesize()
	space, err := pages.Reserve(3 * size)
	if err != nil {
		t.Fatal(err)
	}
	defer pages.Unmap(space)
	err = errors.Join(pages.Protect(space[:size], pages.ReadOnly), pages.Protect(space[2*size:], pages.ReadWrite))
	if err != nil {
		t.Fatal(err)
	}
	for page, want := range []rights{{true, true, false}, {true, false, false}, {true, true, true}} {
		for _, offset := range []int{0, size - 1} {
			if got := rightsAt(uintptr(unsafe.Pointer(&space[page*size+offset]))); got != want {
				t.Errorf("byte %d of page %d has %+v, want %+v", offset, page, got, want)
			}
		}
	}
	if got := rightsAt(0); got != (rights{}) {
		t.Errorf("the null pointer has %+v", got)
	}
}
