// A host that waits for commands which it has not flushed, asks for times too early, and blocks in callbacks.
#include "host.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_int called;

static cl_event marker(cl_command_queue on, cl_event after) {
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(on, after != NULL, after ? &after : NULL, &event));
    return event;
}

static cl_int status_of(cl_event event) {
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static void await_callback(void) {
    while (!atomic_exchange(&called, 0))
        usleep(1000);
}

static void polls(void) {
    cl_event flushed = marker(queue, NULL);
    OK(clFlush(queue));
    while (status_of(flushed) != CL_COMPLETE) {}

    cl_event asked_twice = marker(queue, NULL);
    status_of(asked_twice);
    status_of(asked_twice);
    OK(clFinish(queue));

    cl_event asked_between_commands = marker(queue, NULL);
    while (status_of(asked_between_commands) != CL_COMPLETE)
        OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));

    cl_event unflushed = marker(queue, NULL);
    while (status_of(unflushed) != CL_COMPLETE) {} // finding: api-misuse polls an event
    OK(clReleaseEvent(flushed) | clReleaseEvent(asked_twice) | clReleaseEvent(asked_between_commands) | clReleaseEvent(unflushed));
}

static void waits_across_queues(cl_command_queue_properties order) {
    cl_command_queue near = clCreateCommandQueue(context, device, order, NULL);
    cl_command_queue far = clCreateCommandQueue(context, device, 0, NULL);
    cl_event events[3], both[2], chain[2];
    events[0] = marker(far, NULL);
    events[1] = marker(near, events[0]);
    events[2] = marker(queue, events[1]);
    OK(clFlush(near) | clFlush(far) | clFinish(queue));

    both[0] = marker(far, NULL);
    both[1] = marker(near, both[0]);
    OK(clWaitForEvents(2, both));

    chain[0] = marker(far, NULL);
    chain[1] = marker(near, chain[0]);
    OK(clFlush(near) | clEnqueueMarkerWithWaitList(queue, 1, &chain[1], NULL));
    if (order)
        OK(clFinish(near)); // finding: api-misuse through a wait list
    else
        OK(clFinish(queue)); // finding: api-misuse through a wait list

    cl_event last = marker(far, NULL);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &last, NULL) | clReleaseCommandQueue(far) | clFinish(queue));
    for (int i = 0; i < 2; i++)
        OK(clReleaseEvent(events[i]) | clReleaseEvent(both[i]) | clReleaseEvent(chain[i]));
    OK(clReleaseEvent(events[2]) | clReleaseEvent(last) | clReleaseCommandQueue(near));
}

static void note(cl_event event, cl_int status, void *unused) { called = 1; }

static void block(cl_event event, cl_int status, void *unused) {
    OK(clFinish(queue));                                                     // finding: api-misuse clFinish blocks in a callback
    OK(clWaitForEvents(1, &event));                                          // finding: api-misuse blocks in a callback
    OK(clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL))); // finding: api-misuse is called in a callback
    called = 1;
}

static void block_at_end(cl_mem buffer, void *unused) { OK(clFinish(queue)); } // finding: api-misuse blocks in a callback
static void block_after_build(cl_program program, void *unused) { OK(clFinish(queue)); }

static void complete(cl_event event, cl_int status, void *gate) { OK(clSetUserEventStatus(gate, CL_COMPLETE)); }

// If each of these callbacks were held for a second, the test would run out of time.
static void callbacks_in_a_loop(void) {
    for (int i = 0; i < 300; i++) {
        cl_event gate = clCreateUserEvent(context, NULL), unflushed = marker(queue, NULL);
        OK(clSetEventCallback(unflushed, CL_COMPLETE, complete, gate) | clWaitForEvents(1, &gate));
        OK(clReleaseEvent(gate) | clReleaseEvent(unflushed));
    }
}

static void callbacks(void) {
    cl_event flushed = marker(queue, NULL);
    OK(clFlush(queue) | clSetEventCallback(flushed, CL_COMPLETE, block, NULL));
    await_callback();

    cl_event unflushed = marker(queue, NULL);
    OK(clSetEventCallback(unflushed, CL_COMPLETE, note, NULL)); // finding: api-misuse seems to wait for a callback
    await_callback();

    cl_event unawaited = marker(queue, NULL);
    OK(clSetEventCallback(unawaited, CL_COMPLETE, note, NULL));
    await_callback(), usleep(250000); // a host that is busy with other things makes its next call at any time
    OK(clReleaseEvent(unawaited));

    cl_mem buffer = clCreateBuffer(context, 0, 4, NULL, NULL);
    OK(clSetMemObjectDestructorCallback(buffer, block_at_end, NULL) | clReleaseMemObject(buffer));
    cl_program program = program_of("kernel void k() {}");
    OK(clBuildProgram(program, 0, NULL, NULL, block_after_build, NULL) | clReleaseProgram(program));
    OK(clReleaseEvent(flushed) | clReleaseEvent(unflushed));
}

static cl_int ask_time(cl_event event) {
    cl_ulong time;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
}

static void times(void) {
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_event first = marker(timed, NULL), second = marker(timed, NULL);
    OK(clWaitForEvents(1, &second) | ask_time(first));

    cl_event lucky = marker(timed, NULL), untimed = marker(queue, NULL);
    OK(clFinish(queue));      // this runs the older command too
    OK(ask_time(lucky));      // finding: api-misuse before it has waited
    CHECK(ask_time(untimed)); // finding: api-misuse CL_QUEUE_PROFILING_ENABLE
    OK(clReleaseEvent(first) | clReleaseEvent(second) | clReleaseEvent(lucky) | clReleaseEvent(untimed));
    OK(clReleaseCommandQueue(timed));
}

int main(void) {
    open_device();
    polls();
    waits_across_queues(0);
    waits_across_queues(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    callbacks();
    callbacks_in_a_loop();
    times();
    close_device();
}
