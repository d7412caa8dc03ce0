// Signals belong to the host. Go needs SIGURG and SIGSEGV too, so those are shared. The host's other signals must not
// be delivered to Go's threads, and their handlers must not run on a goroutine's stack.

#define _GNU_SOURCE
#include "icd.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

// These may come at any moment, to any thread that does not block them.
static const int asynchronous[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,   SIGUSR1,  SIGUSR2, SIGPIPE,
                                   SIGALRM, SIGCHLD, SIGPROF, SIGVTALRM, SIGWINCH, SIGIO};
enum { ASYNCHRONOUS_COUNT = sizeof asynchronous / sizeof *asynchronous };

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

// A handler that interrupts a call would overflow the goroutine's small stack, so it gets the thread's signal stack.
// Go does the same to the handlers that it finds when it starts.
void clinic_move_handlers(void) {
    for (int i = 0; i < ASYNCHRONOUS_COUNT; i++) {
        struct sigaction action;
        if (sigaction(asynchronous[i], NULL, &action) == 0 && has_handler(&action) && !(action.sa_flags & SA_ONSTACK)) {
            action.sa_flags |= SA_ONSTACK;
            sigaction(asynchronous[i], &action, NULL);
        }
    }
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

// The host may call exit from a signal handler, and then still has frames on its signal stack while Go runs. Go's
// SIGURG would overwrite those, so the exiting thread blocks it.
void clinic_end_preemption(void) {
    sigset_t preemption;
    sigemptyset(&preemption);
    sigaddset(&preemption, SIGURG);
    pthread_sigmask(SIG_BLOCK, &preemption, NULL);
}

// If the host has no handler for SIGSEGV, Go would report a fault in one of the host's callbacks as a crash of its own.
// on_fault lets such a fault end the process in the ordinary way instead.
static struct sigaction host_fault, own_fault;

static void on_fault(int number, siginfo_t *info, void *context) {
    if (clinic_in_callback()) {
        signal(number, SIG_DFL);
        raise(number);
    } else {
        own_fault.sa_sigaction(number, info, context);
    }
}

static void wrap_handler(int number, struct sigaction own, void (*wrapper)(int, siginfo_t *, void *)) {
    own.sa_sigaction = wrapper;
    sigaction(number, &own, NULL);
}

static sigset_t loader_mask;
static sem_t interrupted;

// The asynchronous signals are blocked while Go starts. Its threads inherit that mask, except for SIGCHLD and SIGPROF,
// and so they take no signal that the host is waiting for.
void clinic_save_signals(void) {
    sigaction(SIGURG, NULL, &host_preemption);
    sigaction(SIGSEGV, NULL, &host_fault);
    sem_init(&interrupted, 0, 0);
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int i = 0; i < ASYNCHRONOUS_COUNT; i++)
        sigaddset(&blocked, asynchronous[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &loader_mask);
}

void clinic_share_signals(void) {
    sigaction(SIGURG, NULL, &own_preemption);
    if (has_handler(&host_preemption) && host_preemption.sa_handler != own_preemption.sa_handler)
        wrap_handler(SIGURG, own_preemption, preempt_both);
    sigaction(SIGSEGV, NULL, &own_fault);
    if (!has_handler(&host_fault) && has_handler(&own_fault))
        wrap_handler(SIGSEGV, own_fault, on_fault);
    pthread_sigmask(SIG_SETMASK, &loader_mask, NULL);
}

// clinic catches SIGINT only during a long launch. The handler wakes a goroutine, which stops the launch so that it
// reports where its work-items stand, and then sends the signal again for the host.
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
