// What it takes for Go to live in somebody else's process.

#define _GNU_SOURCE
#include "icd.h"

#include "_cgo_export.h"

#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A host built with -ffast-math flushes denormals to zero, and another may round upwards or trap.
// Go and kernels need the default mode. Every way into Go sets it, and Go's own threads inherit it.
#ifdef __x86_64__
#include <xmmintrin.h>
typedef unsigned float_mode;
enum { DEFAULT_MXCSR = 0x1f80 };
static float_mode enter_default_float_mode(void) {
    float_mode host = _mm_getcsr();
    if ((host & ~_MM_EXCEPT_MASK) != DEFAULT_MXCSR)
        _mm_setcsr(DEFAULT_MXCSR);
    return host;
}
static void restore_float_mode(float_mode host) {
    if (_mm_getcsr() != host)
        _mm_setcsr(host);
}
#else
typedef fenv_t float_mode;
static float_mode enter_default_float_mode(void) {
    float_mode host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}
static void restore_float_mode(float_mode host) { fesetenv(&host); }
#endif

// Whose code a thread is running. Go's own threads count as elsewhere, but for callbacks.
enum place { ELSEWHERE, IN_GO, IN_CALLBACK };
static _Thread_local enum place place __attribute__((tls_model("initial-exec"))); // safe in a signal handler

bool clinic_in_callback(void) { return place == IN_CALLBACK; }

// A crossing has what a thread gets back when it returns from Go, or from a callback.
struct crossing {
    enum place place;
    float_mode mode;
};

static struct crossing cross(enum place to) {
    struct crossing from = {place, enter_default_float_mode()};
    place = to;
    return from;
}

static void cross_back(struct crossing from) {
    place = from.place;
    restore_float_mode(from.mode);
}

// A forked child has none of Go's threads, and would hang on the first call that needs one.
static bool forked;

// A child that is refused work says so in memory that it shares with its parent, whose run would otherwise pass.
static atomic_bool *child_refused;

bool clinic_child_was_refused(void) { return child_refused && *child_refused; }

static void note_fork(void) {
    forked = true;
    clinic_catch_interrupt(false);
}

// obstacle says why this thread cannot enter Go, or returns NULL.
static const char *obstacle(void) {
    if (forked)
        return "in a process that was forked after its parent used OpenCL; fork before the first call, or exec";
    if (place == IN_GO)
        return "by a signal handler that has interrupted another call of OpenCL";
    return NULL;
}

// A child loses no work by the calls that the destructors of inherited objects make.
static bool only_tidies(const char *function) {
    static const char *const verbs[] = {"Retain", "Release", "Free", "Unmap", "Unload", "Flush", "Finish", "WaitForEvents"};
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (strstr(function, verbs[i]))
            return true;
    return false;
}

static void refuse(struct clinic_call *call, const char *reason) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&told))
        fprintf(stderr, "clinic: error: OpenCL cannot be used %s\n", reason);
    if (forked && child_refused && !only_tidies(clinic_entry(call->entry)->name))
        *child_refused = true;
    call->status = CL_OUT_OF_RESOURCES;
    if (call->errcode_ret)
        *(cl_int *)call->errcode_ret = call->status;
}

// A file of ours must never get the number of a standard stream that the host has closed, as the host
// and clinic would print into it. What holds the number fails reads and writes just as a closed one does.
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) >= 0)
            continue;
        int holder = open("/dev/null", O_PATH | O_CLOEXEC);
        if (holder > STDERR_FILENO) // another thread was quicker
            close(holder);
    }
}

// The host may have changed its ways since it last called from a new place.
void clinic_adapt_to_host(void) {
    reserve_standard_streams();
    clinic_move_handlers();
}

// end_of_own_stack returns 0 if the thread is running on a stack other than its own, such as a coroutine's.
static uintptr_t end_of_own_stack(uintptr_t stack_pointer) {
    static _Thread_local struct {
        bool asked;
        void *start;
        size_t size;
    } own;
    pthread_attr_t attributes;
    if (!own.asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &own.start, &own.size);
        pthread_attr_destroy(&attributes);
    }
    own.asked = true;
    return stack_pointer - (uintptr_t)own.start < own.size ? (uintptr_t)own.start + own.size : 0;
}

__attribute__((noinline)) void clinic_enter(struct clinic_call *call) {
    call->result = 0;
    const char *reason = obstacle();
    if (reason) {
        refuse(call, reason);
        return;
    }
    struct crossing from = cross(IN_GO);
    call->pc = (uintptr_t)__builtin_return_address(0);
    call->stack_pointer = (uintptr_t)__builtin_dwarf_cfa();
    call->frame_pointer = *(uintptr_t *)__builtin_frame_address(0);
    call->stack_end = end_of_own_stack(call->stack_pointer);
    clinicCall(call);
    cross_back(from);
}

void clinic_notify(uintptr_t callback, uintptr_t handle, uintptr_t user_data) {
    struct crossing from = cross(IN_CALLBACK);
    ((void(CL_CALLBACK *)(void *, void *))callback)((void *)handle, (void *)user_data);
    cross_back(from);
}

void clinic_notify_event(uintptr_t callback, uintptr_t event, cl_int status, uintptr_t user_data) {
    struct crossing from = cross(IN_CALLBACK);
    ((event_callback)callback)((cl_event)event, status, (void *)user_data);
    cross_back(from);
}

void clinic_notify_free(uintptr_t callback, uintptr_t queue, cl_uint count, void *pointers, uintptr_t user_data) {
    struct crossing from = cross(IN_CALLBACK);
    ((svm_callback)callback)((cl_command_queue)queue, count, pointers, (void *)user_data);
    cross_back(from);
}

static float_mode loader_float_mode;

// Go's own constructor runs between these two. It starts the thread that all of Go's threads take after.
__attribute__((constructor(101))) static void before_go_starts(void) {
    reserve_standard_streams();
    clinic_save_signals();
    loader_float_mode = enter_default_float_mode();
    pthread_atfork(NULL, NULL, note_fork);
}

__attribute__((constructor)) static void after_go_starts(void) {
    restore_float_mode(loader_float_mode);
    clinic_share_signals();
}

// Exit has two steps. Background work must end early, before LLVM's destructors run. Leaks and the
// summary must come late, after the host's own destructors have released what they hold.
static bool watching_exit;

static void begin_exit(void) {
    if (obstacle())
        return;
    clinic_end_preemption();
    struct crossing from = cross(IN_GO);
    clinicBeginExit();
    cross_back(from);
}

static void end_exit(int status, void *unused) {
    (void)unused;
    struct crossing from = cross(IN_GO);
    int wanted = clinicEndExit(status);
    cross_back(from);
    if (wanted != status)
        exit(wanted); // glibc goes on with the remaining handlers, and flushes the streams
}

void clinic_watch_exit(void) {
    void *shared = mmap(NULL, sizeof *child_refused, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child_refused = shared == MAP_FAILED ? NULL : shared;
    watching_exit = true;
    atexit(begin_exit);
}

// A handler that is registered while libraries are finalised runs after all of them.
__attribute__((destructor)) static void finalise(void) {
    if (watching_exit && !obstacle())
        on_exit(end_exit, NULL);
}

// Kernels print through the host's stream, to keep the order of both.
void clinic_print(const void *text, size_t size) {
    fwrite(text, 1, size, stdout);
    fflush(stdout);
}
