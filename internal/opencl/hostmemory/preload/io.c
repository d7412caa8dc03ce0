// A system call on a protected page causes no fault, and just fails. So the usual functions for input and output first
// show their memory to the platform, which notes the access and lifts the protection.

#undef _FORTIFY_SOURCE // it would define some of the functions below
#define _GNU_SOURCE
#include "preload.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define FUNCTIONS(F)                                                                                                   \
    F(read) F(pread) F(pread64) F(fread) F(recv) F(write) F(pwrite) F(pwrite64) F(fwrite) F(send) F(writev)
#define DECLARE(name) __typeof__(name) *name;
#define RESOLVE(name) next.name = dlsym(RTLD_NEXT, #name);
static struct { FUNCTIONS(DECLARE) } next;

// Another library's constructor may call these functions before this one's has run.
__attribute__((constructor)) static void resolve(void) {
    if (!next.writev) {
        FUNCTIONS(RESOLVE)
    }
}

static void announce(const void *bytes, size_t size, bool writes) {
    resolve();
    if (clinic_hooks)
        clinic_hooks->accessed((uintptr_t)bytes, size, writes);
}

// WRAP defines a function whose memory is the parameter bytes. Its last arguments are those that it passes on.
#define WRAP(type, name, parameters, total, writes, ...)                                                               \
    type name parameters {                                                                                             \
        announce(bytes, total, writes);                                                                                \
        return next.name(__VA_ARGS__);                                                                                 \
    }

WRAP(ssize_t, read, (int file, void *bytes, size_t size), size, true, file, bytes, size)
WRAP(ssize_t, pread, (int file, void *bytes, size_t size, off_t at), size, true, file, bytes, size, at)
WRAP(ssize_t, pread64, (int file, void *bytes, size_t size, off64_t at), size, true, file, bytes, size, at)
WRAP(ssize_t, recv, (int file, void *bytes, size_t size, int flags), size, true, file, bytes, size, flags)
WRAP(size_t, fread, (void *bytes, size_t size, size_t count, FILE *file), size * count, true, bytes, size, count, file)
WRAP(ssize_t, write, (int file, const void *bytes, size_t size), size, false, file, bytes, size)
WRAP(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at), size, false, file, bytes, size, at)
WRAP(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at), size, false, file, bytes, size, at)
WRAP(ssize_t, send, (int file, const void *bytes, size_t size, int flags), size, false, file, bytes, size, flags)
WRAP(size_t, fwrite, (const void *bytes, size_t size, size_t count, FILE *file), size * count, false,
     bytes, size, count, file)

// The streams of C++ write large arrays with this function.
ssize_t writev(int file, const struct iovec *parts, int count) {
    resolve();
    for (int i = 0; parts && i < count; i++)
        announce(parts[i].iov_base, parts[i].iov_len, false);
    return next.writev(file, parts, count);
}
