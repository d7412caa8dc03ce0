// Every entry point refuses bad handles and absurd sizes with the specification's code.
//
// Each has one right call here, which is spoilt one argument at a time, as the types in entries.h suggest.
// The calls go through the dispatch table, since the loader reads through the first handle itself.
#include "host.h"

#include <CL/cl_icd.h>
#include <stdbool.h>

typedef uint64_t word;
enum { MAX_ARGUMENTS = 14, REFUSED = -9999 };
enum result { GIVES_STATUS, GIVES_OBJECT, GIVES_POINTER, GIVES_NOTHING };

static struct entry {
    const char *name;
    size_t offset; // in the dispatch table
    enum result result;
    const char *parameters;
    bool tried;
} entries[] = {
#define ENTRY(result, name, ...) {#name, offsetof(cl_icd_dispatch, name), result, #__VA_ARGS__},
#define STATUS(name, ...) ENTRY(GIVES_STATUS, name, __VA_ARGS__)
#define OBJECT(name, type, ...) ENTRY(GIVES_OBJECT, name, __VA_ARGS__)
#define POINTER(name, ...) ENTRY(GIVES_POINTER, name, __VA_ARGS__)
#define NOTHING(name, ...) ENTRY(GIVES_NOTHING, name, __VA_ARGS__)
#define NO_ARGUMENTS(name) ENTRY(GIVES_STATUS, name, )
#define VERSION(name)
#define ONLY_NAMED_SLOTS
#include "../entries.h"
    {NULL},
};

static struct kind {
    const char *type;
    cl_int invalid;
    void *live, *released;
} kinds[] = {
    {"cl_platform_id", CL_INVALID_PLATFORM}, {"cl_device_id", CL_INVALID_DEVICE}, {"cl_context", CL_INVALID_CONTEXT},
    {"cl_command_queue", CL_INVALID_COMMAND_QUEUE}, {"cl_mem", CL_INVALID_MEM_OBJECT}, {"cl_sampler", CL_INVALID_SAMPLER},
    {"cl_program", CL_INVALID_PROGRAM}, {"cl_kernel", CL_INVALID_KERNEL}, {"cl_event", CL_INVALID_EVENT},
};
enum { KINDS = sizeof kinds / sizeof *kinds };

// A trial is the right call of an entry point.
struct trial {
    struct entry *entry;
    cl_int status;
    const cl_int *absurd; // for each size in turn; the last stands for the rest
    int absurd_count;
    const void *arguments[MAX_ARGUMENTS];
    char types[MAX_ARGUMENTS + 2][64];
    int count;
};

static int calls, failures;
static cl_mem buffer, image;

static cl_int call(const struct trial *t, const word *given) {
    word a[MAX_ARGUMENTS];
    memcpy(a, given, sizeof a);
    cl_int status = 1;
    if (t->entry->result == GIVES_OBJECT)
        a[t->count] = (word)&status;
    word (*function)(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
    memcpy(&function, *(char **)platform + t->entry->offset, sizeof function);
    word result = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
    calls++;
    if (t->entry->result == GIVES_OBJECT)
        return (result == 0) == (status != CL_SUCCESS) ? status : 1;
    return t->entry->result == GIVES_STATUS ? (cl_int)result : result ? CL_SUCCESS : REFUSED;
}

// spoil makes the call with one argument changed. Where the right call fails too, either code is right.
static void spoil(const struct trial *t, int index, word value, const char *what, cl_int want) {
    word arguments[MAX_ARGUMENTS];
    memcpy(arguments, t->arguments, sizeof arguments);
    arguments[index] = value;
    cl_int got = call(t, arguments);
    if (t->entry->result == GIVES_POINTER && want != CL_SUCCESS)
        want = REFUSED;
    if (got != want && t->entry->result != GIVES_NOTHING && (got != t->status || got == CL_SUCCESS)) {
        fprintf(stderr, "%s with %s (%#lx) as argument %d gives %d, not %d\n", t->entry->name, what, value, index, got, want);
        failures++;
    }
}

static bool named(const struct trial *t, const char *part) { return strstr(t->entry->name, part); }
static bool has_type(const struct trial *t, int index, const char *type) { return strcmp(t->types[index], type) == 0; }

// listed returns the kind of a parameter that is a list of handles, or NULL.
static const struct kind *listed(const struct trial *t, int index) {
    for (int k = 0; k < KINDS; k++) {
        char type[64];
        snprintf(type, sizeof type, "const %s *", kinds[k].type);
        if (has_type(t, index, type))
            return &kinds[k];
    }
    return NULL;
}

static cl_int invalid_element(const struct trial *t, const struct kind *kind) {
    return kind->invalid == CL_INVALID_EVENT && !named(t, "WaitForEvents") ? CL_INVALID_EVENT_WAIT_LIST : kind->invalid;
}

static void spoil_handle(const struct trial *t, int index, const struct kind *kind, void *handle, const char *what) {
    if (listed(t, index))
        spoil(t, index, (word)&handle, what, invalid_element(t, kind));
    else
        spoil(t, index, (word)handle, what, kind->invalid);
}

static void spoil_handles(const struct trial *t, int index, const struct kind *kind) {
    bool may_be_null = kind->invalid == CL_INVALID_PLATFORM || (kind->invalid == CL_INVALID_DEVICE && named(t, "clGetKernel"));
    if (!may_be_null)
        spoil_handle(t, index, kind, NULL, "a null handle");
    if (kind->released)
        spoil_handle(t, index, kind, kind->released, "a released handle");
    for (int k = 0; k < KINDS; k++)
        if (&kinds[k] != kind)
            spoil_handle(t, index, kind, kinds[k].live, kinds[k].type);
    void *lookalike = *(void **)platform;
    void *wild[] = {(void *)1, (void *)-1, (char *)kind->live + 1, (char *)kind->live + (1 << 24), &lookalike, (void *)(random() << 32 ^ random())};
    for (size_t i = 0; i < sizeof wild / sizeof *wild; i++)
        spoil_handle(t, index, kind, wild[i], "a wild handle");
    if (has_type(t, index, "cl_mem") && named(t, "clEnqueue") && !named(t, "Unmap"))
        spoil_handle(t, index, kind, t->arguments[index] == image ? buffer : image, "the other sort of cl_mem");
}

static void spoil_size(const struct trial *t, int index, cl_int want) {
    if (has_type(t, index, "cl_uint")) {
        spoil(t, index, UINT32_MAX, "an absurd count", want);
        return;
    }
    for (int shift = 0; shift < 3; shift++) {
        word size = shift ? (word)1 << (64 - shift) : UINT64_MAX, sizes[] = {size, size, size};
        if (want != CL_INVALID_GLOBAL_OFFSET || size == UINT64_MAX) // an offset need only not overflow
            spoil(t, index, has_type(t, index, "size_t") ? size : (word)sizes, "an absurd size", want);
    }
}

static void spoil_each_argument(const struct trial *t) {
    int sizes = 0;
    for (int i = 0; i < t->count; i++) {
        if (listed(t, i))
            spoil_handles(t, i, listed(t, i));
        for (int k = 0; k < KINDS; k++)
            if (has_type(t, i, kinds[k].type))
                spoil_handles(t, i, &kinds[k]);
        if (has_type(t, i, "cl_uint") && listed(t, i + 1)) {
            spoil_size(t, i, invalid_element(t, listed(t, i + 1))); // each list ends with NULL
        } else if (has_type(t, i, "cl_uint") || has_type(t, i, "size_t") || has_type(t, i, "const size_t *")) {
            spoil_size(t, i, t->absurd[sizes < t->absurd_count ? sizes : t->absurd_count - 1]);
            sizes++;
        }
    }
}

static void try(const char *name, struct trial t) {
    for (t.entry = entries; strcmp(t.entry->name, name) != 0; t.entry++)
        CHECK(t.entry[1].name);
    t.entry->tried = true;
    int used;
    for (const char *rest = t.entry->parameters; sscanf(rest, " %63[^,]%n", t.types[t.count], &used) == 1; t.count++)
        rest += used + (rest[used] == ',');
    spoil_each_argument(&t);
    spoil(&t, 0, (word)t.arguments[0], "the right value", t.status);
}

// TRY has the status of the right call, then in brackets those for absurd sizes and counts, then the arguments.
#pragma GCC diagnostic ignored "-Wint-conversion"
#define CODES(...) {__VA_ARGS__}
#define TRY(name, right, codes, ...)                                                                                   \
    try(#name, (struct trial){NULL, right, (cl_int[])CODES codes, sizeof((cl_int[])CODES codes) / sizeof(cl_int), {__VA_ARGS__}})
#define PLAIN(name, ...) TRY(name, CL_SUCCESS, (CL_SUCCESS), __VA_ARGS__) // its only size is the room for an answer
#define SIZED(name, ...) TRY(name, CL_SUCCESS, (CL_INVALID_VALUE), __VA_ARGS__)
#define ABSENT(name, status, ...) TRY(name, status, (status), __VA_ARGS__)
#define LIST(...) ((const void *[]){__VA_ARGS__, NULL})
#define ANSWER sizeof data, data, NULL
#define WAIT 1, LIST(event), NULL

static const char *source = "kernel void k(global int *a) {}";
static const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
static const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, 4, 4, 4};
static const size_t origin[] = {0, 0, 0}, region[] = {2, 2, 2};
static word data[1024];
static cl_sampler sampler;
static cl_program program;
static cl_kernel kernel;
static cl_event event;

static void callback(void) {}

static void make_objects(void) {
    open_device();
    OK(clReleaseCommandQueue(queue));
    CHECK(queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL));
    buffer = buffer_of(data, 256);
    CHECK(image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, data, NULL));
    CHECK(sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL));
    OK(clBuildProgram(program = program_of(source), 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    CHECK(kernel = clCreateKernel(program, "k", NULL));
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) | clEnqueueMarker(queue, &event) | clFinish(queue));
    void *all[] = {platform, device, context, queue, buffer, sampler, program, kernel, event};
    for (int k = 0; k < KINDS; k++) {
        kinds[k].released = kinds[k].live == all[k] ? NULL : kinds[k].live;
        kinds[k].live = all[k];
    }
}

static void release_objects(void) {
    OK(clReleaseEvent(event) | clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseSampler(sampler));
    OK(clReleaseMemObject(image) | clReleaseMemObject(buffer));
    close_device();
}

static void try_platform(void) {
    PLAIN(clGetPlatformIDs, 1, data, NULL);
    PLAIN(clGetPlatformInfo, platform, CL_PLATFORM_NAME, ANSWER);
    PLAIN(clGetExtensionFunctionAddress, "clIcdGetPlatformIDsKHR");
    PLAIN(clGetExtensionFunctionAddressForPlatform, platform, "clIcdGetPlatformIDsKHR");
    PLAIN(clUnloadCompiler, 0);
    PLAIN(clUnloadPlatformCompiler, platform);
    PLAIN(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, data, NULL);
    PLAIN(clGetDeviceInfo, device, CL_DEVICE_NAME, ANSWER);
    PLAIN(clGetHostTimer, device, data);
    PLAIN(clGetDeviceAndHostTimer, device, data, data);
    PLAIN(clCreateContext, NULL, 1, LIST(device), NULL, NULL);
    PLAIN(clCreateContextFromType, LIST(CL_CONTEXT_PLATFORM, platform), CL_DEVICE_TYPE_ALL, NULL, NULL);
    PLAIN(clGetContextInfo, context, CL_CONTEXT_DEVICES, ANSWER);
    PLAIN(clSetContextDestructorCallback, context, callback, NULL);
#define COUNTED(kind, object) PLAIN(clRetain##kind, object), PLAIN(clRelease##kind, object)
    COUNTED(Device, device), COUNTED(DeviceEXT, device), COUNTED(Context, context), COUNTED(CommandQueue, queue), COUNTED(MemObject, buffer);
    COUNTED(Sampler, sampler), COUNTED(Program, program), COUNTED(Kernel, kernel), COUNTED(Event, event);
}

static void try_queues(void) {
    PLAIN(clCreateCommandQueue, context, device, 0);
    PLAIN(clCreateCommandQueueWithProperties, context, device, NULL);
    PLAIN(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, ANSWER);
    PLAIN(clEnqueueMarker, queue, data);
    PLAIN(clEnqueueMarkerWithWaitList, queue, WAIT);
    PLAIN(clEnqueueBarrier, queue);
    PLAIN(clEnqueueBarrierWithWaitList, queue, WAIT);
    PLAIN(clEnqueueWaitForEvents, queue, 1, LIST(event));
    PLAIN(clFlush, queue);
    PLAIN(clFinish, queue);
    PLAIN(clCreateUserEvent, context);
    PLAIN(clSetUserEventStatus, clCreateUserEvent(context, NULL), CL_COMPLETE);
    PLAIN(clGetEventInfo, event, CL_EVENT_CONTEXT, ANSWER);
    PLAIN(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, ANSWER);
    PLAIN(clSetEventCallback, event, CL_COMPLETE, callback, NULL);
    PLAIN(clWaitForEvents, 1, LIST(event));
}

static void try_buffers(void) {
    cl_mem other = buffer_of(data, 256);
    TRY(clCreateBuffer, CL_SUCCESS, (CL_INVALID_BUFFER_SIZE), context, 0, 8, NULL);
    TRY(clCreateBufferWithProperties, CL_SUCCESS, (CL_INVALID_BUFFER_SIZE), context, NULL, CL_MEM_COPY_HOST_PTR, 8, data);
    PLAIN(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, LIST(0, 8));
    PLAIN(clGetMemObjectInfo, buffer, CL_MEM_SIZE, ANSWER);
    PLAIN(clSetMemObjectDestructorCallback, buffer, callback, NULL);
    SIZED(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 8, 8, data, WAIT);
    SIZED(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 8, 8, data, WAIT);
    SIZED(clEnqueueReadBufferRect, queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, data, WAIT);
    SIZED(clEnqueueWriteBufferRect, queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, data, WAIT);
    SIZED(clEnqueueCopyBuffer, queue, buffer, other, 8, 8, 8, WAIT);
    SIZED(clEnqueueCopyBufferRect, queue, buffer, other, origin, origin, region, 0, 0, 0, 0, WAIT);
    SIZED(clEnqueueFillBuffer, queue, buffer, data, 1, 8, 8, WAIT);
    SIZED(clEnqueueMapBuffer, queue, other, CL_TRUE, CL_MAP_READ, 8, 8, WAIT);
    PLAIN(clEnqueueUnmapMemObject, queue, other, clEnqueueMapBuffer(queue, other, CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL, NULL), WAIT);
    PLAIN(clEnqueueMigrateMemObjects, queue, 1, LIST(buffer), 0, WAIT);

    char *block = clSVMAlloc(context, 0, 256, 0);
    SIZED(clSVMAlloc, context, 0, 8, 0);
    PLAIN(clSVMFree, context, clSVMAlloc(context, 0, 8, 0));
    SIZED(clEnqueueSVMMemcpy, queue, CL_TRUE, block, data, 8, WAIT);
    SIZED(clEnqueueSVMMemFill, queue, block, data, 1, 8, WAIT);
    SIZED(clEnqueueSVMMap, queue, CL_TRUE, CL_MAP_READ, block, 8, WAIT);
    PLAIN(clEnqueueSVMUnmap, queue, block, WAIT);
    SIZED(clEnqueueSVMMigrateMem, queue, 1, LIST(block), LIST(8), 0, WAIT);
    SIZED(clEnqueueSVMFree, queue, 1, LIST(block), callback, NULL, WAIT);
}

static void try_images(void) {
    PLAIN(clCreateImage, context, 0, &format, &shape, NULL);
    PLAIN(clCreateImageWithProperties, context, NULL, 0, &format, &shape, NULL);
    TRY(clCreateImage2D, CL_SUCCESS, (CL_INVALID_IMAGE_SIZE), context, CL_MEM_COPY_HOST_PTR, &format, 4, 4, 0, data);
    TRY(clCreateImage3D, CL_SUCCESS, (CL_INVALID_IMAGE_SIZE), context, CL_MEM_COPY_HOST_PTR, &format, 4, 4, 4, 0, 0, data);
    PLAIN(clGetImageInfo, image, CL_IMAGE_WIDTH, ANSWER);
    PLAIN(clGetSupportedImageFormats, context, 0, CL_MEM_OBJECT_IMAGE2D, 1, data, NULL);
    SIZED(clEnqueueReadImage, queue, image, CL_TRUE, origin, region, 0, 0, data, WAIT);
    SIZED(clEnqueueWriteImage, queue, image, CL_TRUE, origin, region, 0, 0, data, WAIT);
    SIZED(clEnqueueCopyImage, queue, image, image, origin, region, region, WAIT);
    SIZED(clEnqueueCopyImageToBuffer, queue, image, buffer, origin, region, 0, WAIT);
    SIZED(clEnqueueCopyBufferToImage, queue, buffer, image, 0, origin, region, WAIT);
    SIZED(clEnqueueFillImage, queue, image, data, origin, region, WAIT);
    SIZED(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, origin, region, data, data, WAIT);
    PLAIN(clCreateSampler, context, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR);
    PLAIN(clCreateSamplerWithProperties, context, NULL);
    PLAIN(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT, ANSWER);
}

static void try_programs(void) {
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program object = program_of(source);
    TRY(clCreateProgramWithSource, CL_SUCCESS, (CL_INVALID_VALUE, CL_OUT_OF_HOST_MEMORY), context, 1, LIST(source), NULL);
    TRY(clCreateProgramWithBinary, CL_SUCCESS, (CL_INVALID_BINARY), context, 1, LIST(device), &size, &binary, NULL);
    PLAIN(clBuildProgram, program_of(source), 1, LIST(device), "-cl-kernel-arg-info", NULL, NULL);
    PLAIN(clCompileProgram, object, 1, LIST(device), NULL, 1, LIST(program_of(" ")), LIST("a.h"), NULL, NULL);
    PLAIN(clLinkProgram, context, 1, LIST(device), NULL, 1, LIST(object), NULL, NULL);
    PLAIN(clGetProgramInfo, program, CL_PROGRAM_SOURCE, ANSWER);
    PLAIN(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, ANSWER);
    ABSENT(clCreateProgramWithIL, CL_INVALID_VALUE, context, "no SPIR-V", 8);
    ABSENT(clSetProgramSpecializationConstant, CL_INVALID_PROGRAM, program, 0, 4, data);
}

static void try_kernels(void) {
    PLAIN(clCreateKernel, program, "k");
    PLAIN(clCreateKernelsInProgram, program, 1, data, NULL);
    PLAIN(clCloneKernel, kernel);
    TRY(clSetKernelArgSVMPointer, CL_SUCCESS, (CL_INVALID_ARG_INDEX), kernel, 0, NULL);
    TRY(clSetKernelArg, CL_SUCCESS, (CL_INVALID_ARG_INDEX, CL_INVALID_ARG_SIZE), kernel, 0, sizeof buffer, &buffer);
    SIZED(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool), LIST(CL_TRUE));
    PLAIN(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, ANSWER);
    TRY(clGetKernelArgInfo, CL_SUCCESS, (CL_INVALID_ARG_INDEX, CL_SUCCESS), kernel, 0, CL_KERNEL_ARG_NAME, ANSWER);
    PLAIN(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE, ANSWER);
    TRY(clGetKernelSubGroupInfo, CL_SUCCESS, (CL_INVALID_VALUE, CL_SUCCESS), kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, region, ANSWER);
    TRY(clGetKernelSubGroupInfoKHR, CL_SUCCESS, (CL_INVALID_VALUE, CL_SUCCESS), kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, region, ANSWER);
    TRY(clEnqueueNDRangeKernel, CL_SUCCESS, (CL_INVALID_WORK_DIMENSION, CL_INVALID_GLOBAL_OFFSET, CL_INVALID_GLOBAL_WORK_SIZE, CL_INVALID_WORK_GROUP_SIZE),
        queue, kernel, 3, origin, region, region, WAIT);
    PLAIN(clEnqueueTask, queue, kernel, WAIT);
}

static void try_absent_features(void) {
    ABSENT(clCreateSubDevices, CL_INVALID_VALUE, device, LIST(CL_DEVICE_PARTITION_EQUALLY, 1), 1, data, NULL);
    ABSENT(clCreateSubDevicesEXT, CL_INVALID_VALUE, device, LIST(CL_DEVICE_PARTITION_EQUALLY_EXT, 1), 1, data, NULL);
    ABSENT(clCreateProgramWithBuiltInKernels, CL_INVALID_VALUE, context, 1, LIST(device), "k");
    ABSENT(clSetProgramReleaseCallback, CL_INVALID_OPERATION, program, callback, NULL);
    ABSENT(clSetCommandQueueProperty, CL_INVALID_OPERATION, queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL);
    ABSENT(clSetDefaultDeviceCommandQueue, CL_INVALID_OPERATION, context, device, queue);
    ABSENT(clEnqueueNativeKernel, CL_INVALID_OPERATION, queue, callback, data, 8, 1, LIST(buffer), LIST(data), WAIT);
    ABSENT(clCreatePipe, CL_INVALID_OPERATION, context, 0, 4, 4, NULL);
    ABSENT(clGetPipeInfo, CL_INVALID_MEM_OBJECT, buffer, CL_PIPE_PACKET_SIZE, ANSWER);
    ABSENT(clCreateFromGLBuffer, CL_INVALID_CONTEXT, context);
    ABSENT(clCreateFromGLTexture, CL_INVALID_CONTEXT, context);
    ABSENT(clCreateFromGLTexture2D, CL_INVALID_CONTEXT, context);
    ABSENT(clCreateFromGLTexture3D, CL_INVALID_CONTEXT, context);
    ABSENT(clCreateFromGLRenderbuffer, CL_INVALID_CONTEXT, context);
    ABSENT(clCreateEventFromGLsyncKHR, CL_INVALID_CONTEXT, context);
    ABSENT(clEnqueueAcquireGLObjects, CL_INVALID_CONTEXT, queue, 1, LIST(buffer), WAIT);
    ABSENT(clEnqueueReleaseGLObjects, CL_INVALID_CONTEXT, queue, 1, LIST(buffer), WAIT);
    ABSENT(clGetGLObjectInfo, CL_INVALID_GL_OBJECT, buffer, data, data);
    ABSENT(clGetGLTextureInfo, CL_INVALID_GL_OBJECT, image, CL_GL_TEXTURE_TARGET, ANSWER);
    ABSENT(clGetGLContextInfoKHR, CL_INVALID_OPERATION, LIST(CL_CONTEXT_PLATFORM, platform), CL_DEVICES_FOR_GL_CONTEXT_KHR, ANSWER);
    ABSENT(clCreateFromEGLImageKHR, CL_INVALID_OPERATION, context);
    ABSENT(clCreateEventFromEGLSyncKHR, CL_INVALID_OPERATION, context);
    ABSENT(clEnqueueAcquireEGLObjectsKHR, CL_INVALID_OPERATION, queue, 1, LIST(buffer), WAIT);
    ABSENT(clEnqueueReleaseEGLObjectsKHR, CL_INVALID_OPERATION, queue, 1, LIST(buffer), WAIT);
}

// Some handles and sizes come inside other arguments.
static void try_indirect_arguments(void) {
    void *bad[] = {kinds[4].released, queue, (void *)-8, data};
    for (int i = 0; i < 4; i++) {
        cl_int status;
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &bad[i]) == CL_INVALID_MEM_OBJECT);
        cl_image_desc row = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .buffer = bad[i]};
        CHECK(!clCreateImage(context, 0, &format, &row, NULL, &status) && status == CL_INVALID_IMAGE_DESCRIPTOR);
        cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)bad[i], 0};
        CHECK(!(*(cl_icd_dispatch **)platform)->clCreateContext(properties, 1, &device, NULL, NULL, &status) && status == CL_INVALID_PLATFORM);

        size_t size = SIZE_MAX >> i;
        cl_image_desc huge = {CL_MEM_OBJECT_IMAGE3D, size, size, size};
        CHECK(!clCreateImage(context, 0, &format, &huge, NULL, &status) && status == CL_INVALID_IMAGE_SIZE);
        CHECK(!clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, size}, &status) && status == CL_INVALID_VALUE);
    }
}

int main(void) {
    make_objects();
    release_objects();
    make_objects();
    try_platform(), try_queues(), try_buffers(), try_images(), try_programs(), try_kernels(), try_absent_features();
    try_indirect_arguments();
    OK(clFinish(queue));
    for (struct entry *e = entries; e->name; e++)
        if (!e->tried)
            failures++, fprintf(stderr, "%s is not tried\n", e->name);
    fprintf(stderr, "%d of %d calls failed\n", failures, calls);
    return failures > 0;
}
