// Normalises the rows of a sparse matrix in place.
__kernel void scale_rows(__global float *values, __global const int *starts) {
    int row = get_global_id(0), first = starts[row], end = starts[row + 1];
    float sum = 0;
    for (int i = first; i < end; i++)
        sum += values[i];
    for (int i = first; i < end; i++)
        values[i] /= sum;
}
