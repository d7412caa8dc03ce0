// From NV12, in which four pixels share their colour, to packed RGB.
__kernel void yuv(__global uchar *rgb, __global const uchar *in, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), colour = w * h + y / 2 * w + (x & ~1);
    int c = 298 * (in[y * w + x] - 16) + 128, u = in[colour] - 128, v = in[colour + 1] - 128;
    __global uchar *pixel = rgb + 3 * (y * w + x);
    pixel[0] = convert_uchar_sat((c + 409 * v) >> 8);
    pixel[1] = convert_uchar_sat((c - 100 * u - 208 * v) >> 8);
    pixel[2] = convert_uchar_sat((c + 516 * u) >> 8);
}
