// Inverting an image a byte at a time, or sixteen.
__kernel void slow(__global uchar *out, __global const uchar *in) { out[get_global_id(0)] = ~in[get_global_id(0)]; }
__kernel void fast(__global uint4 *out, __global const uint4 *in) { out[get_global_id(0)] = ~in[get_global_id(0)]; }
