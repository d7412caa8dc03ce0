// The same gather, which the launches give indices in a random order or sorted.
__kernel void slow(__global float *out, __global const float *in, __global const int *from) {
    out[get_global_id(0)] = in[from[get_global_id(0)]];
}

__kernel void fast(__global float *out, __global const float *in, __global const int *from) {
    out[get_global_id(0)] = in[from[get_global_id(0)]];
}
