// Some programs hand their memory to the system without the C library's functions, or to another process or a network
// card. The preloaded library cannot see that coming, and it would fail on a protected page. This file recognises them.

#define _GNU_SOURCE
#include "guards.h"

#include <link.h>
#include <string.h>

static bool is_bypassing_library(const char *path) {
    static const char *const names[] = {"/libmpi", "/libfabric.", "/libucp.", "/libibverbs.", "/liburing", "/libaio."};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(path, names[i]))
            return true;
    return false;
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

// Go makes its system calls by itself. Its linker leaves a note with the owner "Go".
static bool is_written_in_go(const struct dl_phdr_info *module) {
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        if (segment->p_type != PT_NOTE)
            continue;
        const char *at = (const char *)(module->dlpi_addr + segment->p_vaddr), *end = at + segment->p_memsz;
        while (at + sizeof(ElfW(Nhdr)) + sizeof "Go" <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            if (memcmp(note + 1, "Go", sizeof "Go") == 0)
                return true;
            at += sizeof *note + padded(note->n_namesz) + padded(note->n_descsz);
        }
    }
    return false;
}

static int visit(struct dl_phdr_info *module, size_t size, void *unused) {
    bool is_program = !module->dlpi_name[0];
    return is_program ? is_written_in_go(module) : is_bypassing_library(module->dlpi_name);
}

bool clinic_host_bypasses_libc(void) { return dl_iterate_phdr(visit, NULL); }
