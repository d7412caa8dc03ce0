// Scalars and vectors of every width.

// launch bytes global 300 local 100
//   in: uchar[300] = i
//   sums: uchar[300]
//   signs: short[300]
//   expect sums = 3 * i + 200
//   expect signs = ((i + 128) % 256 - 128) >> 1
kernel void bytes(global const uchar *in, global uchar *sums, global short *signs) {
    size_t i = get_global_id(0);
    sums[i] = in[i] * 3 + 200;
    signs[i] = (char)in[i] >> 1;
}

// launch every_third_byte global 33 local 33
//   out: uchar[99] = 9
//   expect out = 9, i / 3, 9
kernel void every_third_byte(global uchar *out) {
    out[3 * get_global_id(0) + 1] = get_global_id(0);
}

// launch shifts_wrap global 70 local 70
//   narrow: uint[70]
//   wide: long[70]
//   expect narrow = 3 << (i % 32)
//   expect wide = (-1 << 63) >> (i % 64)
kernel void shifts_wrap(global uint *narrow, global long *wide) {
    int i = get_global_id(0);
    narrow[i] = 3u << i;
    wide[i] = LONG_MIN >> i;
}

// launch division global 21 local 7
//   quotients: long[21]
//   remainders: int[21]
//   wide: ulong[21]
//   expect quotients = (i - 10) * 10000000000 / 7
//   expect remainders = (i - 10) % 4
//   expect wide = (1<<64 - 1) / (i + 1)
kernel void division(global long *quotients, global int *remainders, global ulong *wide) {
    int i = get_global_id(0);
    quotients[i] = (i - 10) * 10000000000L / 7;
    remainders[i] = (i - 10) % 4;
    wide[i] = ULONG_MAX / (i + 1);
}

// launch integer_functions global 2 local 2
//   in: uint[2] = 0x80000001, 0x00f00000
//   out: uint[16]
//   expect out = 0, 2, 6144, 1073741825, 4294967295, 2147483647, 2147483650, 6, 8, 4, 15, 57600, 31457280, 15728640, 15728641, 1
kernel void integer_functions(global const uint *in, global uint8 *out) {
    uint x = in[get_global_id(0)];
    out[get_global_id(0)] = (uint8)(clz(x), popcount(x), rotate(x, 12u), mul_hi(x, x), add_sat(x, x), abs((int)x),
                                    hadd(x, x + 3), mad24(x & 0xfff, 5u, 1u));
}

// launch doubles global 16 local 8
//   in: double[16] = i + 1
//   out: double[16]
//   narrowed: float[16]
//   expect out = 1.0 / (i + 1)
//   expect narrowed = (i + 1) / 10.0
kernel void doubles(global const double *in, global double *out, global float *narrowed) {
    size_t i = get_global_id(0);
    out[i] = 1 / sqrt(in[i] * in[i]);
    narrowed[i] = in[i] / 10;
}

// launch denormals global 4 local 4
//   in: float[4] = (i + 1) * 0x1p-126
//   out: float[4]
//   expect out = (i + 1) * 0x1p-146
kernel void denormals(global const float *in, global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)] * 0x1p-20f;
}

// launch fused global 1 local 1
//   out: float[2]
//   x: float = 1 + 0x1p-12
//   expect out = 0x1p-24, 0
kernel void fused(global float *out, float x) {
    float square = x * x;
    out[0] = fma(x, x, -square);
    out[1] = square - (1 + 0x1p-11f);
}

// launch not_a_number global 1 local 1
//   out: int[8]
//   bits: uint = 0x7fc00000
//   expect out = 0, 1, 0, 0, 1, 1, 2, 1
kernel void not_a_number(global int8 *out, uint bits) {
    float nan = as_float(bits);
    *out = (int8)(nan == nan, nan != nan, nan < 1, nan >= 1, !(nan > 1), isnan(nan), (int)fmin(nan, 2), (bool)nan);
}

// launch conversions global 4 local 4
//   in: float[4] = -2.5, 0.5, 3.5, 300.75
//   out: int[32]
//   expect out = -2, -2, -2, -3, 0, -2, -3, -2500, 0, 0, 1, 0, 0, 0, 1, 500, 3, 4, 4, 3, 3, 4, 4, 3500, 300, 301, 301, 300, 255, 127, 301, 32767
kernel void conversions(global const float *in, global int8 *out) {
    float x = in[get_global_id(0)];
    out[get_global_id(0)] = (int8)((int)x, convert_int_rte(x), convert_int_rtp(x), convert_int_rtn(x), convert_uchar_sat(x),
                                   convert_char_sat_rte(x), (int)round(x), convert_short_sat(x * 1000));
}

// launch long_to_float global 2 local 2
//   in: ulong[2] = 1<<63 + 1<<39 + 1, 1<<64 - 1
//   out: float[2]
//   expect out = 1<<63 + 1<<40, 1 << 64
kernel void long_to_float(global const ulong *in, global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// launch swizzles global 2 local 2
//   in: int[16] = i
//   out: int[16]
//   expect out = 7, 701, 6, -3, 5, 5, 4, 77, 15, 1509, 14, -11, 13, 13, 12, 165
kernel void swizzles(global const int8 *in, global int8 *out) {
    int8 v = in[get_global_id(0)];
    v.even = v.hi.wzyx;
    v.s71 += v.lo.xx * (int2)(10, 100);
    out[get_global_id(0)] = (int8)(v.s012, -v.s3, v.hi);
}

// launch vector_conditions global 4 local 4
//   out: int[16]
//   flags: int[4]
//   expect out = (i % 4 < i / 4) * 11 - 2
//   expect flags = 0, 2, 2, 2
kernel void vector_conditions(global int4 *out, global int *flags) {
    int i = get_global_id(0);
    int4 below = (float4)(0, 1, 2, 3) < (float)i;
    out[i] = (below ? (int4)10 : (int4)-2) + below;
    flags[i] = 2 * any(below) + all(below);
}

// launch component_by_index global 16 local 16
//   out: uchar[16]
//   expect out = 15 - i + 100
kernel void component_by_index(global uchar *out) {
    uchar16 v = (uchar16)(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    int i = get_global_id(0);
    v[i] += 100;
    out[i] = v[i];
}

// launch reinterpreted global 3 local 3
//   in: uchar[24] = i
//   out: uchar[24]
//   expect out = i ^ 7
kernel void reinterpreted(global const ulong *in, global float2 *out) {
    out[get_global_id(0)] = as_float2(as_uchar8(in[get_global_id(0)]).s76543210);
}

// launch geometry global 3 local 3
//   in: float[12] = i / 4 + 1, 0, 0, 99
//   out: float[3]
//   expect out = 6 * (i + 1)
kernel void geometry(global const float3 *in, global float *out) {
    out[get_global_id(0)] = dot(cross(in[get_global_id(0)], (float3)(0, 2, 0)), (float3)(5, 7, 3));
}

// launch printing global 3 local 1
//   output "item 2: 0.50 0x00ff 1,2 done\n"
kernel void printing(void) {
    if (get_global_id(0) == 2)
        printf("item %d: %.2f %#06x %v2hld %s\n", (int)get_global_id(0), 0.5f, 255, (int2)(1, 2), "done");
}
