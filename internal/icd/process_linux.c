// What it takes to run Go inside the host's process: entering and leaving Go, callbacks, forks, and the exit.

#define _GNU_SOURCE
#include "icd.h"

#include "_cgo_export.h"

#include <dlfcn.h>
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

// Only Python's processes pay for asking, in each call, which test is running.
static bool runs_python;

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

// Whose code a thread is running. IN_GO is a thread of the host's inside a call of OpenCL, and IN_CALLBACK is any
// thread inside a callback of the host's. All else is ELSEWHERE, including Go's own threads at their usual work.
// IN_PROMPT_CALLBACK takes the place of IN_CALLBACK where OpenCL forbids the callback to block.
enum place { ELSEWHERE, IN_GO, IN_CALLBACK, IN_PROMPT_CALLBACK };
static _Thread_local enum place place __attribute__((tls_model("initial-exec"))); // safe in a signal handler

bool clinic_in_callback(void) { return place == IN_CALLBACK || place == IN_PROMPT_CALLBACK; }

static uint32_t thread_number(void) {
    static _Atomic uint32_t threads;
    static _Thread_local uint32_t number __attribute__((tls_model("initial-exec")));
    if (!number)
        number = ++threads;
    return number;
}

// A thread saves this state when it enters Go or a callback, and restores it when it returns.
struct thread_state {
    enum place place;
    float_mode mode;
};

static struct thread_state enter_place(enum place to) {
    struct thread_state from = {place, enter_default_float_mode()};
    place = to;
    return from;
}

static void restore_state(struct thread_state from) {
    place = from.place;
    restore_float_mode(from.mode);
}

// A forked child has none of Go's threads, and would hang on the first call that needs one.
static bool forked;

// A forked child whose call is refused sets this flag, in memory that it shares with its parent. The parent then fails
// the run, which would otherwise pass although the child's work was never checked.
static atomic_bool *child_refused;

bool clinic_child_was_refused(void) { return child_refused && *child_refused; }

static void note_fork(void) {
    forked = true;
    clinic_catch_interrupt(false);
}

// why_go_is_unusable returns the reason why this thread cannot enter Go, or NULL if it can.
static const char *why_go_is_unusable(void) {
    if (forked)
        return "in a process that was forked after its parent used OpenCL; fork before the first call, or exec";
    if (place == IN_GO)
        return "by a signal handler that has interrupted another call of OpenCL";
    return NULL;
}

// only_cleans_up reports whether a function is one that the destructors of inherited objects call. A forked child loses
// no work if such a call is refused.
static bool only_cleans_up(const char *function) {
    static const char *const verbs[] = {"Retain", "Release", "Free",   "Unmap",
                                        "Unload", "Flush",   "Finish", "WaitForEvents"};
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (strstr(function, verbs[i]))
            return true;
    return false;
}

static void refuse(struct clinic_call *call, const char *reason) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&told))
        fprintf(stderr, "clinic: error: OpenCL cannot be used %s\n", reason);
    if (forked && child_refused && !only_cleans_up(clinic_entry(call->entry)->name))
        *child_refused = true;
    call->status = CL_OUT_OF_RESOURCES;
    if (call->errcode_ret)
        *(cl_int *)call->errcode_ret = call->status;
}

// If the host has closed a standard stream, a file that clinic opens could get its number, and the host and clinic
// would then print into that file. So the number is taken by a descriptor on which reads and writes fail, just as they
// do on a closed one.
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) >= 0)
            continue;
        int holder = open("/dev/null", O_PATH | O_CLOEXEC);
        if (holder > STDERR_FILENO) // another thread was quicker
            close(holder);
    }
}

// The host may close a stream or install a signal handler at any time. Looking at each call would be too slow, so
// this is called whenever the host calls OpenCL from a place that it has not called from before.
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
    const char *reason = why_go_is_unusable();
    if (reason) {
        refuse(call, reason);
        return;
    }
    struct thread_state from = enter_place(IN_GO);
    call->thread = thread_number();
    call->must_not_block = from.place == IN_PROMPT_CALLBACK;
    call->pc = (uintptr_t)__builtin_return_address(0);
    call->stack_pointer = (uintptr_t)__builtin_dwarf_cfa();
    call->frame_pointer = *(uintptr_t *)__builtin_frame_address(0);
    call->stack_end = end_of_own_stack(call->stack_pointer);
    call->test = runs_python ? (uintptr_t)getenv("PYTEST_CURRENT_TEST") : 0;
    clinicCall(call);
    restore_state(from);
}

void clinic_finish_commands(void) {
    if (why_go_is_unusable())
        return;
    struct thread_state from = enter_place(IN_GO);
    clinicFinishCommands();
    restore_state(from);
}

void clinic_notify(uintptr_t callback, uintptr_t handle, uintptr_t user_data, bool may_block) {
    struct thread_state from = enter_place(may_block ? IN_CALLBACK : IN_PROMPT_CALLBACK);
    ((void(CL_CALLBACK *)(void *, void *))callback)((void *)handle, (void *)user_data);
    restore_state(from);
}

void clinic_notify_event(uintptr_t callback, uintptr_t event, cl_int status, uintptr_t user_data) {
    struct thread_state from = enter_place(IN_PROMPT_CALLBACK);
    ((event_callback)callback)((cl_event)event, status, (void *)user_data);
    restore_state(from);
}

void clinic_notify_free(uintptr_t callback, uintptr_t queue, cl_uint count, void *pointers, uintptr_t user_data) {
    struct thread_state from = enter_place(IN_CALLBACK);
    ((svm_callback)callback)((cl_command_queue)queue, count, pointers, (void *)user_data);
    restore_state(from);
}

static float_mode loader_float_mode;

// Go's own constructor runs between these two. It starts Go's first thread, from which all the others inherit their
// signal mask and their floating-point mode.
__attribute__((constructor(101))) static void before_go_starts(void) {
    reserve_standard_streams();
    clinic_save_signals();
    loader_float_mode = enter_default_float_mode();
    pthread_atfork(NULL, NULL, note_fork);
    runs_python = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != NULL;
}

__attribute__((constructor)) static void after_go_starts(void) {
    restore_float_mode(loader_float_mode);
    clinic_share_signals();
}

// Exit has two steps. Background work must end early, before LLVM's destructors run. Leaks and the
// summary must come late, after the host's own destructors have released what they hold.
static bool watching_exit;

static void begin_exit(void) {
    if (why_go_is_unusable())
        return;
    clinic_end_preemption();
    struct thread_state from = enter_place(IN_GO);
    clinicBeginExit();
    restore_state(from);
}

static void end_exit(int status, void *unused) {
    (void)unused;
    struct thread_state from = enter_place(IN_GO);
    int wanted = clinicEndExit(status);
    restore_state(from);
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
    if (watching_exit && !why_go_is_unusable())
        on_exit(end_exit, NULL);
}

// Kernels print through the host's stream, to keep the order of both.
void clinic_print(const void *text, size_t size) {
    fwrite(text, 1, size, stdout);
    fflush(stdout);
}
