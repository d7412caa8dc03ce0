// Two of eight fields, from an array of structs or a struct of arrays.
__kernel void slow(__global float *out, __global const float *in, int n) {
    size_t i = get_global_id(0);
    out[i] = in[8 * i] * in[8 * i + 5];
}

__kernel void fast(__global float *out, __global const float *in, int n) {
    size_t i = get_global_id(0);
    out[i] = in[i] * in[5 * (size_t)n + i];
}
