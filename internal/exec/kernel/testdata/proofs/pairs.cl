// Each kernel has a race that the prover would miss if it wrongly took two accesses for those of one work-item, or
// for ordered or apart.

// Half of an id does not tell work-items apart.
// launch same_quotient global 4 local 1
//   out: int[64] = 0
kernel void same_quotient(global int *out) {
    int g = get_global_id(0);
    out[g / 2] = g; // want "data-race: 'out'"
    out[32 + g % 2] = g; // want "data-race: 'out'"
}

// The quotient and the remainder are not of one division.
// launch other_divisors global 8 local 1
//   out: int[64] = 0
kernel void other_divisors(global int *out) {
    int g = get_global_id(0);
    out[g / 4 * 2 + g % 2] = g; // want "data-race: 'out'"
}

// The work-items differ in their second id.
// launch one_dimension global 2,2 local 1,1
//   out: int[64] = 0
kernel void one_dimension(global int *out) {
    int g = get_global_id(0);
    out[g] = get_global_id(1); // want "data-race: 'out'"
}

// The work-items differ in their local id.
// launch same_group global 4 local 2
//   out: int[64] = 0
kernel void same_group(global int *out) {
    int g = get_global_id(0);
    out[get_group_id(0)] = g; // want "data-race: 'out'"
}

// The work-items differ in their group.
// launch same_local_id global 4 local 2
//   out: int[64] = 0
kernel void same_local_id(global int *out) {
    int g = get_global_id(0);
    int l = get_local_id(0);
    out[l] = g; // want "data-race: 'out'"
}

// Each access is made by one work-item, but not by the same.
// launch two_single_items global 2 local 1
//   out: int[64] = 0
kernel void two_single_items(global int *out) {
    int g = get_global_id(0);
    if (g == 0)
        out[0] = 1; // want "data-race: 'out'"
    if (g == 1)
        out[32] = out[0]; // rival
}

// The two accesses scale the id differently.
// launch other_factor global 4 local 1
//   out: int[64] = 0
kernel void other_factor(global int *out) {
    int g = get_global_id(0);
    out[2 * g] = out[g] + g; // want "data-race: 'out'"
}

// The read is of a later byte in a neighbour's word.
// launch byte_after_word global 2 local 1
//   out: int[64] = 0
kernel void byte_after_word(global int *out) {
    int g = get_global_id(0);
    out[g] = ((global char *)out)[4 * g + 5] + 1; // want "data-race: 'out'"
}

// As before, with the narrow access second.
// launch word_after_byte global 2 local 1
//   out: int[64] = 0
kernel void word_after_byte(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "data-race: 'out'"
    out[32 + g] = ((global char *)out)[4 * g + 5]; // rival
}

// The barrier does not order global memory.
// launch local_fence_only global 2 local 2
//   out: int[64] = 0
kernel void local_fence_only(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "data-race: 'out'"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[32 + g] = out[g ^ 1]; // rival
}

// The barrier does not order local memory.
// launch global_fence_only global 2 local 2
kernel void global_fence_only(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = 1; // want "data-race: 'tile'"
    barrier(CLK_GLOBAL_MEM_FENCE);
    int other = tile[l ^ 1]; // rival
}

// No barrier orders two groups.
// launch across_groups global 2 local 1
//   out: int[64] = 0
kernel void across_groups(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "data-race: 'out'"
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[32 + g] = out[g + 1]; // rival
}

// Only one of the accesses is atomic.
// launch one_side_atomic global 2 local 1
//   out: int[64] = 0
kernel void one_side_atomic(global int *out) {
    int g = get_global_id(0);
    atomic_inc(out); // want "data-race: 'out'"
    out[32 + g] = out[0]; // rival
}

// The search for a common byte gives up before it finds one.
// launch long_search global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 0, 0
kernel void long_search(global int *out, global const int *in) {
    int g = get_global_id(0);
    out[201 * (in[0] & 511) + 200 * (in[1] & 511)] = g; // want "data-race: 'out'"
}

// The buffer is chosen at run time.
// launch either_buffer global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 1, 1
//   spare: int[1] = 0
kernel void either_buffer(global int *out, global const int *in, global int *spare) {
    int g = get_global_id(0);
    (in[g] ? out : spare)[0] = g; // want "data-race: 'out'"
}
