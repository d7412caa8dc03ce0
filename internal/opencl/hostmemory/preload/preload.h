// What the preloaded library offers to the platform. The platform defines OFFERED as the attribute of a weak symbol,
// because the library may be missing.

#ifndef CLINIC_PRELOAD_H
#define CLINIC_PRELOAD_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef OFFERED
#define OFFERED
#endif

// malloc fills new blocks with this word. It is no likely integer, and is tiny as a float or as half of a double, so
// a host that counts on zeros in new memory mostly computes what it did before.
enum { CLINIC_UNWRITTEN = 0x0b5ea7c3 };

// The platform's functions, which the library calls.
struct clinic_hooks {
    // freed is told that the host frees a watched block.
    void (*freed)(uintptr_t block);
    // accessed is told that the system is about to read or write some memory for the host.
    void (*accessed)(uintptr_t address, size_t size, bool writes);
    // mend_fault returns true if the access that caused a SIGSEGV can be tried again.
    bool (*mend_fault)(siginfo_t *info, void *context);
    // owns_fault returns true if the platform's own code has caused a SIGSEGV.
    bool (*owns_fault)(void *context);
};

// signals.c
extern const struct clinic_hooks *_Atomic clinic_hooks;
// clinic_attach puts the hooks before the present handler for SIGSEGV, which must be the platform's, and before all
// that the host installs later.
OFFERED bool clinic_attach(const struct clinic_hooks *hooks);
// clinic_sees_faults reports whether the hooks still get each SIGSEGV first.
OFFERED bool clinic_sees_faults(void);

// heap.c
// clinic_heap_is_tracked returns false if the program has a malloc of its own.
OFFERED bool clinic_heap_is_tracked(void);
// clinic_heap_block returns the start of the live block that an address points into or just past, or 0.
OFFERED uintptr_t clinic_heap_block(uintptr_t address, size_t *size);
// clinic_heap_was_freed reports whether an address that lies in no live block is known to be the start of a freed one.
OFFERED bool clinic_heap_was_freed(uintptr_t address);
// clinic_heap_began_unwritten reports whether a live block of at least a page came without defined contents.
OFFERED bool clinic_heap_began_unwritten(uintptr_t block);
// clinic_heap_ends_in_gap reports whether no other object can start just past the end of a live block.
OFFERED bool clinic_heap_ends_in_gap(uintptr_t block);
// clinic_heap_watch makes free call the hook for a live block, and keep the block until clinic_heap_unwatch.
OFFERED void clinic_heap_watch(uintptr_t block);
OFFERED void clinic_heap_unwatch(uintptr_t block);

#endif
