// One buffer passed twice, and sub-buffers that overlap.

// launch in_place global 64 local 16
//   in: int[64] = i
//   out: in
//   expect out = 2 * i
// launch in_place global 32 local 16
//   parent: int[64] = i
//   in: parent[0:32]
//   out: parent[32:64]
//   expect out = 2 * i
kernel void in_place(global const int *in, global int *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

// launch overlapping global 64 local 16
//   parent: int[96] = i
//   in: parent[0:64]
//   out: parent[32:96]
kernel void overlapping(global const int *in, global int *out) {
    int value = in[get_global_id(0)];  // rival
    out[get_global_id(0)] = 2 * value; // want "data-race: 'out' shares its memory with 'in'"
}

// launch overlap_untouched global 32 local 16
//   parent: int[96] = i
//   in: parent[0:64]
//   out: parent[32:96]
//   expect out[0:32] = i
kernel void overlap_untouched(global const int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// launch stencil global 64 local 16
//   in: int[66] = i
//   out: in
kernel void stencil(global const int *in, global int *out) {
    int g = get_global_id(0) + 1;
    out[g] = in[g - 1] + in[g + 1]; // want "data-race: 'out' shares its memory with 'in'"
}

// launch widen global 32 local 8
//   out: int[32] = i
//   in: out
kernel void widen(global const uchar *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)] + 1; // want "data-race: 'out' shares its memory with 'in'"
}

// launch two_outputs global 16 local 8
//   low: int[16]
//   high: low
kernel void two_outputs(global int *low, global int *high) {
    int g = get_global_id(0);
    low[g] = 1;       // want "data-race: 'low' shares its memory with 'high'"
    high[15 - g] = 2; // rival
}

// launch square global 16 local 8
//   a: int[16] = i
//   b: a
//   out: int[16]
//   expect out = i * (15 - i)
kernel void square(global int *a, global int *b, global int *out) {
    out[get_global_id(0)] = a[get_global_id(0)] * b[15 - get_global_id(0)];
}

// launch constant_view global 16 local 8
//   out: int[16] = i + 1
//   weights: out
kernel void constant_view(constant int *weights, global int *out) {
    out[get_global_id(0)] = weights[0] + 1; // want "data-race: 'out' shares its memory with 'weights'"
}

// launch written_through_the_other_name global 16 local 8
//   a: int[16]
//   b: a
//   out: int[16]
//   expect out = 3
kernel void written_through_the_other_name(global int *a, global int *b, global int *out) {
    a[get_global_id(0)] = 3;
    out[get_global_id(0)] = b[get_global_id(0)];
}
