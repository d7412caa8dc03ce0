// Images go through every kind of transfer, and through kernels.
#include "host.h"

#define SIZES(...) ((size_t[]){__VA_ARGS__})
static const cl_image_format grey = {CL_R, CL_UNSIGNED_INT8};
static cl_int status;

static cl_mem image_of(cl_mem_flags flags, cl_image_desc shape, void *data) { return clCreateImage(context, flags, &grey, &shape, data, &status); }

static size_t info(cl_mem image, cl_image_info name) {
    size_t value;
    OK(clGetImageInfo(image, name, sizeof value, &value, NULL));
    return value;
}

static void transfers(void) {
    char text[17] = {0};
    cl_mem flat = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &grey, 3, 2, 4, "abc_def_", NULL);
    cl_mem rows = image_of(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 4, .image_array_size = 2}, NULL);
    cl_mem solid = clCreateImage3D(context, 0, &grey, 2, 2, 2, 0, 0, NULL, NULL), buffer = buffer_of("........", 8);
    CHECK(info(flat, CL_IMAGE_ROW_PITCH) == 3 && info(flat, CL_IMAGE_DEPTH) == 0 && info(solid, CL_IMAGE_SLICE_PITCH) == 4);
    CHECK(info(rows, CL_IMAGE_HEIGHT) == 0 && info(rows, CL_IMAGE_ARRAY_SIZE) == 2);

    OK(clEnqueueWriteImage(queue, rows, CL_TRUE, SIZES(0, 0, 0), SIZES(4, 2, 1), 0, 5, "0123_4567", 0, NULL, NULL));
    OK(clEnqueueCopyImage(queue, flat, rows, SIZES(1, 1, 0), SIZES(0, 1, 0), SIZES(2, 1, 1), 0, NULL, NULL));
    OK(clEnqueueCopyImageToBuffer(queue, rows, buffer, SIZES(0, 0, 0), SIZES(3, 2, 1), 1, 0, NULL, NULL));
    OK(clEnqueueCopyBufferToImage(queue, buffer, solid, 0, SIZES(0, 0, 0), SIZES(2, 2, 2), 0, NULL, NULL));
    OK(clEnqueueFillImage(queue, solid, (cl_uint[]){'#', 0, 0, 0}, SIZES(1, 1, 0), SIZES(1, 1, 2), 0, NULL, NULL));
    size_t row, slice;
    char *mapped = clEnqueueMapImage(queue, solid, CL_TRUE, CL_MAP_WRITE, SIZES(0, 1, 0), SIZES(1, 1, 2), &row, &slice, 0, NULL, NULL, NULL);
    CHECK(row == 256 && mapped[0] == '1');
    mapped[slice] = '!';
    OK(clEnqueueReadImage(queue, solid, CL_TRUE, SIZES(1, 1, 0), SIZES(1, 1, 2), 0, 0, text, 0, NULL, NULL));
    OK(clEnqueueReadImage(queue, solid, CL_TRUE, SIZES(0, 1, 1), SIZES(1, 1, 1), 0, 0, text, 0, NULL, NULL)); // finding: access-violation an image that is mapped
    OK(clEnqueueUnmapMemObject(queue, solid, mapped, 0, NULL, NULL));
    OK(clEnqueueReadImage(queue, solid, CL_TRUE, SIZES(0, 0, 0), SIZES(2, 2, 2), 0, 0, text, 0, NULL, NULL));
    CHECK(strcmp(text, ".01#ef!#") == 0);

    cl_mem view = image_of(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, 2, .image_row_pitch = 4, .buffer = buffer}, NULL);
    OK(clEnqueueReadImage(queue, view, CL_TRUE, SIZES(0, 0, 0), SIZES(2, 2, 1), 0, 0, text, 0, NULL, NULL));
    CHECK(memcmp(text, ".0ef", 4) == 0 && info(view, CL_IMAGE_BUFFER) == (size_t)buffer);

    CHECK(clEnqueueReadImage(queue, flat, CL_TRUE, SIZES(1, 0, 0), SIZES(3, 1, 1), 0, 0, text, 0, NULL, NULL) == CL_INVALID_VALUE); // finding: api-misuse does not fit
    CHECK(clEnqueueReadBuffer(queue, flat, CL_TRUE, 0, 1, text, 0, NULL, NULL) == CL_INVALID_MEM_OBJECT); // finding: api-misuse is an image
    CHECK(clEnqueueCopyImage(queue, flat, flat, SIZES(0, 0, 0), SIZES(1, 0, 0), SIZES(2, 1, 1), 0, NULL, NULL) == CL_MEM_COPY_OVERLAP); // finding: api-misuse share
    image_of(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 9, .buffer = buffer}, NULL); // finding: api-misuse its buffer has 8
    image_of(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4}, NULL); // finding: api-misuse the height is 0
    CHECK(status == CL_INVALID_IMAGE_SIZE);
    OK(clReleaseMemObject(flat) | clReleaseMemObject(rows) | clReleaseMemObject(solid) | clReleaseMemObject(buffer) | clReleaseMemObject(view));
}

static void kernels(void) {
    cl_kernel shift = build("__kernel void shift(__read_only image1d_t from, sampler_t how, __write_only image1d_t to) {\n"
                            "    write_imageui(to, get_global_id(0), read_imageui(from, how, (int)get_global_id(0) + 1)); }");
    char text[] = "....";
    const cl_image_desc line = {CL_MEM_OBJECT_IMAGE1D, 4};
    cl_mem from = image_of(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, line, "wxyz"), to = image_of(CL_MEM_USE_HOST_PTR, line, text);
    cl_mem blank = image_of(0, line, NULL), flat = image_of(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 1}, NULL);
    const cl_sampler_properties edge[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP_TO_EDGE, 0};
    cl_sampler sampler = clCreateSamplerWithProperties(context, edge, NULL);
    CHECK(clSetKernelArg(shift, 0, sizeof flat, &flat) == CL_INVALID_MEM_OBJECT); // finding: api-misuse another type of image
    CHECK(clSetKernelArg(shift, 1, sizeof from, &from) == CL_INVALID_SAMPLER); // finding: api-misuse not a cl_sampler
    CHECK(clSetKernelArg(shift, 2, sizeof from, &from) == CL_INVALID_ARG_VALUE); // finding: api-misuse CL_MEM_READ_ONLY
    OK(clSetKernelArg(shift, 0, sizeof from, &from) | clSetKernelArg(shift, 1, sizeof sampler, &sampler) | clSetKernelArg(shift, 2, sizeof to, &to));
    run(shift, 5); // finding: out-of-bounds 'to'
    CHECK(strcmp(text, "xyzz") == 0);
    OK(clSetKernelArg(shift, 0, sizeof blank, &blank));
    run(shift, 1); // finding: uninitialized 'to'

    cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
    OK(clSetKernelArg(shift, 0, sizeof from, &from) | clEnqueueTask(queue, shift, 0, NULL, NULL));
    OK(clEnqueueFillImage(other, to, (cl_uint[4]){0}, SIZES(1, 0, 0), SIZES(3, 1, 1), 0, NULL, NULL));
    OK(clEnqueueFillImage(other, to, (cl_uint[4]){0}, SIZES(0, 0, 0), SIZES(1, 1, 1), 0, NULL, NULL)); // finding: command-race an image
    OK(clFinish(queue) | clFinish(other) | clReleaseCommandQueue(other) | clReleaseKernel(shift) | clReleaseSampler(sampler));
    OK(clReleaseMemObject(from) | clReleaseMemObject(to) | clReleaseMemObject(blank) | clReleaseMemObject(flat));
}

int main(void) {
    open_device();
    transfers();
    kernels();
    close_device();
}
