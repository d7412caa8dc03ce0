// A host with the habit that its argument names. Unless that ends it, it then makes one mistake.
#include "host.h"

#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_kernel kernel;
static cl_mem buffer;

// begin builds a source that no cache has, so that Clang runs.
static void begin(void) {
    open_device();
    char options[32];
    sprintf(options, "-DPROCESS=%d", getpid());
    kernel = build_with(options, "kernel void halve(volatile global float *x) {"
                                 "    x[0] *= 0.5f; for (long n = 1; x[1] != 0 && n; n++) {} }");
    buffer = buffer_of((float[2]){0}, 2 * sizeof(float));
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static void start(uint32_t bits, bool endless, cl_event *event) {
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, (uint32_t[]){bits, endless ? 0x3f800000 : 0}, 0, NULL, NULL));
    OK(clEnqueueTask(queue, kernel, 0, NULL, event));
}

// check_result wants half of the denormal 5, which shows both flushing and the direction of rounding.
static void check_result(void) {
    uint32_t bits;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof bits, &bits, 0, NULL, NULL));
    CHECK(bits == 2);
}

static void compute(void) {
    start(5, false, NULL);
    check_result();
}

static void make_mistake(void) { CHECK(!clCreateBuffer(context, 0, 0, NULL, NULL)); }

static void end(void) {
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    close_device();
}

// on_completion has clinic's own threads run a launch, and then a callback.
static void on_completion(void (*callback)(cl_event, cl_int, void *)) {
    cl_event event, gate = clCreateUserEvent(context, NULL);
    start(5, false, NULL);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &event) | clSetEventCallback(event, CL_COMPLETE, callback, NULL));
    OK(clFlush(queue) | clSetUserEventStatus(gate, CL_COMPLETE));
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE; usleep(1000))
        OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    OK(clReleaseEvent(event) | clReleaseEvent(gate));
}

static void every(int microseconds, void (*handler)(int)) {
    signal(SIGALRM, handler);
    OK(clFlush(queue)); // a call from a new place, which finds the handler
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void ignores_children(void) {
    signal(SIGCHLD, SIG_IGN);
    begin();
}

static void reap(int number) {
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
}

static void reaps_children(void) {
    signal(SIGCHLD, reap);
    begin();
}

static void closes_streams(void) {
    for (int stream = 0; stream < 3; stream++)
        close(stream);
    begin();
    for (int stream = 0; stream < 3; stream++)
        CHECK(write(stream, "12345678", 8) < 0 && errno == EBADF && read(stream, (char[8]){0}, 8) < 0 && errno == EBADF);
}

static void loses_its_reader(void) {
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    begin();
}

static void round_up(cl_event event, cl_int status, void *unused) { fesetround(FE_UPWARD); }

static bool flushes(void) {
    volatile float tiny = 1e-38f, half = tiny / 2;
    uint32_t bits;
    memcpy(&bits, (float *)&half, sizeof bits);
    return bits == 0;
}

static void has_fast_math(void) {
    begin();
    for (int i = 0; i < 20; i++) {
        on_completion(round_up);
        check_result();
    }
    CHECK(flushes() && fegetround() == FE_TONEAREST);
}

static void forks_first(void) {
    int status;
    if (fork() == 0) {
        begin(), compute(), end();
        exit(7);
    }
    CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 7);
    begin();
}

static void forks_in_a_launch(void) {
    begin();
    for (int i = 0; i < 10; i++) {
        int status;
        start(5, false, NULL);
        OK(clFlush(queue));
        pid_t child = fork();
        if (child == 0)
            exit(7);
        CHECK(waitpid(child, &status, 0) > 0 && WEXITSTATUS(status) == 7);
    }
}

static void in_a_child(cl_int (*call)(cl_command_queue)) {
    int status;
    begin();
    if (fork() == 0)
        _exit(call(queue) != CL_OUT_OF_RESOURCES);
    CHECK(wait(&status) > 0 && status == 0);
}

static void works_in_a_child(void) { in_a_child(clEnqueueBarrier); }

static cl_int tidy(cl_command_queue inherited) {
    clRetainCommandQueue(inherited), clFlush(inherited), clFinish(inherited);
    return clReleaseCommandQueue(inherited);
}

static void tidies_in_a_child(void) { in_a_child(tidy); }

static volatile sig_atomic_t ticks;

static void tick(int number) {
    volatile char frame[16 << 10];
    for (size_t i = 0; i < sizeof frame; i += 8)
        frame[i] = -1;
    ticks++;
}

static void has_a_timer(void) {
    begin();
    for (every(500, tick); ticks < 200;)
        compute();
    every(0, SIG_IGN);
}

static void waits_for_signals(void) {
    begin();
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    int number;
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && kill(getpid(), SIGTERM) == 0 && sigwait(&set, &number) == 0);
}

static void overruns_mappings(void) {
    begin();
    for (int i = 0; i < 2000; i++) {
        cl_mem small = clCreateBuffer(context, 0, 8 + i, NULL, NULL);
        char *mapped = clEnqueueMapBuffer(queue, small, CL_TRUE, CL_MAP_WRITE, 0, 8 + i, 0, NULL, NULL, NULL);
        memset(mapped, 0xa5, 4 * (8 + i));
        OK(clEnqueueUnmapMemObject(queue, small, mapped, 0, NULL, NULL) | clReleaseMemObject(small));
    }
}

static void frees_lent_memory(void) {
    begin();
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem lent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, page, NULL);
    cl_event event;
    CHECK(mprotect(page, 4096, PROT_NONE) == 0);
    OK(clSetKernelArg(kernel, 0, sizeof lent, &lent) | clEnqueueTask(queue, kernel, 0, NULL, &event));
    CHECK(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) | clReleaseMemObject(lent) | clReleaseEvent(event));
}

static void leaves_commands(void) {
    begin(), make_mistake();
    for (int i = 0; i < 100; i++)
        OK(clEnqueueTask(queue, kernel, 0, NULL, NULL) | clFlush(queue));
    end();
    exit(3);
}

static void quit(int number) {
    signal(number, SIG_IGN);
    clFinish(queue);
    exit(3);
}

static void exits_in_a_handler(void) {
    begin(), make_mistake();
    start(5, true, NULL);
    every(900000, quit);
    clFinish(queue);
}

static void leave(cl_event event, cl_int status, void *unused) { exit(3); }

static void exits_in_a_callback(void) {
    begin(), make_mistake();
    on_completion(leave);
    pause();
}

static void crash(cl_event event, cl_int status, void *null) { *(volatile int *)null = 1; }

static void crashes(void) {
    begin(), make_mistake();
    crash(NULL, 0, NULL);
}

static void crashes_in_a_callback(void) {
    begin(), make_mistake();
    on_completion(crash);
    pause();
}

static void is_killed(void) {
    begin(), make_mistake();
    start(5, true, NULL);
    OK(clFlush(queue));
    raise(SIGKILL);
}

int main(int argc, char **argv) {
#define HABIT(name) strcmp(argv[1], #name) == 0 ? name:
    (HABIT(ignores_children) HABIT(reaps_children) HABIT(closes_streams) HABIT(loses_its_reader) HABIT(has_fast_math)
     HABIT(forks_first) HABIT(forks_in_a_launch) HABIT(has_a_timer) HABIT(waits_for_signals) HABIT(overruns_mappings)
     HABIT(frees_lent_memory) HABIT(leaves_commands) HABIT(exits_in_a_handler) HABIT(exits_in_a_callback)
     HABIT(works_in_a_child) HABIT(tidies_in_a_child)
     HABIT(crashes) HABIT(crashes_in_a_callback) HABIT(is_killed) abort)();
    compute(), make_mistake(), end();
}
