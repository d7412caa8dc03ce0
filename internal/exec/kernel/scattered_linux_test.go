package kernel_test

import (
	"bytes"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

func TestScatteredWritesFillNoHugePages(t *testing.T) {
	const source = `kernel void k(global char *big) { big[get_global_id(0) << 17] = 1; }`
	const size = sparseItems << 17
	onBothEngines(t, source, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		big, err := memory.Allocate(size)
		if err != nil {
			t.Fatal(err)
		}
		defer big.Free()
		if _, err := k.Run(sparseLaunch(&memory.View{Allocation: big, Size: size})); err != nil {
			t.Fatal(err)
		}
		for name, contents := range map[string][]byte{"buffer": big.Bytes(), "shadow": big.Shadow()} {
			resident := make([]byte, size/os.Getpagesize())
			_, _, errno := unix.Syscall(unix.SYS_MINCORE,
				uintptr(unsafe.Pointer(&contents[0])), size, uintptr(unsafe.Pointer(&resident[0])))
			if errno != 0 {
				t.Fatal(errno)
			}
			if pages := bytes.Count(resident, []byte{1}); pages > 2*sparseItems {
				t.Errorf("%d writes have given the %s %d pages", sparseItems, name, pages)
			}
		}
	})
}
