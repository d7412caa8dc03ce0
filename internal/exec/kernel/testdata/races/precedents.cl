// A launch without a race spares its repetitions the check. Whatever decides the indices ends that when it changes.

// launch through_a_table global 64 local 16
//   out: int[64] = 0
//   to: int[64] = 63 - i
// then through_a_table global 64 local 16
// then through_a_table global 64 local 16
// launch through_a_table global 64 local 16
//   out: int[64] = 0
//   to: int[64] = 63 - i - (i == 9)
kernel void through_a_table(global int *out, global const int *to) {
    out[to[get_global_id(0)]] = get_global_id(0); // want "data-race: 'out'"
}

// launch through_private_memory global 64 local 16
//   out: int[64] = 0
//   pick: int[1] = 0
// then through_private_memory global 64 local 16
// launch through_private_memory global 64 local 16
//   out: int[64] = 0
//   pick: int[1] = 1
kernel void through_private_memory(global int *out, global const int *pick) {
    int g = get_global_id(0), at[2] = {g ^ 5, g ^ 5};
    at[pick[0]] = 0;
    out[at[1]] = g; // want "data-race: 'out'"
}

// launch under_a_condition global 64 local 16
//   out: int[64] = 0
//   weights: float[64] = i < 32
// then under_a_condition global 64 local 16
// launch under_a_condition global 64 local 16
//   out: int[64] = 0
//   weights: float[64] = i < 33
kernel void under_a_condition(global int *out, global const float *weights) {
    int g = get_global_id(0);
    if (weights[g] > 0.5f)
        out[g % 32] = g; // want "data-race: 'out'"
}

// launch by_a_float global 64 local 16
//   out: int[128] = 0
//   scale: float = 1
// then by_a_float global 64 local 16
// launch by_a_float global 64 local 16
//   out: int[128] = 0
//   scale: float = 0.5
kernel void by_a_float(global int *out, float scale) {
    out[(int)(get_global_id(0) * scale)] = get_global_id(0); // want "data-race: 'out'"
}

// launch by_a_loop global 64 local 16
//   out: int[256] = 0
//   lengths: int[64] = 2
// then by_a_loop global 64 local 16
// launch by_a_loop global 64 local 16
//   out: int[256] = 0
//   lengths: int[64] = 2 + 2 * (i == 7)
kernel void by_a_loop(global int *out, global const int *lengths) {
    int g = get_global_id(0), at = 2 * g;
    for (int i = 0; i < lengths[g]; i++)
        at++;
    out[at] = g; // want "data-race: 'out'"
}

// The kernel's own results decide: the third launch is the first with a race.
// launch by_its_own_results global 64 local 16
//   out: int[64] = 0
//   rounds: int[64] = 0
// then by_its_own_results global 64 local 16
// then by_its_own_results global 64 local 16
kernel void by_its_own_results(global int *out, global int *rounds) {
    int g = get_global_id(0);
    out[g >> rounds[g]++ / 2] = g; // want "data-race: 'out'"
}

// launch by_a_ticket global 64 local 16
//   out: int[64] = 0
//   next: int[1] = 0
// then by_a_ticket global 64 local 16
// then by_a_ticket global 64 local 16
kernel void by_a_ticket(global int *out, global int *next) {
    int ticket = atomic_inc(next);
    out[ticket < 128 ? ticket % 64 : 0] = ticket; // want "data-race: 'out'"
}

// launch by_a_barrier global 16 local 16
//   out: int[16] = 0
//   waits: int[1] = 1
// then by_a_barrier global 16 local 16
// launch by_a_barrier global 16 local 16
//   out: int[16] = 0
//   waits: int[1] = 0
kernel void by_a_barrier(global int *out, global const int *waits) {
    int g = get_global_id(0), other = out[g ^ 3]; // rival
    if (waits[0])
        barrier(CLK_GLOBAL_MEM_FENCE);
    out[g] = other + 1; // want "data-race: 'out'"
}

// Large stamps are handed on uncleared. Each launch gives every element to another work-item, and only the last has a race.
// launch handed_on global 16384 local 64
//   out: int[16384] = 0
//   turns: int[16384] = 0
// then handed_on global 16384 local 64
// then handed_on global 16384 local 32
// then handed_on global 16384 local 64
// then handed_on global 16384 local 64
// then handed_on global 16384 local 128
// then handed_on global 16384 local 64
// then handed_on global 16384 local 64
// then handed_on global 16384 local 64
// then handed_on global 16384 local 64
// then handed_on global 16384 local 64
kernel void handed_on(global int *out, global int *turns) {
    int g = get_global_id(0), turn = turns[g]++;
    int at = (g + 1000 * turn) % 16384, seen = out[at]; // rival
    if (at != 5)
        out[at] = seen + 1;
    if (turn == 10 && g == 77)
        out[5] = -1; // want "data-race: 'out'"
}
