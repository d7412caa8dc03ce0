// A guard is a range of pages that the host must not touch, and that are therefore protected. If the host touches one
// all the same, the handler for SIGSEGV records an incident and opens the page, and the host goes on.
//
// Nothing here enters Go or waits for it, as the host may be anywhere. The platform takes the incidents later.

#define _GNU_SOURCE
#include "guards.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

// A guard is opened wholly after this many faults. It takes several, as the first access may be a harmless one.
enum { FAULTS_PER_GUARD = 8, INCIDENTS = 64, SMALLEST_PAGE = 4096 };

struct guard {
    uintptr_t start, end;
    bool readable;
    bool used; // the platform has not lifted it yet
    int faults_left; // 0 if its pages are open
};

// The lock covers the guards and the incidents.
static atomic_flag busy = ATOMIC_FLAG_INIT;
static struct guard guards[CLINIC_GUARDS];
static struct clinic_incident incidents[INCIDENTS];
static unsigned oldest_incident;
uint32_t clinic_incident_count;

static atomic_uint closed_guards, openings;
// All guards since the last time that none was closed lie within these addresses. They spare most input and output a
// search.
static _Atomic uintptr_t lowest_start, highest_end;

#define THREAD_LOCAL static _Thread_local __attribute__((tls_model("initial-exec"))) // safe in a signal handler
THREAD_LOCAL volatile bool locking;

static void lock(void) {
    locking = true;
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
}

static void unlock(void) {
    atomic_flag_clear(&busy);
    locking = false;
}

static void open_pages(uintptr_t start, uintptr_t end) {
    mprotect((void *)start, end - start, PROT_READ | PROT_WRITE);
    openings++;
}

static void open_guard(struct guard *guard) {
    if (guard->faults_left == 0)
        return;
    open_pages(guard->start, guard->end);
    guard->faults_left = 0;
    closed_guards--;
}

struct registers {
    uintptr_t pc, stack_pointer, frame_pointer;
};

// The system makes the copy, so that it ends without a fault where the stack does.
static size_t copy_stack(unsigned char *copy, uintptr_t from) {
    enum { PARTS = CLINIC_STACK_COPY / SMALLEST_PAGE };
    struct iovec target = {copy, CLINIC_STACK_COPY}, pages[PARTS];
    for (int i = 0; i < PARTS; i++) {
        pages[i] = (struct iovec){(void *)from, SMALLEST_PAGE - from % SMALLEST_PAGE};
        from += pages[i].iov_len;
    }
    long size = syscall(SYS_process_vm_readv, (long)getpid(), &target, 1L, pages, (long)PARTS, 0L);
    return size > 0 ? size : 0;
}

static void record(enum clinic_act act, uintptr_t address, size_t size, struct registers at) {
    if (clinic_incident_count == INCIDENTS)
        return;
    struct clinic_incident *incident = &incidents[(oldest_incident + clinic_incident_count) % INCIDENTS];
    incident->act = act;
    incident->address = address;
    incident->size = size;
    incident->pc = at.pc;
    incident->stack_pointer = at.stack_pointer;
    incident->frame_pointer = at.frame_pointer;
    incident->stack_size = copy_stack(incident->stack, at.stack_pointer);
    __atomic_fetch_add(&clinic_incident_count, 1, __ATOMIC_SEQ_CST);
}

bool clinic_take_incident(struct clinic_incident *incident) {
    lock();
    bool found = clinic_incident_count > 0;
    if (found) {
        *incident = incidents[oldest_incident];
        oldest_incident = --clinic_incident_count > 0 ? (oldest_incident + 1) % INCIDENTS : 0;
    }
    unlock();
    return found;
}

// CALLER gives the registers as they will be when the present function returns.
#define CALLER                                                                                                         \
    (struct registers) {                                                                                               \
        (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),                                      \
            *(uintptr_t *)__builtin_frame_address(0)                                                                   \
    }

static void freed(uintptr_t block) {
    if (locking) // by the code that a signal has interrupted
        return;
    lock();
    record(CLINIC_FREE, block, 0, CALLER);
    unlock();
}

static void accessed(uintptr_t address, size_t size, bool writes) {
    if (closed_guards == 0 || address >= highest_end || address + size <= lowest_start || locking)
        return;
    lock();
    for (struct guard *guard = guards; guard < guards + CLINIC_GUARDS; guard++) {
        uintptr_t start = address > guard->start ? address : guard->start;
        uintptr_t end = address + size < guard->end ? address + size : guard->end;
        if (guard->faults_left > 0 && start < end && (writes || !guard->readable)) {
            record(writes ? CLINIC_WRITE : CLINIC_READ, start, end - start, CALLER);
            open_guard(guard);
        }
    }
    unlock();
}

#ifdef __x86_64__
static struct registers registers_of(const ucontext_t *context) {
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){saved[REG_RIP] + 1, saved[REG_RSP], saved[REG_RBP]};
}

static bool was_writing(const ucontext_t *context) { return context->uc_mcontext.gregs[REG_ERR] & 2; }
#else
static struct registers registers_of(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){saved->pc + 1, saved->sp, saved->regs[29]};
}

// On Arm, one of the records that follow the registers has the exception's syndrome. Its bit 6 marks a write.
static bool was_writing(const ucontext_t *context) {
    const struct _aarch64_ctx *entry = (const void *)context->uc_mcontext.__reserved;
    for (; entry->magic; entry = (const void *)((const char *)entry + entry->size))
        if (entry->magic == ESR_MAGIC)
            return ((const struct esr_context *)entry)->esr & 1 << 6;
    return false;
}
#endif

// The linker defines these, at the start of this library and at the end of its code.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));

static bool owns_fault(void *context) {
    uintptr_t pc = registers_of(context).pc;
    return (uintptr_t)__ehdr_start < pc && pc <= (uintptr_t)__etext;
}

static struct guard *guard_at(uintptr_t address) {
    for (struct guard *guard = guards; guard < guards + CLINIC_GUARDS; guard++)
        if (guard->faults_left > 0 && guard->start <= address && address < guard->end)
            return guard;
    return NULL;
}

static void admit(struct guard *guard, uintptr_t address, void *context) {
    if (owns_fault(context)) {
        open_guard(guard);
        return;
    }
    record(was_writing(context) ? CLINIC_WRITE : CLINIC_READ, address, 1, registers_of(context));
    if (guard->faults_left == 1) {
        open_guard(guard);
        return;
    }
    guard->faults_left--;
    uintptr_t page = address - address % getpagesize();
    open_pages(page, page + getpagesize());
}

static bool mend_fault(siginfo_t *info, void *context) {
    THREAD_LOCAL unsigned openings_seen;
    if (info->si_code != SEGV_ACCERR || locking)
        return false;
    lock();
    struct guard *guard = guard_at((uintptr_t)info->si_addr);
    if (guard)
        admit(guard, (uintptr_t)info->si_addr, context);
    // Another thread may have opened the page since the fault. If it has not, the second try faults again.
    bool mended = openings_seen != openings;
    openings_seen = openings;
    unlock();
    return mended;
}

int clinic_guard(uintptr_t start, uintptr_t end, bool readable) {
    if (!clinic_sees_faults())
        return -1;
    lock();
    int number = 0;
    while (number < CLINIC_GUARDS && guards[number].used)
        number++;
    bool placed = number < CLINIC_GUARDS && mprotect((void *)start, end - start, readable ? PROT_READ : PROT_NONE) == 0;
    if (placed) {
        guards[number] = (struct guard){start, end, readable, .used = true, .faults_left = FAULTS_PER_GUARD};
        if (closed_guards == 0 || start < lowest_start)
            lowest_start = start;
        if (closed_guards == 0 || end > highest_end)
            highest_end = end;
        closed_guards++;
    }
    unlock();
    return placed ? number : -1;
}

void clinic_lift_guard(int number) {
    lock();
    open_guard(&guards[number]);
    guards[number].used = false;
    unlock();
}

// A forked child cannot use OpenCL, so all of its memory is its own.
static void open_in_child(void) {
    for (struct guard *guard = guards; guard < guards + CLINIC_GUARDS; guard++)
        open_guard(guard);
    unlock();
}

bool clinic_start_guarding(void) {
    static const struct clinic_hooks hooks = {freed, accessed, mend_fault, owns_fault};
    return clinic_attach && pthread_atfork(lock, unlock, open_in_child) == 0 && clinic_attach(&hooks);
}
