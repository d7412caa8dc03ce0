float combine(__local float *partial, float own, bool largest) {
    int l = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[l] = own;
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            partial[l] = largest ? fmax(partial[l], partial[l + step]) : partial[l] + partial[l + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

// One group a row.
__kernel void softmax(__global float *out, __global const float *in, int columns) {
    __local float partial[64];
    int row = get_group_id(0) * columns, first = get_local_id(0), step = get_local_size(0);
    float largest = -INFINITY, sum = 0;
    for (int i = first; i < columns; i += step)
        largest = fmax(largest, in[row + i]);
    largest = combine(partial, largest, true);
    for (int i = first; i < columns; i += step)
        sum += exp(in[row + i] - largest);
    sum = combine(partial, sum, false);
    for (int i = first; i < columns; i += step)
        out[row + i] = exp(in[row + i] - largest) / sum;
}
