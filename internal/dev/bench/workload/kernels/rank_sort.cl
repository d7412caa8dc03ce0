__kernel void rank_sort(__global uint *out, __global const uint *in, int n) {
    int i = get_global_id(0), r = 0;
    uint x = in[i];
    for (int j = 0; j < n; j++)
        r += in[j] < x || (in[j] == x && j < i);
    out[r] = x;
}
