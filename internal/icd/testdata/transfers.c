// Each way to move bytes, with the arguments all different so that none can stand in for another.
#include "host.h"

static int calls;
static void CL_CALLBACK on_mem(cl_mem buffer, void *step) { calls += (int)(size_t)step; }
static void CL_CALLBACK on_context(cl_context dying, void *step) { calls += dying == context ? (int)(size_t)step : 0; }

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *next) {
    OK(clReleaseEvent(event));
    OK(clSetUserEventStatus(next, status));
}

static cl_command_type type_of(cl_event event) {
    cl_command_type type;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    OK(clReleaseEvent(event));
    return type;
}

int main(void) {
    open_device();
    char text[256] = "abcdefghijklmnopqrstuvwx", out[25] = "";
    cl_mem a = buffer_of(text, 256), b = clCreateBufferWithProperties(context, (cl_mem_properties[]){0}, 0, 24, NULL, NULL);
    cl_event event;

    OK(clEnqueueFillBuffer(queue, b, "-+", 2, 0, 24, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_FILL_BUFFER);
    OK(clEnqueueWriteBuffer(queue, b, CL_FALSE, 1, 2, "12", 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_WRITE_BUFFER);
    OK(clEnqueueCopyBuffer(queue, a, b, 2, 4, 3, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_COPY_BUFFER);
    OK(clEnqueueCopyBufferRect(queue, a, b, (size_t[]){1, 0, 1}, (size_t[]){0, 2, 0}, (size_t[]){2, 2, 1}, 3, 9, 4, 0, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_COPY_BUFFER_RECT);
    OK(clEnqueueWriteBufferRect(queue, b, CL_TRUE, (size_t[]){0, 0, 2}, (size_t[]){1, 0, 0}, (size_t[]){1, 2, 1}, 2, 8, 3, 0, "VWXYZ", 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_WRITE_BUFFER_RECT);
    char *mapped = clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_WRITE, 22, 2, 0, NULL, &event, NULL);
    CHECK(type_of(event) == CL_COMMAND_MAP_BUFFER);
    mapped[1] = '!';
    OK(clEnqueueUnmapMemObject(queue, b, mapped, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_UNMAP_MEM_OBJECT);
    OK(clEnqueueMigrateMemObjects(queue, 1, &b, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_MIGRATE_MEM_OBJECTS);
    OK(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, 24, out, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_READ_BUFFER);
    CHECK(strcmp(out, "-12+cde+kl-+no-+W+Z+-+-!") == 0);
    OK(clEnqueueReadBufferRect(queue, a, CL_TRUE, (size_t[]){2, 1, 0}, (size_t[]){0, 0, 0}, (size_t[]){2, 2, 1}, 5, 0, 0, 0, out, 0, NULL, &event));
    CHECK(type_of(event) == CL_COMMAND_READ_BUFFER_RECT && strncmp(out, "himn", 4) == 0);

    cl_mem in_place = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, text, NULL), parent;
    cl_mem sub = clCreateSubBuffer(in_place, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 8}, NULL);
    OK(clGetMemObjectInfo(sub, CL_MEM_HOST_PTR, sizeof mapped, &mapped, NULL));
    OK(clGetMemObjectInfo(sub, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL));
    CHECK(mapped == text + 128 && parent == in_place);

    cl_command_queue loose = clCreateCommandQueueWithProperties(
        context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, 0}, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), marker;
    OK(clEnqueueBarrierWithWaitList(loose, 1, &gate, &event));
    CHECK(type_of(event) == CL_COMMAND_BARRIER);
    OK(clEnqueueMarker(loose, &marker));
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, on_event, gate));
    OK(clWaitForEvents(1, &marker));
    cl_ulong queued, ended;
    OK(clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL));
    OK(clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL));
    CHECK(0 < queued && queued <= ended);
    CHECK(type_of(marker) == CL_COMMAND_MARKER && type_of(gate) == CL_COMMAND_USER);

    OK(clSetMemObjectDestructorCallback(a, on_mem, (void *)1));
    OK(clSetContextDestructorCallback(context, on_context, (void *)2));
    OK(clReleaseMemObject(a) | clReleaseMemObject(b) | clReleaseMemObject(in_place) | clReleaseMemObject(sub));
    CHECK(calls == 1);
    OK(clReleaseCommandQueue(loose));
    close_device();
    CHECK(calls == 3);
}
