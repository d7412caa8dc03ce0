// A host that touches memory which the device owns. It has a handler for SIGSEGV, which must get only its own faults.
#include "host.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { COUNT = 4096, SIZE = COUNT * sizeof(int), MIDDLE = COUNT / 2 };

static cl_kernel next;
static volatile int sink;
static int sink_file;

static cl_mem zeros(size_t size) {
    static int none[COUNT];
    return buffer_of(none, size);
}

static void keeps_mappings(void) {
    cl_mem buffer = zeros(64);
    int *mapped = map_as(CL_MAP_READ, buffer, 64);
    sink = mapped[0];
    mapped[3] = 1; // finding: access-violation only for reading
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    run_with(next, buffer, 16);
    mapped[2] = 5; // finding: access-violation writes through the pointer of a mapping that has ended
    mapped = map_as(CL_MAP_WRITE, buffer, 64);
    CHECK(mapped[2] == 5);
    mapped[2] = 6;
    unmap(buffer, mapped);
    OK(clReleaseMemObject(buffer));
    sink = mapped[2]; // finding: access-violation reads through the pointer of a mapping that has ended
    CHECK(sink == 6);
}

static void does_not_wait_for_mappings(void) {
    cl_mem buffer = zeros(SIZE), other = zeros(SIZE);
    int *mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, NULL);
    sink = mapped[MIDDLE]; // finding: access-violation before it has waited
    unmap(buffer, mapped);

    // A later blocking call of the queue waits for the earlier command too.
    mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, NULL);
    unmap(other, memset(map_as(CL_MAP_WRITE, other, SIZE), 1, SIZE));
    unmap(buffer, memset(mapped, 1, SIZE));
    OK(clReleaseMemObject(buffer) | clReleaseMemObject(other));
}

static void skips_mappings_of_its_array(void) {
    int *array = calloc(SIZE, 1);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, array, NULL);
    run_with(next, buffer, 16);
    sink = array[MIDDLE]; // no command has changed this
    run_with(next, buffer, COUNT);
    sink = array[MIDDLE]; // finding: access-violation reads the memory of a CL_MEM_USE_HOST_PTR buffer
    run_with(next, buffer, COUNT);
    CHECK(write(sink_file, array, SIZE) == SIZE); // finding: access-violation reads the memory
    run_with(next, buffer, COUNT);
    array[MIDDLE] = 0; // finding: access-violation writes the memory
    run_with(next, buffer, COUNT);

    // These are the ways in which the array and the buffer are brought up to date.
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, array, 0, NULL, NULL));
    CHECK(array[MIDDLE] == 1);
    run_with(next, buffer, COUNT);
    memset(array, 0, SIZE);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, array, 0, NULL, NULL));
    run_with(next, buffer, COUNT);
    unmap(buffer, map_as(CL_MAP_READ, buffer, SIZE));
    CHECK(array[MIDDLE] == 1);
    OK(clReleaseMemObject(buffer));
    free(array);

    int small[4] = {0};
    buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof small, small, NULL);
    run_with(next, buffer, 4);
    small[1] = 9;
    run_with(next, buffer, 4); // finding: access-violation at byte 4 of its 16 bytes
    OK(clReleaseMemObject(buffer));
}

static void skips_mappings_of_svm(void) {
    int *block = clSVMAlloc(context, 0, 64, 0);
    block[0] = 0; // finding: access-violation writes a coarse-grained SVM block
    run_on(next, block, 1);
    sink = block[0]; // finding: access-violation reads a coarse-grained SVM block
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, block, 64, 0, NULL, NULL));
    CHECK(block[0]++ == 1);
    OK(clEnqueueSVMUnmap(queue, block, 0, NULL, NULL) | clFinish(queue));
    clSVMFree(context, block);
    block[0] = 0; // finding: use-after-free has been freed
}

static void does_not_wait_for_reads(void) {
    int *array = calloc(SIZE, 1);
    cl_mem buffer = zeros(SIZE), other = zeros(SIZE);
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, array, 0, NULL, NULL));
    sink = array[MIDDLE]; // finding: command-race reads the destination
    OK(clFinish(queue));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE - 4, array, 0, NULL, NULL));
    sink = array[COUNT - 1];
    OK(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, SIZE - 4, array, 0, NULL, NULL));
    OK(clFinish(queue));
    sink = array[MIDDLE];
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, array, 0, NULL, NULL));
    free(array); // finding: command-race changed or freed
    array = calloc(64, 1);
    OK(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, 4, array + 8, 0, NULL, NULL));
    free(array); // finding: command-race changed or freed the source
    OK(clFinish(queue) | clReleaseMemObject(buffer) | clReleaseMemObject(other));
}

// Large transfers are not hashed, but their pages are protected, however often the call is made.
static void changes_one_byte_of_a_large_transfer(void) {
    enum { LARGE = 16 << 20, ROUNDS = 8 };
    cl_mem buffer = clCreateBuffer(context, 0, LARGE, NULL, NULL);
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, LARGE, NULL, NULL);
    char *array = calloc(LARGE, 1), *mapped = memset(map_as(CL_MAP_WRITE, pinned, LARGE), 0, LARGE);
    for (int round = 1; round <= ROUNDS; round++) {
        OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE, array, 0, NULL, NULL));
        OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE, mapped, 0, NULL, NULL));
        sink = array[LARGE / 3] + mapped[LARGE / 3];
        if (round == ROUNDS) {
            array[LARGE / 3] = 1;  // finding: command-race changed or freed the source
            mapped[LARGE / 3] = 1; // finding: command-race changed or freed the source
        }
        OK(clFinish(queue));
        array[round] = mapped[round] = round;
    }

    // The second transfer takes some of the pages, so the first must be hashed after all.
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE, array, 0, NULL, NULL)); // finding: command-race the source
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE / 4, array, 0, NULL, NULL));
    array[LARGE / 2]++;
    OK(clFinish(queue));

    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, LARGE, array, 0, NULL, NULL));
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, array + LARGE / 2, 0, NULL, NULL));
    OK(clFinish(queue));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 64, array, 0, NULL, NULL));
    OK(clReleaseMemObject(buffer_of(array, 64))); // finding: command-race reads the destination
    unmap(pinned, mapped);
    OK(clReleaseMemObject(buffer) | clReleaseMemObject(pinned));
    free(array);
}

static void *refill_without_signals(void *array) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return memset(array, 0, SIZE);
}

// A host may read what no command has changed, and may refill its array if it then writes the buffer.
static void uses_its_array_rightly(void) {
    int *array = calloc(SIZE, 1);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, array, NULL);
    run_with(next, buffer, MIDDLE / 2);
    CHECK(syscall(SYS_write, sink_file, array + MIDDLE, SIZE / 2) == SIZE / 2);

    run_with(next, buffer, COUNT);
    CHECK(preadv(sink_file, &(struct iovec){array, SIZE}, 1, 0) == SIZE);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, array, 0, NULL, NULL));

    run_with(next, buffer, COUNT);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, refill_without_signals, array) == 0 && pthread_join(thread, NULL) == 0);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, array, 0, NULL, NULL));
    OK(clReleaseMemObject(buffer));
    free(array);
}

static void ignores_a_pitch(void) {
    enum { WIDTH = 5, HEIGHT = 4 };
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT};
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, &shape, NULL, NULL);
    size_t origin[3] = {0}, region[3] = {WIDTH, HEIGHT, 1}, pitch;
    char back[HEIGHT][WIDTH];
    char *mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
    for (int y = 0; y < HEIGHT; y++)
        memset(mapped + y * pitch, y, WIDTH);
    unmap(image, mapped);
    OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, back, 0, NULL, NULL));
    CHECK(back[2][4] == 2 && back[3][0] == 3);
    sink = mapped[0]; // finding: access-violation has ended
    mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
    CHECK(mapped[3 * pitch] == 3);
    unmap(image, memset(mapped, 7, WIDTH * HEIGHT)); // finding: out-of-bounds between the rows
    OK(clReleaseMemObject(image));
}

static sigjmp_buf recovery;
static volatile sig_atomic_t expects_fault;

static void on_fault(int number) {
    if (!expects_fault)
        _exit(1);
    siglongjmp(recovery, 1);
}

static void has_faults_of_its_own(void) {
    int *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, closed, NULL)); // finding: api-misuse cannot be accessed
    expects_fault = 1;
    if (sigsetjmp(recovery, 1) == 0) {
        sink = *closed;
        CHECK(!"the fault has reached the handler");
    }
    CHECK(signal(SIGSEGV, SIG_DFL) == on_fault);
}

int main(void) {
    open_device();
    signal(SIGSEGV, on_fault);
    sink_file = fileno(tmpfile());
    next = build("kernel void next(global int *x) { x[get_global_id(0)] += 1; }");
    keeps_mappings();
    does_not_wait_for_mappings();
    skips_mappings_of_its_array();
    skips_mappings_of_svm();
    does_not_wait_for_reads();
    changes_one_byte_of_a_large_transfer();
    uses_its_array_rightly();
    ignores_a_pitch();
    has_faults_of_its_own();
    OK(clReleaseKernel(next));
    close_device();
}
