// The same work, which the launches give far more local memory than it needs, or just enough.
void reverse(__global float *out, __global const float *in, __local float *room) {
    room[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = room[get_local_size(0) - 1 - get_local_id(0)];
}

__kernel void slow(__global float *out, __global const float *in, __local float *room) { reverse(out, in, room); }
__kernel void fast(__global float *out, __global const float *in, __local float *room) { reverse(out, in, room); }
