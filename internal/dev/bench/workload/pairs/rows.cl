// A matrix times a vector, with the matrix stored by rows or by columns.
__kernel void slow(__global float *out, __global const float *m, __global const float *v, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += m[get_global_id(0) * width + k] * v[k];
    out[get_global_id(0)] = sum;
}

__kernel void fast(__global float *out, __global const float *m, __global const float *v, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += m[k * get_global_size(0) + get_global_id(0)] * v[k];
    out[get_global_id(0)] = sum;
}
