// What it takes for Go to live in somebody else's process.

#define _GNU_SOURCE
#include "icd.h"

#include "_cgo_export.h"

#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// A host built with -ffast-math flushes denormals to zero, and another may round upwards or trap.
// Go, and kernels that run on the host's thread, need the default mode.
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

// A forked child has none of Go's threads, and would hang on the first call that needs one.
static bool forked;

static void note_fork(void) {
    forked = true;
    clinic_catch_interrupt(false);
}

static cl_int refuse_in_child(void) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&told))
        fputs("clinic: error: OpenCL cannot be used in a process that was forked after its parent used OpenCL; "
              "fork before the first call, or exec\n", stderr);
    return CL_OUT_OF_RESOURCES;
}

void clinic_enter(struct clinic_call *call) {
    call->result = 0;
    if (forked) {
        call->status = refuse_in_child();
        if (call->errcode_ret)
            *(cl_int *)call->errcode_ret = call->status;
        return;
    }
    float_mode host = enter_default_float_mode();
    call->frame_count = -1;
    if (!clinicCall(call)) { // Go does not recognise the stack
        clinic_unwind(call);
        clinicCall(call);
    }
    restore_float_mode(host);
}

// Go preempts with SIGURG, and takes that signal over from a host that is itself written in Go.
static struct sigaction host_preemption, own_preemption;

static void preempt_both(int number, siginfo_t *info, void *context) {
    own_preemption.sa_sigaction(number, info, context);
    if (host_preemption.sa_flags & SA_SIGINFO)
        host_preemption.sa_sigaction(number, info, context);
    else
        host_preemption.sa_handler(number);
}

static float_mode loader_float_mode;
static sem_t interrupted;

// Go's own constructor runs between these two. It starts the thread whose mode all of Go's threads inherit.
__attribute__((constructor(101))) static void before_go_starts(void) {
    sigaction(SIGURG, NULL, &host_preemption);
    loader_float_mode = enter_default_float_mode();
    sem_init(&interrupted, 0, 0);
    pthread_atfork(NULL, NULL, note_fork);
}

__attribute__((constructor)) static void after_go_starts(void) {
    restore_float_mode(loader_float_mode);
    sigaction(SIGURG, NULL, &own_preemption);
    void (*host)(int) = host_preemption.sa_handler;
    if (host != SIG_DFL && host != SIG_IGN && host != own_preemption.sa_handler) {
        struct sigaction both = own_preemption;
        both.sa_sigaction = preempt_both;
        sigaction(SIGURG, &both, NULL);
    }
}

// Exit has two steps. Background work must end early, before LLVM's destructors run. Leaks and the
// summary must come late, after the host's own destructors have released what they hold.
static bool watching_exit;

static void begin_exit(void) {
    if (!forked)
        clinicBeginExit();
}

static void end_exit(int status, void *unused) {
    (void)unused;
    int wanted = clinicEndExit(status);
    if (wanted != status)
        exit(wanted); // glibc goes on with the remaining handlers, and flushes the streams
}

void clinic_watch_exit(void) {
    watching_exit = true;
    atexit(begin_exit);
}

// A handler that is registered while libraries are finalised runs after all of them.
__attribute__((destructor)) static void finalise(void) {
    if (watching_exit && !forked)
        on_exit(end_exit, NULL);
}

// Kernels print through the host's stream, to keep the order of both.
void clinic_print(const void *text, size_t size) {
    fwrite(text, 1, size, stdout);
    fflush(stdout);
}

// SIGINT is ours only during a long launch, and goes on to the host once that launch has been described.
static struct sigaction host_interrupt;
static atomic_bool interrupt_pending;

static void on_interrupt(int number) {
    (void)number;
    if (!atomic_exchange(&interrupt_pending, true))
        sem_post(&interrupted);
}

static bool interrupt_is_ours(void) {
    struct sigaction now;
    return sigaction(SIGINT, NULL, &now) == 0 && now.sa_handler == on_interrupt;
}

void clinic_catch_interrupt(bool catching) {
    if (catching == interrupt_is_ours())
        return;
    if (!catching) {
        sigaction(SIGINT, &host_interrupt, NULL);
    } else if (sigaction(SIGINT, NULL, &host_interrupt) == 0 && host_interrupt.sa_handler != SIG_IGN) {
        struct sigaction own = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART | SA_ONSTACK};
        sigaction(SIGINT, &own, NULL);
    }
}

void clinic_await_interrupt(void) {
    while (sem_wait(&interrupted) != 0) {
    }
}

void clinic_pass_interrupt(void) {
    clinic_catch_interrupt(false);
    atomic_store(&interrupt_pending, false);
    kill(getpid(), SIGINT);
}
