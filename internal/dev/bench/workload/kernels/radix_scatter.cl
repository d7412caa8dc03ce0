// The scatter of a radix sort: each work-item moves a run of keys to the places that a scan has reserved for it.
__kernel void radix_scatter(__global uint *out, __global const uint *keys, __global const int *places, int run) {
    int item = get_global_id(0), next[16];
    for (int d = 0; d < 16; d++)
        next[d] = places[d * get_global_size(0) + item];
    for (int i = item * run; i < (item + 1) * run; i++)
        out[next[keys[i] & 15]++] = keys[i];
}
