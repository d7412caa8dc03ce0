// Each work-item scales a run of its own, or every so many elements.
__kernel void slow(__global float *out, __global const float *in, int each) {
    for (int k = 0; k < each; k++)
        out[get_global_id(0) * each + k] = 2 * in[get_global_id(0) * each + k];
}

__kernel void fast(__global float *out, __global const float *in, int each) {
    for (int k = 0; k < each; k++)
        out[k * get_global_size(0) + get_global_id(0)] = 2 * in[k * get_global_size(0) + get_global_id(0)];
}
