// The same work, which the launches give to groups of 8 or of 256.
__kernel void slow(__global float *out, __global const float *in) { out[get_global_id(0)] = sqrt(in[get_global_id(0)]); }
__kernel void fast(__global float *out, __global const float *in) { out[get_global_id(0)] = sqrt(in[get_global_id(0)]); }
