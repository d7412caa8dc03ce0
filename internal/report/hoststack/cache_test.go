package hoststack

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// words stands for a thread's stack. It is a variable, as Go's own stacks move.
var words [8]uintptr

// unwind puts return addresses in every second word.
func unwind(addresses ...uintptr) (stack []Return) {
	for i, address := range addresses {
		words[2*i] = address
		stack = append(stack, Return{address, uintptr(unsafe.Pointer(&words[2*i]))})
	}
	return stack
}

func TestCacheTellsCallersOfOneHelperApart(t *testing.T) {
	var cache Cache
	origin := Origin{Function: 1, StackPointer: 64}
	first := cache.Add(origin, "clFinish", unwind(10, 20, 30))
	if got := cache.Find(origin); got != first {
		t.Fatalf("the same stack gives %v", got)
	}
	other := unwind(10, 20, 31)
	if got := cache.Find(origin); got != nil {
		t.Fatalf("another caller gives %v", got)
	}
	second := cache.Add(origin, "clFinish", other)
	if got := cache.Find(origin); got != second {
		t.Errorf("the second stack gives %v", got)
	}
	unwind(10, 20, 30)
	if got := cache.Find(origin); got != first {
		t.Errorf("the first stack now gives %v", got)
	}
	if got := cache.Find(Origin{Function: 2, StackPointer: 64}); got != nil {
		t.Errorf("another function gives %v", got)
	}
}

func TestCacheDoesNotReadAStackThatIsGone(t *testing.T) {
	page, err := unix.Mmap(-1, 0, unix.Getpagesize(), unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	var cache Cache
	stack := append(unwind(10), Return{Slot: uintptr(unsafe.Pointer(&page[0]))})
	if call := cache.Add(Origin{}, "clFinish", stack); cache.Find(Origin{}) != call {
		t.Fatal("a stack in two parts is not recognised")
	}
	if err := unix.Mprotect(page, unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	if got := cache.Find(Origin{}); got != nil {
		t.Errorf("a stack that cannot be read gives %v", got)
	}
}

func TestCacheIsBounded(t *testing.T) {
	var cache Cache
	for depth := range uintptr(maxNodes) {
		cache.Add(Origin{StackPointer: depth}, "clFinish", unwind(10, 20))
	}
	if len(cache.roots) > maxNodes/2 {
		t.Errorf("the cache holds %d stacks", len(cache.roots))
	}
}
