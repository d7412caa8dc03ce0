// The fourth lane of a 3-vector, and lanes that are set one at a time.

// launch triple_through_a_cast global 4 local 4
//   slots: float[16]
//   out: float[16]
// then triples_copied global 4 local 4
kernel void triple_through_a_cast(global float *slots) { ((global float3 *)slots)[get_global_id(0)] = 2; }
kernel void triples_copied(global const float3 *slots, global float3 *out) { out[get_global_id(0)] = slots[get_global_id(0)]; }

// launch triple_set_by_lanes global 4 local 4
//   slots: float[16]
//   out: float[16]
// then triples_copied global 4 local 4
kernel void triple_set_by_lanes(global float3 *slots) {
    int g = get_global_id(0);
    slots[g].xy = 1;
    slots[g].z = 2;
}

// launch triple_of_a_four global 4 local 4
//   out: uchar[16]
//   flags: int[4]
//   expect flags = 2
kernel void triple_of_a_four(global uchar3 *out, global int *flags) {
    float4 v;
    v.xyz = get_global_id(0);
    out[get_global_id(0)] = convert_uchar3_sat(as_float3(v));
    flags[get_global_id(0)] = all(v.xyz >= 0) + any(isfinite(as_float3(v)));
}

// launch cross_ignores_the_fourth global 4 local 4
//   out: float[16]
kernel void cross_ignores_the_fourth(global float4 *out) {
    float4 a, b;
    a.xyz = 1;
    b.xyz = (float3)(1, 2, 3);
    out[get_global_id(0)] = cross(a, b);
}

// launch lanes_by_index global 4 local 4
//   out: int[16]
//   expect out = i % 4
kernel void lanes_by_index(global int4 *out) {
    int4 a, b;
    for (int i = 0; i < 4; i++)
        ((int *)&a)[i] = b[i] = i;
    out[get_global_id(0)] = min(a, b);
}

// launch shuffled_from_two global 4 local 4
//   out: int[16]
kernel void shuffled_from_two(global int4 *out) {
    int4 a, b;
    a.lo = b.hi = 1;
    out[get_global_id(0)] = shuffle2(a, b, (uint4)(0, 6, 7, get_global_id(0))); // want "uninitialized: 'a'.*; 2 times"
}

// launch half_precision_lanes global 4 local 4
//   in: ushort[16] written[0:15] = 0x3c00
//   out: ushort[16]
kernel void half_precision_lanes(global const half *in, global half *out) {
    float4 v = vload_half4(get_global_id(0), in);
    vstorea_half3(v.xyz, get_global_id(0), out);
}

// launch masked_by_a_comparison global 4 local 4
//   in: float[16] written[0:14] = 1
//   out: float[4]
//   expect out = 4, 4, 4, 2
kernel void masked_by_a_comparison(global const float4 *in, global float *out) {
    int g = get_global_id(0);
    int4 valid = 4 * g + (int4)(0, 1, 2, 3) < 14;
    out[g] = dot(valid ? in[g] : 0, (float4)(1));
}

// launch lane_printed global 1 local 1
//   output "1,2\n"
kernel void lane_printed(void) {
    int4 v;
    v.xy = (int2)(1, 2);
    printf("%v2hld\n", v.xy);
}

// launch bytes_packed_by_sums global 4 local 4
//   out: uint[4]
//   expect out = 0x0201
kernel void bytes_packed_by_sums(global uint *out) {
    uchar b[4];
    b[0] = 1;
    b[1] = 2;
    out[get_global_id(0)] = (b[0] + (b[1] << 8) + b[2] * 0x10000 + ((uint)b[3] << 24)) & 0xffff;
}

// launch leading_bytes_kept global 4 local 4
//   out: uint[4]
//   expect out = 0x0102
kernel void leading_bytes_kept(global uint *out) {
    uchar b[4];
    b[0] = 1;
    b[1] = 2;
    out[get_global_id(0)] = (b[0] * 0x1000000 + b[1] * 0x10000 + b[2] * 0x100 + b[3]) >> 16;
}

// launch mad24_on_a_masked_word global 4 local 4
//   in: uchar[4] written[0:2] = 1
//   out: uint[8]
kernel void mad24_on_a_masked_word(global const uint *in, global uint *out) {
    uint word = *in;
    out[get_global_id(0)] = mad24(word & 0xff, 3u, popcount(word << 16));
    out[4 + get_global_id(0)] = convert_ushort(word) + as_short2(word).x + (word & 0x100 ? 1 : 2);
}
