package llvm

/*
__attribute__((weak)) void __lsan_ignore_object(const void *object);

static void keep(const void *object) {
	if (__lsan_ignore_object)
		__lsan_ignore_object(object);
}
*/
import "C"

import "unsafe"

// heldByGo marks an object that may outlive the host. LeakSanitizer does not
// look into Go's heap, and would fail the host for the object and all that it owns.
func heldByGo(object unsafe.Pointer) { C.keep(object) }
