// This file lets the platform see each SIGSEGV before any handler of the host's does, even one that is installed later.
// Once the platform is attached, sigaction and signal only record the host's action, and on_fault carries it out.
// No thread can block SIGSEGV, since a fault on a protected page would then end the process.

#define _GNU_SOURCE
#include "preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

const struct clinic_hooks *_Atomic clinic_hooks;

static __typeof__(sigaction) *next_sigaction;
static __typeof__(signal) *next_signal, *next_sysv_signal;
static __typeof__(sigprocmask) *next_sigprocmask, *next_pthread_sigmask;

// Another library's constructor may call these functions before this one's has run.
__attribute__((constructor)) static void resolve(void) {
    if (next_sigaction)
        return;
    next_signal = dlsym(RTLD_NEXT, "signal");
    next_sysv_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    next_sigprocmask = dlsym(RTLD_NEXT, "sigprocmask");
    next_pthread_sigmask = dlsym(RTLD_NEXT, "pthread_sigmask");
    next_sigaction = dlsym(RTLD_NEXT, "sigaction");
}

static pid_t attached_process;
static struct sigaction platform_action;

// The host's actions take these places in turn, so that on_fault never reads one that is half written.
enum { PLACES = 8 };
static struct sigaction host_actions[PLACES];
static const struct sigaction *_Atomic host_action;

static void record(const struct sigaction *action) {
    static atomic_uint count;
    struct sigaction *place = &host_actions[count++ % PLACES];
    *place = *action;
    host_action = place;
}

static void carry_out(struct sigaction action, siginfo_t *info, void *context) {
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        next_sigaction(SIGSEGV, &by_default, NULL); // a real fault happens again, and then ends the process
        if (was_sent)
            raise(SIGSEGV);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        record(&by_default);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGSEGV, info, context);
    else
        action.sa_handler(SIGSEGV);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)number;
    int error = errno;
    bool mended = clinic_hooks->mend_fault(info, context);
    errno = error;
    if (mended)
        return;
    bool is_platforms = info->si_code > 0 && clinic_hooks->owns_fault(context);
    carry_out(is_platforms ? platform_action : *host_action, info, context);
}

// install makes on_fault the handler, with the signals blocked that an action of the host's asks for.
static bool install(const struct sigaction *action) {
    record(action);
    struct sigaction own = *action;
    own.sa_sigaction = on_fault;
    own.sa_flags = (action->sa_flags & (SA_NODEFER | SA_RESTART)) | SA_SIGINFO | SA_ONSTACK;
    return next_sigaction(SIGSEGV, &own, NULL) == 0;
}

bool clinic_attach(const struct clinic_hooks *hooks) {
    resolve();
    if (clinic_hooks || next_sigaction(SIGSEGV, NULL, &platform_action) != 0)
        return false;
    clinic_hooks = hooks;
    attached_process = getpid();
    return install(&platform_action);
}

bool clinic_sees_faults(void) {
    struct sigaction now;
    return next_sigaction(SIGSEGV, NULL, &now) == 0 && now.sa_sigaction == on_fault;
}

// A child's calls are passed on. After vfork it shares the records with its parent, whose actions must not change.
static bool is_recorded(int number) { return number == SIGSEGV && host_action && getpid() == attached_process; }

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    resolve();
    if (!is_recorded(number)) {
        int status = next_sigaction(number, action, old);
        if (status == 0 && old && old->sa_sigaction == on_fault)
            *old = *host_action;
        return status;
    }
    struct sigaction before = *host_action;
    if (action && !install(action))
        return -1;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    return sigaction(SIGSEGV, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

sighandler_t signal(int number, sighandler_t handler) {
    resolve();
    return is_recorded(number) ? set_handler(handler, SA_RESTART) : next_signal(number, handler);
}

// This is what signal means in a program that is compiled as strict C.
sighandler_t __sysv_signal(int number, sighandler_t handler) {
    resolve();
    return is_recorded(number) ? set_handler(handler, SA_RESETHAND | SA_NODEFER) : next_sysv_signal(number, handler);
}

static int set_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *signals, sigset_t *old) {
    if (!signals || how == SIG_UNBLOCK)
        return next(how, signals, old);
    sigset_t others = *signals;
    sigdelset(&others, SIGSEGV);
    return next(how, &others, old);
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *old) {
    resolve();
    return set_mask(next_sigprocmask, how, signals, old);
}

int pthread_sigmask(int how, const sigset_t *signals, sigset_t *old) {
    resolve();
    return set_mask(next_pthread_sigmask, how, signals, old);
}
