__kernel void argmin(__global int *out, __global const float *in, __local float *v, __local int *ix, int n) {
    int l = get_local_id(0), best = -1;
    float m = INFINITY;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        if (in[i] < m) {
            m = in[i];
            best = i;
        }
    v[l] = m;
    ix[l] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = get_local_size(0) / 2; s; s >>= 1) {
        if (l < s && v[l + s] < v[l]) {
            v[l] = v[l + s];
            ix[l] = ix[l + s];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!l)
        out[get_group_id(0)] = ix[0];
}
