// The launcher preloads this library. This file notes the bounds of every block from malloc, marks new blocks as
// unwritten, and keeps those that the platform uses from being freed.
//
// Each 16 bytes of the address space have a byte in a sparse table. The byte of a block's start has the
// bit START. It and its successors hold the size, five bits each, with MORE in all but the last.
// Those bytes belong to the block alone, so there is no lock, and a malloc costs a store or two.
//
// To find the block around an address, the table is searched backwards, but only to the start of the address's span of
// 16 KiB. Each span has the address of the last block that reached into it from below.

#define _GNU_SOURCE
#include "preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { GRANULE = 16, SPAN = 1 << 10, LEAF = 1 << 22, LEAVES = 1 << 22 }; // SPAN and LEAF count granules
enum { START = 0x80, MORE = 0x40, DIGIT_BITS = 5, DIGITS = 1 << DIGIT_BITS };

// The remaining bit has three meanings, which cannot be confused.
enum {
    WATCHED = 0x20,         // in the first byte of a live block
    BEGAN_UNWRITTEN = 0x20, // in the second byte, which always has other bits too
    FREED = 0x20,           // as the whole of the first byte
};

struct leaf {
    uint8_t bytes[LEAF];
    uintptr_t reaching[LEAF / SPAN];
};

static struct leaf *_Atomic leaves[LEAVES];
static atomic_bool tracked;
static uintptr_t first_break; // where the heap that grows by brk begins

// leaf_of returns NULL if the granule's leaf does not exist.
static struct leaf *leaf_of(uintptr_t granule) { return granule / LEAF < LEAVES ? leaves[granule / LEAF] : NULL; }

static uint8_t *byte_of(uintptr_t granule) {
    struct leaf *leaf = leaf_of(granule);
    return leaf ? &leaf->bytes[granule % LEAF] : NULL;
}

static uint8_t *first_byte(uintptr_t block) { return block % GRANULE ? NULL : byte_of(block / GRANULE); }

static struct leaf *add_leaf(uintptr_t granule) {
    if (granule / LEAF >= LEAVES)
        return NULL;
    // A sanitizer intercepts mmap, and may be calling malloc to set itself up.
    struct leaf *leaf = (void *)syscall(SYS_mmap, NULL, sizeof *leaf, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (leaf == MAP_FAILED)
        return NULL;
    syscall(SYS_madvise, leaf, sizeof *leaf, MADV_NOHUGEPAGE);
    if (!atomic_compare_exchange_strong(&leaves[granule / LEAF], &(struct leaf *){NULL}, leaf))
        syscall(SYS_munmap, leaf, sizeof *leaf);
    tracked = true;
    return leaf_of(granule);
}

static void *note(void *block, size_t size) {
    if (!block || (uintptr_t)block % GRANULE)
        return block;
    uintptr_t granule = (uintptr_t)block / GRANULE;
    uintptr_t end = ((uintptr_t)block + size) / GRANULE;
    for (uintptr_t span = granule - granule % SPAN + SPAN; span <= end; span += SPAN) {
        struct leaf *leaf = leaf_of(span) ?: add_leaf(span);
        if (leaf)
            leaf->reaching[span % LEAF / SPAN] = (uintptr_t)block;
    }
    for (uint8_t start = START; start || size; start = 0, size /= DIGITS, granule++) {
        struct leaf *leaf = leaf_of(granule) ?: add_leaf(granule);
        if (leaf)
            leaf->bytes[granule % LEAF] = start | (size >= DIGITS ? MORE : 0) | size % DIGITS;
    }
    return block;
}

static size_t size_of(uintptr_t block) {
    size_t size = 0;
    for (int n = 0; n < 64 / DIGIT_BITS; n++) {
        const uint8_t *byte = byte_of(block / GRANULE + n);
        if (!byte)
            break;
        size |= (size_t)(*byte % DIGITS) << DIGIT_BITS * n;
        if (!(*byte & MORE))
            break;
    }
    return size;
}

// block_before returns the last live block that starts at or before an address and could reach it, or 0.
static uintptr_t block_before(uintptr_t address) {
    const uint64_t starts = 0x0101010101010101u * START;
    uintptr_t granule = address / GRANULE;
    const struct leaf *leaf = leaf_of(granule);
    if (!leaf)
        return 0;
    uintptr_t span = granule - granule % SPAN;
    const uint8_t *bytes = &leaf->bytes[span % LEAF];
    for (int i = granule % SPAN; i >= 0; i--) {
        if (i % 8 == 7 && !(*(const uint64_t *)&bytes[i - 7] & starts))
            i -= 7;
        else if (bytes[i] & START)
            return (span + i) * GRANULE;
    }
    uintptr_t block = leaf->reaching[span % LEAF / SPAN];
    const uint8_t *byte = first_byte(block);
    return byte && *byte & START ? block : 0;
}

bool clinic_heap_is_tracked(void) { return tracked; }

uintptr_t clinic_heap_block(uintptr_t address, size_t *size) {
    uintptr_t block = block_before(address);
    *size = block ? size_of(block) : 0;
    return address - block <= *size ? block : 0;
}

// Memory outside the heap of brk may have gone back to the system, and have been mapped again by anybody.
bool clinic_heap_was_freed(uintptr_t address) {
    const uint8_t *byte = first_byte(address);
    return byte && *byte == FREED && first_break <= address && address < (uintptr_t)sbrk(0);
}

bool clinic_heap_began_unwritten(uintptr_t block) {
    const uint8_t *second = byte_of(block / GRANULE + 1);
    return second && *second & BEGAN_UNWRITTEN;
}

enum { PAGE = 4096, MOST_FILLED_PAGES = 1024 };

// Filling large blocks may cost a process some tens of milliseconds in each period. Costs are counted in bytes.
enum { FILLING_ALLOWANCE = 256 << 20, LEAST_FILLING_COST = 32 << 10, FILLING_PERIOD = 2 /* seconds */ };
static atomic_size_t filling_cost;

static bool may_fill(void) {
    static _Atomic time_t period_start;
    time_t now = time(NULL);
    if (now - period_start >= FILLING_PERIOD) {
        period_start = now;
        filling_cost = 0;
    }
    return filling_cost <= FILLING_ALLOWANCE;
}

// fill writes the pattern over the whole words from an aligned address up to another.
static void fill(uintptr_t start, uintptr_t end) {
    typedef uint32_t words __attribute__((vector_size(16), aligned(4)));
    for (; start + sizeof(words) <= end; start += sizeof(words))
        *(words *)start = (words){0} + CLINIC_UNWRITTEN;
    for (; start + sizeof(uint32_t) <= end; start += sizeof(uint32_t))
        *(uint32_t *)start = CLINIC_UNWRITTEN;
}

// fill_resident fills those pages of a block that have memory already. The platform knows the others by their never
// having been touched.
static void fill_resident(uintptr_t start, uintptr_t end) {
    uintptr_t first = start - start % PAGE;
    if (end - first > MOST_FILLED_PAGES * PAGE || !may_fill())
        return;
    unsigned char resident[MOST_FILLED_PAGES];
    size_t cost = LEAST_FILLING_COST;
    int error = errno;
    if (getpagesize() == PAGE && syscall(SYS_mincore, first, end - first, resident) == 0) {
        for (uintptr_t page = first; page < end; page += PAGE) {
            if (resident[(page - first) / PAGE] & 1) {
                fill(page < start ? start : page, page + PAGE < end ? page + PAGE : end);
                cost += PAGE;
            }
        }
    }
    errno = error;
    filling_cost += cost;
}

// note_unwritten is note for a block whose contents are undefined. A block of up to a page is always filled, as the
// allocator's own records lie in the same pages.
static void *note_unwritten(void *block, size_t size) {
    uintptr_t start = (uintptr_t)note(block, size);
    if (!start || start % GRANULE)
        return block;
    if (size <= PAGE) {
        fill(start, start + size);
        return block;
    }
    uint8_t *second = byte_of(start / GRANULE + 1);
    if (second)
        *second |= BEGAN_UNWRITTEN;
    fill_resident(start, start + size);
    return block;
}

__attribute__((weak)) void __lsan_ignore_object(const void *block);

static bool is_in_dynamic_linker(uintptr_t address) {
    uintptr_t base = getauxval(AT_BASE);
    const ElfW(Ehdr) *header = (const void *)base;
    for (int i = 0; header && i < header->e_phnum; i++) {
        const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(base + header->e_phoff) + i;
        if (segment->p_type == PT_LOAD && address - (base + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

// LeakSanitizer takes no block of the dynamic linker's for a leak. It knows them by the caller of malloc, which is now
// this library, so it has to be told.
static void *for_caller(void *block, void *caller) {
    if (__lsan_ignore_object && block && is_in_dynamic_linker((uintptr_t)caller))
        __lsan_ignore_object(block);
    return block;
}

#define FOR_CALLER(block) for_caller(block, __builtin_return_address(0))

// The functions below pass each call on to the allocator that the program would have had without this library.
#define FUNCTIONS(F)                                                                                                   \
    F(malloc) F(calloc) F(realloc) F(free) F(malloc_usable_size) F(posix_memalign) F(aligned_alloc) F(memalign)        \
    F(valloc)
#define DECLARE(name) __typeof__(name) *name;
#define RESOLVE(name) next.name = dlsym(RTLD_NEXT, #name);
static struct { FUNCTIONS(DECLARE) } next;

// ready finds that allocator. It needs no lock, because the first call comes before any thread is started.
// Old releases of dlsym call the allocator themselves. Those calls fail, which dlsym survives.
static bool ready(void) {
    static volatile bool resolving;
    if (!next.valloc && !resolving) {
        resolving = true;
        first_break = (uintptr_t)sbrk(0);
        FUNCTIONS(RESOLVE)
    }
    return next.valloc;
}

void *malloc(size_t size) { return ready() ? FOR_CALLER(note_unwritten(next.malloc(size), size)) : NULL; }

void *calloc(size_t count, size_t size) {
    return ready() ? FOR_CALLER(note(next.calloc(count, size), count * size)) : NULL;
}

void *valloc(size_t size) { return ready() ? note_unwritten(next.valloc(size), size) : NULL; }

void *memalign(size_t alignment, size_t size) {
    return ready() ? note_unwritten(next.memalign(alignment, size), size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size) {
    return ready() ? note_unwritten(next.aligned_alloc(alignment, size), size) : NULL;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error)
        note_unwritten(*block, size);
    return error;
}

static bool is_watched(uint8_t byte) { return (byte & (START | WATCHED)) == (START | WATCHED); }

// A host that asks for the usable size may use all of it.
size_t malloc_usable_size(void *block) {
    size_t usable = ready() ? next.malloc_usable_size(block) : 0;
    const uint8_t *byte = first_byte((uintptr_t)block);
    if (byte && *byte & START && !is_watched(*byte) && usable > size_of((uintptr_t)block))
        note(block, usable);
    return usable;
}

// Blocks of more than half a granule start at a whole one with every allocator.
bool clinic_heap_ends_in_gap(uintptr_t block) {
    size_t size = size_of(block);
    return (size > GRANULE / 2 && size % GRANULE) || next.malloc_usable_size((void *)block) > size;
}

void clinic_heap_watch(uintptr_t block) {
    uint8_t *byte = first_byte(block);
    if (byte)
        __atomic_fetch_or(byte, WATCHED, __ATOMIC_SEQ_CST);
}

// This races with free. Whichever of the two comes second gives the block to the allocator.
void clinic_heap_unwatch(uintptr_t block) {
    uint8_t *byte = first_byte(block);
    if (byte && __atomic_fetch_and(byte, ~WATCHED, __ATOMIC_SEQ_CST) == FREED) {
        *byte = FREED;
        next.free((void *)block);
    }
}

void free(void *block) {
    uint8_t *byte = first_byte((uintptr_t)block);
    if (byte && is_watched(*byte)) {
        clinic_hooks->freed((uintptr_t)block);
        if (is_watched(__atomic_exchange_n(byte, FREED, __ATOMIC_SEQ_CST)))
            return;
    } else if (byte && *byte & START) {
        *byte = FREED;
    }
    if (ready())
        next.free(block);
}

// move_watched is realloc for a block that must stay where it is.
static void *move_watched(void *block, size_t size) {
    size_t old_size = size_of((uintptr_t)block);
    void *moved = malloc(size);
    if (moved) {
        memcpy(moved, block, size < old_size ? size : old_size);
        free(block);
    }
    return moved;
}

void *realloc(void *block, size_t size) {
    if (!block)
        return ready() ? note_unwritten(next.realloc(NULL, size), size) : NULL;
    uint8_t *byte = first_byte((uintptr_t)block);
    uint8_t old = byte ? *byte : 0;
    if (is_watched(old))
        return move_watched(block, size);
    if (old & START)
        *byte = FREED;
    void *moved = ready() ? FOR_CALLER(note(next.realloc(block, size), size)) : NULL;
    if (!moved && size && old & START)
        *byte = old;
    return moved;
}
