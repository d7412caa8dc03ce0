__kernel void permute(__global float *out, __global const float *in, __global const int *to) {
    size_t i = get_global_id(0);
    out[to[i]] = in[i];
}
