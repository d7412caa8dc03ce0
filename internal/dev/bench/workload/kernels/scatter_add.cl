__kernel void scatter_add(__global float *out, __global const float *in, __global const int *to) {
    int i = get_global_id(0);
    out[to[i]] = out[to[i]] * 0.5f + in[i];
}
