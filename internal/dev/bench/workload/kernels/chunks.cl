__kernel void chunks(__global float *out, __global const float *in, int n) {
    int chunk = (n + get_global_size(0) - 1) / get_global_size(0), start = get_global_id(0) * chunk, end = min(start + chunk, n);
    float s = 0;
    for (int i = start; i < end; i++)
        out[i] = s += in[i];
}
