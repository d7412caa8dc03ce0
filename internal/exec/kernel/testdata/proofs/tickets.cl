// Each kernel has a race that the prover would miss if it trusted the numbers from a counter to differ.

// Another operation takes the counter back.
// launch given_back global 64 local 64
//   out: int[64] = 0
//   count: int[1] = 0
kernel void given_back(global int *out, global int *count) {
    if (get_global_id(0) == 32)
        atomic_xchg(count, 0);
    out[atomic_inc(count)] = get_global_id(0); // want "data-race: 'out'"
}

// It does so under another name.
// launch given_back_by_alias global 64 local 64
//   out: int[64] = 0
//   count: int[1] = 0
//   other: count
kernel void given_back_by_alias(global int *out, global int *count, global int *other) {
    if (get_global_id(0) == 32)
        atomic_xchg(other, 0);
    out[atomic_inc(count)] = get_global_id(0); // want "data-race: 'out'"
}

// The step may be zero.
// launch no_step global 4 local 4
//   out: int[64] = 0
//   count: int[1] = 0
//   in: int[4] = 0, 1, 1, 1
kernel void no_step(global int *out, global int *count, global const int *in) {
    int g = get_global_id(0);
    out[atomic_add(count, in[g] & 1)] = g; // want "data-race: 'out'"
}

// The step is smaller than what is written.
// launch short_step global 4 local 4
//   out: int[64] = 0
//   count: int[1] = 0
kernel void short_step(global int *out, global int *count) {
    int g = get_global_id(0), place = atomic_add(count, 2);
    for (int i = 0; i < 3; i++)
        out[place + i] = g; // want "data-race: 'out'"
}

// The counter wraps.
// launch wrapping_counter global 8 local 8
//   out: int[64] = 0
//   count: int[1] = 0
kernel void wrapping_counter(global int *out, global uint *count) {
    uint place = atomic_add(count, 0x40000000u);
    if (place < 64)
        out[place] = get_global_id(0); // want "data-race: 'out'"
}

// It wraps in the rounds of a loop.
// launch wrapping_in_rounds global 2 local 2
//   out: int[64] = 0
//   count: int[1] = 0
//   rounds: int = 4
kernel void wrapping_in_rounds(global int *out, global uint *count, int rounds) {
    int g = get_global_id(0);
    for (int i = 0; i < rounds + g; i++) {
        uint place = atomic_add(count, 0x20000000u);
        if (place < 64)
            out[place] = g; // want "data-race: 'out'"
    }
}

// There are two counters.
// launch two_counters global 4 local 4
//   out: int[64] = 0
//   count: int[2] = 0
kernel void two_counters(global int *out, global int *count) {
    int g = get_global_id(0);
    out[atomic_inc(count + (g & 1))] = g; // want "data-race: 'out'"
}

// All work-items of a group have the same ticket.
// launch shared_ticket global 8 local 4
//   out: int[64] = 0
//   count: int[1] = 0
kernel void shared_ticket(global int *out, global int *count) {
    local int ticket;
    if (get_local_id(0) == 0)
        ticket = atomic_inc(count);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ticket] = get_global_id(0); // want "data-race: 'out'"
}

// The tiles overlap.
// launch short_tiles global 8 local 4
//   out: int[64] = 0
//   count: int[1] = 0
kernel void short_tiles(global int *out, global int *count) {
    local int ticket;
    if (get_local_id(0) == 0)
        ticket = atomic_inc(count);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[3 * ticket + get_local_id(0)] = get_global_id(0); // want "data-race: 'out'"
}

// Something else is stored in the ticket's place.
// launch replaced_ticket global 8 local 4
//   out: int[64] = 0
//   count: int[1] = 0
kernel void replaced_ticket(global int *out, global int *count) {
    local int ticket;
    if (get_local_id(0) == 0)
        ticket = atomic_inc(count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_and(&ticket, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * ticket + get_local_id(0)] = get_global_id(0); // want "data-race: 'out'"
}

// The step is 2 or 3, so two tickets may be an odd distance apart.
// launch unknown_step global 4 local 1
//   count: int[1] = 0
//   out: int[64] = 0
//   in: int[1] = 1
kernel void unknown_step(global int *count, global int *out, global const int *in) {
    int g = get_global_id(0), ticket = atomic_add(count, 2 + (in[0] & 1));
    out[ticket] = g, out[ticket + 3] = g + 8; // want "data-race: 'out'"
}

// What the group finds in local memory is not its ticket, but a number that two tickets share.
// launch halved_ticket global 8 local 4
//   count: int[1] = 0
//   out: int[64] = 0
kernel void halved_ticket(global int *count, global int *out) {
    local int first;
    if (get_local_id(0) == 0)
        first = atomic_inc(count) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first * 4 + get_local_id(0)] = get_group_id(0); // want "data-race: 'out'"
}
