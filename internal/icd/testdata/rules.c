// Objects of another context, the pitches and views of images, and queries that return what was given.
#include "host.h"

#define NO_EVENTS 0, NULL, NULL

static const cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
static const cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 8, 8};
static const size_t origin[3];
static char bytes[4096];
static cl_int status;

static void arguments_of(cl_context other) {
    cl_kernel k = build("__kernel void k(__global int *b, __read_only image2d_t i, sampler_t s) {}");
    cl_mem buffer = clCreateBuffer(other, 0, 4, NULL, NULL);
    cl_mem image = clCreateImage(other, 0, &rgba, &flat, NULL, NULL);
    cl_sampler sampler = clCreateSampler(other, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    CHECK(clSetKernelArg(k, 0, sizeof buffer, &buffer) == CL_INVALID_CONTEXT);   // finding: api-misuse another context
    CHECK(clSetKernelArg(k, 1, sizeof image, &image) == CL_INVALID_CONTEXT);     // finding: api-misuse another context
    CHECK(clSetKernelArg(k, 2, sizeof sampler, &sampler) == CL_INVALID_CONTEXT); // finding: api-misuse another context
    CHECK(clSetKernelArg(k, 1, sizeof image, NULL) == CL_INVALID_MEM_OBJECT);    // finding: api-misuse is NULL
    CHECK(clSetKernelArg(k, 2, sizeof sampler, NULL) == CL_INVALID_SAMPLER);     // finding: api-misuse is NULL
    OK(clReleaseKernel(k) | clReleaseMemObject(buffer) | clReleaseMemObject(image) | clReleaseSampler(sampler));
}

static void programs_of(cl_context other) {
    const char *source = "__kernel void k(void) {}", *name = "other.h";
    cl_program own = program_of(source), foreign = clCreateProgramWithSource(other, 1, &source, NULL, NULL);
    status = clCompileProgram(own, 0, NULL, NULL, 1, &foreign, &name, NULL, NULL); // finding: api-misuse other.h
    CHECK(status == CL_INVALID_CONTEXT);
    OK(clCompileProgram(foreign, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    clLinkProgram(context, 0, NULL, NULL, 1, &foreign, NULL, NULL, &status); // finding: api-misuse another context
    CHECK(status == CL_INVALID_CONTEXT);
    OK(clReleaseProgram(own) | clReleaseProgram(foreign));
}

static void shared_memory_of(cl_context other) {
    void *block = clSVMAlloc(other, CL_MEM_READ_WRITE, 16, 0);
    status = clEnqueueSVMMemFill(queue, block, bytes, 1, 16, NO_EVENTS); // finding: api-misuse another context
    CHECK(status == CL_INVALID_CONTEXT);
    status = clEnqueueSVMMemcpy(queue, CL_TRUE, block, bytes, 16, NO_EVENTS); // finding: api-misuse another context
    CHECK(status == CL_INVALID_CONTEXT);
    status = clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, block, 16, NO_EVENTS); // finding: api-misuse another context
    CHECK(status == CL_INVALID_CONTEXT);
    clSVMFree(other, block);
}

// create returns the status of creating an image, which it releases again.
static cl_int create(cl_image_format format, cl_image_desc shape) {
    void *data = shape.mem_object ? NULL : bytes;
    cl_mem image = clCreateImage(context, data ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, data, &status);
    return image ? clReleaseMemObject(image) : status;
}

static void pitches(void) {
    cl_image_desc solid = {CL_MEM_OBJECT_IMAGE3D, 4, 4, 4, .image_row_pitch = 16, .image_slice_pitch = 80};
    OK(create(rgba, solid));
    solid.image_slice_pitch = 68;
    CHECK(create(rgba, solid) == CL_INVALID_IMAGE_DESCRIPTOR); // finding: api-misuse multiple of the row pitch 16
    cl_image_desc rows = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, .image_array_size = 2, .image_slice_pitch = 32};
    OK(create(rgba, rows));
    rows.image_slice_pitch = 20;
    CHECK(create(rgba, rows) == CL_INVALID_IMAGE_DESCRIPTOR); // finding: api-misuse multiple of the row pitch 16

    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &rgba, &flat, bytes, NULL);
    const size_t all[] = {8, 8, 1};
    OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, all, 32, 0, bytes, NO_EVENTS));
    status = clEnqueueReadImage(queue, image, 1, origin, all, 32, 256, bytes, NO_EVENTS); // finding: api-misuse be 0
    CHECK(status == CL_INVALID_VALUE);
    status = clEnqueueWriteImage(queue, image, 1, origin, all, 32, 256, bytes, NO_EVENTS); // finding: api-misuse be 0
    CHECK(status == CL_INVALID_VALUE);
    OK(clReleaseMemObject(image));
}

static void views(void) {
    const cl_image_format red = {CL_R, CL_FLOAT}, depth = {CL_DEPTH, CL_FLOAT}, alpha = {CL_A, CL_FLOAT};
    const cl_image_format shallow = {CL_DEPTH, CL_UNORM_INT16};
    cl_image_desc view = flat;
    view.mem_object = clCreateImage(context, 0, &red, &flat, NULL, NULL);
    OK(create(depth, view));
    CHECK(create(alpha, view) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR); // finding: api-misuse a view
    clCreateImage(context, 0, &shallow, &view, NULL, &status);        // finding: api-misuse a view
    CHECK(status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    OK(clReleaseMemObject(view.mem_object));

    cl_mem buffer = buffer_of(bytes, sizeof bytes);
    const cl_image_desc line = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 64, .buffer = buffer};
    cl_mem image = clCreateImage(context, 0, &rgba, &line, NULL, NULL);
    const size_t few[] = {4, 1, 1};
    status = clEnqueueCopyImageToBuffer(queue, image, buffer, origin, few, 512, NO_EVENTS); // finding: api-misuse same
    CHECK(status == CL_INVALID_MEM_OBJECT);
    status = clEnqueueCopyBufferToImage(queue, buffer, image, 512, origin, few, NO_EVENTS); // finding: api-misuse same
    CHECK(status == CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(image) | clReleaseMemObject(buffer));
}

// flags_of releases the object.
static cl_mem_flags flags_of(cl_mem object) {
    cl_mem_flags flags;
    OK(clGetMemObjectInfo(object, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    OK(clReleaseMemObject(object));
    return flags;
}

static void queries(void) {
    cl_mem buffer = buffer_of(bytes, sizeof bytes);
    const cl_buffer_region region = {0, 4};
    cl_mem part = clCreateSubBuffer(buffer, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    CHECK(flags_of(part) == (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR));
    CHECK(flags_of(buffer) == CL_MEM_COPY_HOST_PTR);
    CHECK(flags_of(clCreateImage(context, 0, &rgba, &flat, NULL, NULL)) == 0);
}

int main(void) {
    open_device();
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    arguments_of(other);
    programs_of(other);
    shared_memory_of(other);
    OK(clReleaseContext(other));
    pitches();
    views();
    queries();
    close_device();
}
