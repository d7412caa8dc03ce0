// launch interleaved global 10,3,2 local 5,1,2
//   pixels: uchar[192] = i
//   alpha: uchar[60] = 3 * i
//   pitch: uint = 32
kernel void interleaved(global uchar *pixels, global const uchar *alpha, uint pitch) {
    uint x = get_global_id(0), row = get_global_id(2) * 3 + get_global_id(1);
    uint at = row * pitch + 3 * x;
    uchar red = pixels[at];
    pixels[at] = pixels[at + 2];
    pixels[at + 1] ^= alpha[row * 10 + x];
    pixels[at + 2] = red;
}
