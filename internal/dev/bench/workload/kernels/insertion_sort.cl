// Each work-item sorts a short segment in global memory.
__kernel void insertion_sort(__global uint *out, __global const uint *in, int length) {
    __global uint *a = out + get_global_id(0) * length;
    __global const uint *from = in + get_global_id(0) * length;
    for (int i = 0; i < length; i++) {
        uint key = from[i];
        int j = i;
        for (; j > 0 && a[j - 1] > key; j--)
            a[j] = a[j - 1];
        a[j] = key;
    }
}
