// Calls OpenCL from stacks that an unwinder cannot trust. Each call has a mistake, whose finding must name its line.
#include "host.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define MISTAKE() CHECK(clFlush((void *)context) != CL_SUCCESS)

static void under_wild_frame(void) { MISTAKE(); }    // finding: api-misuse clFlush
static void under_bad_opcode(void) { MISTAKE(); }    // finding: api-misuse clFlush
static void under_endless_table(void) { MISTAKE(); } // finding: api-misuse clFlush
static void under_own_caller(void) { MISTAKE(); }    // finding: api-misuse clFlush
static void under_jit(void) { MISTAKE(); }           // finding: api-misuse clFlush
static void in_coroutine(void) { MISTAKE(); }        // finding: api-misuse clFlush
static void on_other_stack(void) { MISTAKE(); }      // finding: api-misuse clFlush

// CALLER defines a function that calls its argument, and whose unwind table has the given directives.
#define CALLER(name, directives)                                                                                       \
    void name(void (*)(void));                                                                                         \
    __asm__(".text\n" #name ": .cfi_startproc\n push %rbx\n .cfi_def_cfa_offset 16\n" directives                       \
            "\n call *%rdi\n pop %rbx\n ret\n .cfi_endproc")

CALLER(wild_frame, ".cfi_def_cfa %rsp, 0x7000000000000");
CALLER(bad_opcode, ".cfi_escape 0x3f");
CALLER(endless_table, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff"); // an expression that jumps to itself
CALLER(own_caller, ".cfi_def_cfa_offset 0");

// switch_stack calls a function on another stack. Its table says that the caller's frame is at a third address.
void switch_stack(void (*)(void), void *stack, void *claimed);
__asm__(".text\n switch_stack: .cfi_startproc\n push %rbx\n push %rbp\n mov %rsp, %rbx\n mov %rsi, %rsp\n"
        "mov %rdx, %rbp\n .cfi_def_cfa %rbp, 16\n call *%rdi\n mov %rbx, %rsp\n pop %rbp\n pop %rbx\n ret\n"
        ".cfi_endproc");

static void with_corrupt_return(void) {
    void *volatile *slot = (void **)__builtin_frame_address(0) + 1;
    void *saved = *slot;
    *slot = (void *)0x4141414141414141;
    MISTAKE(); // finding: api-misuse clFlush
    *slot = saved;
}

// These two stacks are unusual but right, so their findings must reach main.
static void in_handler(int number) { MISTAKE(); } // finding: api-misuse clFlush

static void realigned(int size) {
    _Alignas(64) volatile char aligned[64];
    volatile char variable[size];
    aligned[0] = variable[0] = 0;
    MISTAKE(); // finding: api-misuse clFlush
}

// A host's handler must not see faults of the unwinder's either.
static void on_fault(int number) { _exit(99); }

static char *pages(size_t size, int rights) { return mmap(NULL, size, rights, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

int main(void) {
    enum { STACK = 1 << 18, PAGE = 4096 };
    open_device();
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);

    wild_frame(under_wild_frame);
    bad_opcode(under_bad_opcode);
    endless_table(under_endless_table);
    own_caller(under_own_caller);
    with_corrupt_return();

    char *code = pages(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(code, "\x53\xff\xd7\x5b\xc3", 5); // push %rbx; call *%rdi; pop %rbx; ret
    ((void (*)(void (*)(void)))code)(under_jit);

    // The second time, the stack looks the same, but the memory that it led to is gone.
    char *stack = pages(STACK, PROT_READ | PROT_WRITE), *parent = pages(PAGE, PROT_READ);
    for (int round = 0; round < 2; round++) {
        switch_stack(on_other_stack, stack + STACK, parent);
        mprotect(parent, PAGE, PROT_NONE);
    }

    ucontext_t main_context, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    coroutine.uc_link = &main_context;
    makecontext(&coroutine, in_coroutine, 0);
    swapcontext(&main_context, &coroutine);

    realigned(100);
    signal(SIGTRAP, in_handler);
    raise(SIGTRAP);
    close_device();
}
