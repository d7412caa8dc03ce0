// build -cl-std=CL3.0

const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
const sampler_t blend = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;

float4 at(image2d_t image, sampler_t sampler, int x, int y) { return read_imagef(image, sampler, (int2)(x, y)); }

// launch transpose global 40,3 local 20,1
//   in: uchar[480] image=3,40 = i % 251
//   out: uchar[480] image=40,3
//   expect out = (i / 4 % 40 * 12 + i / 160 * 4 + i % 4) % 251
kernel void transpose(image2d_t in, write_only image2d_t out) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, y), at(in, edge, y, x));
}

// launch beyond_the_edges global 6 local 6
//   in: float[4] image=2,2 = i + 1
//   out: float[12]
//   expect out = 3, 0, 3, 0, 3, 3, 4, 4, 4, 0, 4, 0
kernel void beyond_the_edges(image2d_t in, global float2 *out) {
    int x = get_global_id(0) - 2;
    out[x + 2] = (float2)(at(in, edge, x, 9).x, at(in, border, x, 1).x * at(in, border, -1, -1).w);
}

// launch volume global 1 local 1
//   in: float[8] image=2,2,2 = i
//   out: int[24] image=2,3,4
//   sampler: ulong = 0x23
//   expect out[23:24] = 4500
kernel void volume(image3d_t in, write_only image3d_t out, sampler_t sampler) {
    write_imagei(out, get_image_dim(out) - 1, 1000 * read_imagef(in, sampler, (float4)(0.5f, 0.5f, 0.625f, 0)).x);
}

// launch layers global 1 local 1
//   rows: uint[12] image=2,3 = i
//   sheets: float[12] image=2,2,3 = i
//   line: int[5] image=5 = 10 * i
//   out: float[8]
//   expect out = 7, 8, 5.5, 11, 40, 3, 3, 1
kernel void layers(image1d_array_t rows, image2d_array_t sheets, image1d_buffer_t line, global float *out) {
    out[0] = read_imageui(rows, (int2)(1, 1)).y;
    out[1] = read_imageui(rows, edge, (float2)(0.9f, 1.5f)).x;
    out[2] = read_imagef(sheets, blend, (float4)(1, 1, 0.7f, 0)).x;
    out[3] = read_imagef(sheets, edge, (int4)(1, 1, 99, 0)).x;
    out[4] = read_imagei(line, get_image_width(line) - 1).x;
    out[5] = get_image_array_size(rows);
    out[6] = get_image_array_size(sheets);
    out[7] = get_image_channel_order(rows) == CLK_RG && get_image_channel_data_type(line) == CLK_SIGNED_INT32;
}

// Neither a pixel without weight nor a component without a channel is used.
// launch partly_written global 1 local 1
//   in: float[4] image=2,2 written[0:1] = 5
//   out: float[1] image=1
//   expect out = 5
kernel void partly_written(image2d_t in, write_only image1d_t out) {
    float4 colour;
    colour.x = read_imagef(in, blend, (float2)(0.5f, 0.5f)).x;
    write_imagef(out, 0, colour);
}

// launch unwritten global 1 local 1
//   in: float[4] image=2,2 written[0:1] = 5
//   out: float
kernel void unwritten(image2d_t in, global float *out) {
    *out = read_imagef(in, blend, (float2)(0.6f, 0.5f)).x; // want "uninitialized: .*'in'"
}

// launch past_the_row global 3 local 3
//   image: int[4] image=2,2 = 7
//   expect image = 0, 1, 7, 7
kernel void past_the_row(write_only image2d_t image) {
    int x = get_global_id(0);
    write_imagei(image, (int2)(x, 0), x); // want "out-of-bounds: .*write.*'image'"
}

// launch unclamped global 1 local 1
//   in: float[4] image=2,2 = 1
//   out: float[2]
//   expect out = 0
kernel void unclamped(image2d_t in, global float *out) {
    out[0] = read_imagef(in, (int2)(0, -1)).x;             // want "out-of-bounds: .*read.*'in'"
    out[1] = read_imagef(in, blend, (float2)(3, 0.5f)).x; // want "out-of-bounds: .*read.*'in'"
}

// launch rotate_in_place global 8 local 8
//   image: int[8] image=8 = i
//   expect image = (i + 1) % 8
kernel void rotate_in_place(read_write image1d_t image) {
    int x = get_global_id(0);
    int4 next = read_imagei(image, (x + 1) % 8);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    write_imagei(image, x, next);
}

// launch two_write_one_pixel global 8 local 8
//   image: float[16] image=4
kernel void two_write_one_pixel(write_only image1d_t image) {
    int x = get_global_id(0);
    write_imagef(image, x / 2, x); // want "data-race: .*'image'"
}

// launch wrong_functions global 1 local 1
//   in: uchar[4] image=1 = 1
//   out: uint[4] image=1
kernel void wrong_functions(image1d_t in, write_only image1d_t out) {
    read_imageui(in, 0);      // want "access-violation: read_imageui does not suit .*'in'"
    write_imagei(out, 0, -1); // want "access-violation: write_imagei does not suit .*'out'"
}
