// Each work-item merges two sorted runs.
__kernel void merge_pass(__global uint *out, __global const uint *in, int width) {
    int start = get_global_id(0) * 2 * width, middle = start + width, end = middle + width;
    int i = start, j = middle, k = start;
    while (i < middle && j < end)
        out[k++] = in[i] <= in[j] ? in[i++] : in[j++];
    while (i < middle)
        out[k++] = in[i++];
    while (j < end)
        out[k++] = in[j++];
}
