// The launcher preloads this library, which notes the bounds of every block from malloc.
//
// Each 16 bytes of the address space have a byte in a sparse table. The byte of a block's start has the
// bit START. It and its successors hold the size, six bits each, with MORE in all but the last.
// Those bytes belong to the block alone, so there is no lock, and a malloc costs a store or two.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GRANULE = 16, LEAF = 1 << 22, LEAVES = 1 << 22, START = 0x80, MORE = 0x40 };

static uint8_t *_Atomic leaves[LEAVES];
static _Atomic size_t largest;

// byte_of returns NULL for a granule whose leaf does not exist.
static uint8_t *byte_of(uintptr_t granule) {
    uint8_t *leaf = granule / LEAF < LEAVES ? leaves[granule / LEAF] : NULL;
    return leaf ? leaf + granule % LEAF : NULL;
}

static uint8_t *add_leaf(uintptr_t granule) {
    if (granule / LEAF >= LEAVES)
        return NULL;
    // A sanitizer intercepts mmap, and may be calling malloc to set itself up.
    void *leaf = (void *)syscall(SYS_mmap, NULL, (size_t)LEAF, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (leaf == MAP_FAILED)
        return NULL;
    syscall(SYS_madvise, leaf, (size_t)LEAF, MADV_NOHUGEPAGE);
    if (!atomic_compare_exchange_strong(&leaves[granule / LEAF], &(uint8_t *){NULL}, leaf))
        syscall(SYS_munmap, leaf, (size_t)LEAF);
    return byte_of(granule);
}

static void *note(void *block, size_t size) {
    if (!block || (uintptr_t)block % GRANULE)
        return block;
    for (size_t known = largest; size > known && !atomic_compare_exchange_weak(&largest, &known, size);) {
    }
    uintptr_t granule = (uintptr_t)block / GRANULE;
    for (uint8_t start = START; start || size; start = 0, size /= MORE, granule++) {
        uint8_t *byte = byte_of(granule) ?: add_leaf(granule);
        if (byte)
            *byte = start | (size >= MORE ? MORE : 0) | size % MORE;
    }
    return block;
}

// forget returns the byte that it has cleared, or 0.
static uint8_t forget(void *block) {
    uint8_t *byte = (uintptr_t)block % GRANULE ? NULL : byte_of((uintptr_t)block / GRANULE);
    uint8_t old = byte ? *byte : 0;
    if (old)
        *byte = 0;
    return old;
}

// clinic_heap_largest returns the size of the largest block so far: 0 if the program has a malloc of its own.
size_t clinic_heap_largest(void) { return largest; }

// clinic_heap_block returns the last block that starts at or before an address and could reach it, or 0.
uintptr_t clinic_heap_block(uintptr_t address, size_t *size) {
    intptr_t lowest = address > largest ? (address - largest) / GRANULE : 0;
    for (intptr_t granule = address / GRANULE; granule >= lowest; granule--) {
        const uint8_t *byte = byte_of(granule);
        if (!byte) {
            granule -= granule % LEAF;
        } else if (granule % 8 == 7 && !*(const uint64_t *)(byte - 7)) {
            granule -= 7;
        } else if (*byte & START) {
            *size = *byte % MORE;
            for (int n = 1; *byte & MORE && n < 10 && (byte = byte_of(granule + n)); n++)
                *size |= (size_t)(*byte % MORE) << 6 * n;
            return granule * GRANULE;
        }
    }
    return 0;
}

// The functions below pass each call on to the allocator that the program would have had without this library.
#define FUNCTIONS(F) F(malloc) F(calloc) F(realloc) F(free) F(posix_memalign) F(aligned_alloc) F(memalign) F(valloc)
#define DECLARE(name) __typeof__(name) *name;
#define RESOLVE(name) next.name = dlsym(RTLD_NEXT, #name);
static struct { FUNCTIONS(DECLARE) } next;

// ready finds that allocator. It needs no lock, because the first call comes before any thread is started.
// Old releases of dlsym call the allocator themselves. Those calls fail, which dlsym survives.
static bool ready(void) {
    static volatile bool resolving;
    if (!next.valloc && !resolving) {
        resolving = true;
        FUNCTIONS(RESOLVE)
    }
    return next.valloc;
}

void *malloc(size_t size) { return ready() ? note(next.malloc(size), size) : NULL; }
void *calloc(size_t count, size_t size) { return ready() ? note(next.calloc(count, size), count * size) : NULL; }
void *memalign(size_t alignment, size_t size) { return ready() ? note(next.memalign(alignment, size), size) : NULL; }
void *valloc(size_t size) { return ready() ? note(next.valloc(size), size) : NULL; }

void *aligned_alloc(size_t alignment, size_t size) {
    return ready() ? note(next.aligned_alloc(alignment, size), size) : NULL;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error)
        note(*block, size);
    return error;
}

void *realloc(void *block, size_t size) {
    uint8_t old = forget(block);
    void *moved = ready() ? note(next.realloc(block, size), size) : NULL;
    if (!moved && size && old)
        *byte_of((uintptr_t)block / GRANULE) = old;
    return moved;
}

void free(void *block) {
    forget(block);
    if (ready())
        next.free(block);
}
