// An access to a vector is one access.

// launch element_count_as_vector_count global 8 local 4
//   out: float[8] = 0
//   expect out = 1
kernel void element_count_as_vector_count(global float4 *out) {
    out[get_global_id(0)] = 1; // want `out-of-bounds: write of 16 bytes .*; element 2 is past the end: .* 0 to 1 .*; 6 times from \(2\)`
}

// launch load_tail global 3 local 3
//   in: int[11] = i + 1
//   out: int[12]
//   expect out = (i < 8) * (i + 1)
kernel void load_tail(global const int *in, global int4 *out) {
    out[get_global_id(0)] = vload4(get_global_id(0), in); // want `out-of-bounds: read of 16 bytes .*'in'.*; 1 times from \(2\).*; in load_tail:\d+(;|$)`
}

// launch store_tail global 2 local 2
//   out: uchar[31] = 0
//   expect out = i < 16
kernel void store_tail(global uchar *out) {
    vstore16((uchar16)1, get_global_id(0), out); // want `out-of-bounds: write of 16 bytes .*; 1 times from \(1\)`
}

// launch packed_triples global 5 local 5
//   in: float[12] = i
//   out: float[12]
//   expect out = i + 1
kernel void packed_triples(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    float3 v = vload3(i, in); // want `out-of-bounds: read of 12 bytes .*; 1 times from \(4\)`
    vstore3(v + 1, i, out);   // want `out-of-bounds: write of 12 bytes .*; 1 times from \(4\)`
}

// The host packed three floats to a point, but a float3 takes the room of four.
// launch triples_are_not_packed global 4 local 4
//   points: float[12] = 1
//   out: float[4]
//   expect out = 3, 3, 3, 0
kernel void triples_are_not_packed(global const float3 *points, global float *out) {
    float3 p = points[get_global_id(0)]; // want `out-of-bounds: 1 times from \(3\)`
    out[get_global_id(0)] = p.x + p.y + p.z;
}

// launch other_spaces global 2 local 2
//   table: short[7] = 1
//   tile: short[7]
//   out: short[8]
kernel void other_spaces(constant short *table, local short *tile, global short4 *out) {
    short own[7] = {0};
    size_t i = get_local_id(0);
    short4 v = vload4(i, table); // want `out-of-bounds: 'table'.*; 1 times from \(1\)`
    vstore4(v, i, tile);         // want `out-of-bounds: 'tile'.*; 1 times from \(1\)`
    vstore4(v, i, own);          // want `out-of-bounds: 'own'.*; 1 times from \(1\)`
    out[i] = vload4(0, own);
}

// launch halves global 3 local 3
//   in: ushort[5] = 0x3c00
//   out: ushort[2]
//   expect out = 0x4000
kernel void halves(global const half *in, global half *out) {
    size_t i = get_global_id(0);
    float2 v = vload_half2(i, in);  // want `out-of-bounds: read of 4 bytes .*; 1 times from \(2\)`
    vstore_half(v.x + v.y, i, out); // want `out-of-bounds: write of 2 bytes .*; 1 times from \(2\)`
}

// launch one_component global 3 local 3
//   out: int[8] = 0
//   expect out = 0, 5, 0, 0
kernel void one_component(global int4 *out) {
    out[get_global_id(0)].y = 5; // want `out-of-bounds: write of 4 bytes .*; 1 times from \(2\)`
}
