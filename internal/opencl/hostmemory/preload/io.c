// A system call on a protected page causes no fault, and just fails. So the C library's functions for input and output
// first show their memory to the platform, which notes the access and lifts the protection.

#undef _FORTIFY_SOURCE // it would define some of the functions below
#define _GNU_SOURCE
#include "preload.h"

#include <aio.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#undef fread_unlocked
#undef fwrite_unlocked

enum { READS = false, WRITES = true }; // what a function does to its memory

// Each of these macros shows a function's memory, which it finds under the usual names of the parameters.
#define BYTES(writes) accessed((uintptr_t)bytes, size, writes)
#define ELEMENTS(writes) accessed((uintptr_t)bytes, size * count, writes)
#define REQUEST(writes) accessed((uintptr_t)request->aio_buf, request->aio_nbytes, writes)
#define PARTS(writes) EACH(parts, count, writes)
#define MESSAGE(writes) EACH(message->msg_iov, message->msg_iovlen, writes)
#define EACH(parts, count, writes)                                                                                     \
    for (size_t i = 0; parts && i < (size_t)count && (size_t)count <= IOV_MAX; i++)                                    \
        accessed((uintptr_t)parts[i].iov_base, parts[i].iov_len, writes)

// WRAP defines a function that passes its last arguments on. A constructor finds the next definition, as dlsym is
// not safe in a signal handler. But another library's constructor may call the function before that.
#define WRAP(type, name, parameters, show, ...)                                                                        \
    static type(*next_##name) parameters;                                                                              \
    __attribute__((constructor)) static void find_##name(void) { next_##name = dlsym(RTLD_NEXT, #name); }              \
    type name parameters {                                                                                             \
        if (!next_##name)                                                                                              \
            find_##name();                                                                                             \
        if (clinic_hooks) {                                                                                            \
            __auto_type accessed = clinic_hooks->accessed;                                                             \
            show;                                                                                                      \
        }                                                                                                              \
        return next_##name(__VA_ARGS__);                                                                               \
    }

// These are the parameters that many functions begin with.
#define INTO_BYTES int file, void *bytes, size_t size
#define FROM_BYTES int file, const void *bytes, size_t size
#define WITH_PARTS int file, const struct iovec *parts, int count
#define ARRAY size_t size, size_t count, FILE *file

WRAP(ssize_t, read, (INTO_BYTES), BYTES(WRITES), file, bytes, size)
WRAP(ssize_t, pread, (INTO_BYTES, off_t at), BYTES(WRITES), file, bytes, size, at)
WRAP(ssize_t, pread64, (INTO_BYTES, off64_t at), BYTES(WRITES), file, bytes, size, at)
WRAP(ssize_t, recv, (INTO_BYTES, int flags), BYTES(WRITES), file, bytes, size, flags)
WRAP(ssize_t, recvfrom, (INTO_BYTES, int flags, __SOCKADDR_ARG from, socklen_t *length), BYTES(WRITES),
     file, bytes, size, flags, from, length)
WRAP(ssize_t, getrandom, (void *bytes, size_t size, unsigned flags), BYTES(WRITES), bytes, size, flags)
WRAP(size_t, fread, (void *bytes, ARRAY), ELEMENTS(WRITES), bytes, size, count, file)
WRAP(size_t, fread_unlocked, (void *bytes, ARRAY), ELEMENTS(WRITES), bytes, size, count, file)
WRAP(ssize_t, readv, (WITH_PARTS), PARTS(WRITES), file, parts, count)
WRAP(ssize_t, preadv, (WITH_PARTS, off_t at), PARTS(WRITES), file, parts, count, at)
WRAP(ssize_t, preadv64, (WITH_PARTS, off64_t at), PARTS(WRITES), file, parts, count, at)
WRAP(ssize_t, preadv2, (WITH_PARTS, off_t at, int flags), PARTS(WRITES), file, parts, count, at, flags)
WRAP(ssize_t, preadv64v2, (WITH_PARTS, off64_t at, int flags), PARTS(WRITES), file, parts, count, at, flags)
WRAP(ssize_t, recvmsg, (int file, struct msghdr *message, int flags), MESSAGE(WRITES), file, message, flags)
WRAP(int, aio_read, (struct aiocb *request), REQUEST(WRITES), request)
WRAP(int, aio_read64, (struct aiocb64 *request), REQUEST(WRITES), request)

// A program that is compiled with _FORTIFY_SOURCE calls these, with the size of its array.
WRAP(ssize_t, __read_chk, (INTO_BYTES, size_t room), BYTES(WRITES), file, bytes, size, room)
WRAP(ssize_t, __pread_chk, (INTO_BYTES, off_t at, size_t room), BYTES(WRITES), file, bytes, size, at, room)
WRAP(ssize_t, __pread64_chk, (INTO_BYTES, off64_t at, size_t room), BYTES(WRITES), file, bytes, size, at, room)
WRAP(ssize_t, __recv_chk, (INTO_BYTES, size_t room, int flags), BYTES(WRITES), file, bytes, size, room, flags)
WRAP(ssize_t, __recvfrom_chk, (INTO_BYTES, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *length),
     BYTES(WRITES), file, bytes, size, room, flags, from, length)
WRAP(size_t, __fread_chk, (void *bytes, size_t room, ARRAY), ELEMENTS(WRITES), bytes, room, size, count, file)
WRAP(size_t, __fread_unlocked_chk, (void *bytes, size_t room, ARRAY), ELEMENTS(WRITES), bytes, room, size, count, file)

WRAP(ssize_t, write, (FROM_BYTES), BYTES(READS), file, bytes, size)
WRAP(ssize_t, pwrite, (FROM_BYTES, off_t at), BYTES(READS), file, bytes, size, at)
WRAP(ssize_t, pwrite64, (FROM_BYTES, off64_t at), BYTES(READS), file, bytes, size, at)
WRAP(ssize_t, send, (FROM_BYTES, int flags), BYTES(READS), file, bytes, size, flags)
WRAP(ssize_t, sendto, (FROM_BYTES, int flags, __CONST_SOCKADDR_ARG to, socklen_t length), BYTES(READS),
     file, bytes, size, flags, to, length)
WRAP(size_t, fwrite, (const void *bytes, ARRAY), ELEMENTS(READS), bytes, size, count, file)
WRAP(size_t, fwrite_unlocked, (const void *bytes, ARRAY), ELEMENTS(READS), bytes, size, count, file)
WRAP(ssize_t, writev, (WITH_PARTS), PARTS(READS), file, parts, count)
WRAP(ssize_t, pwritev, (WITH_PARTS, off_t at), PARTS(READS), file, parts, count, at)
WRAP(ssize_t, pwritev64, (WITH_PARTS, off64_t at), PARTS(READS), file, parts, count, at)
WRAP(ssize_t, pwritev2, (WITH_PARTS, off_t at, int flags), PARTS(READS), file, parts, count, at, flags)
WRAP(ssize_t, pwritev64v2, (WITH_PARTS, off64_t at, int flags), PARTS(READS), file, parts, count, at, flags)
WRAP(ssize_t, sendmsg, (int file, const struct msghdr *message, int flags), MESSAGE(READS), file, message, flags)
WRAP(int, aio_write, (struct aiocb *request), REQUEST(READS), request)
WRAP(int, aio_write64, (struct aiocb64 *request), REQUEST(READS), request)
