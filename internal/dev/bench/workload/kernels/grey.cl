__kernel void grey(__global uchar *out, __global const uchar *rgb) {
    size_t i = get_global_id(0);
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
