// Each kernel has a race that the prover would miss if it took a loop's counter to move more evenly, or less far,
// than it does.

// The step may be negative or positive.
// launch both_directions global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 15, 7
kernel void both_directions(global int *out, global const int *in) {
    int g = get_global_id(0);
    int start = 8 * g + 4, step = (in[g] & 15) - 8;
    for (int i = start, round = 0; round < 2 && i > start - 4 && i < 60; round++, i += step)
        out[i] = g; // want "data-race: 'out'"
}

// The counter is subtracted from a number, and not the number from it.
// launch counter_subtracted global 2 local 1
//   out: int[64] = 0
kernel void counter_subtracted(global int *out) {
    int g = get_global_id(0);
    for (int i = 12 * g + 4, round = 0; round < 2 && i >= 0 && i < 60; round++, i = 20 - i)
        out[i] = g; // want "data-race: 'out'"
}

// The step is 2 or 3.
// launch uneven_step global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 1, 0
kernel void uneven_step(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int i = g, round = 0; round < 2 && i < 60; round++, i += 2 + (in[g] & 1))
        out[i] = g; // want "data-race: 'out'"
}

// The branches take different steps.
// launch two_steps global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 1, 0
kernel void two_steps(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int i = g, round = 0; round < 2 && i < 30; round++) {
        out[i] = g; // want "data-race: 'out'"
        if (in[g]) {
            i += 3;
            out[32 + g] = 1;
        } else {
            i += 2;
        }
    }
}

// One branch sets the counter.
// launch counter_reset global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 0, 1
kernel void counter_reset(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int i = g, round = 0; round < 2 && i < 30; round++) {
        out[i] = g; // want "data-race: 'out'"
        if (in[g]) {
            i = 0;
            out[32 + g] = 1;
        } else {
            i += 2;
        }
    }
}

// As before, in the other branch.
// launch counter_reset_otherwise global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 1, 0
kernel void counter_reset_otherwise(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int i = g, round = 0; round < 2 && i < 30; round++) {
        out[i] = g; // want "data-race: 'out'"
        if (in[g]) {
            i += 2;
            out[32 + g] = 1;
        } else {
            i = 0;
        }
    }
}

// The loop has two edges back to its start, with different steps.
// launch two_ways_back global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 1, 0
kernel void two_ways_back(global int *out, global const int *in) {
    int g = get_global_id(0);
    int i = g, round = 0;
    while (round++ < 2 && i < 30) {
        out[i] = g; // want "data-race: 'out'"
        if (in[g]) {
            i += 3;
            continue;
        }
        i += 2;
    }
}

// Two steps take the counter round to 2 below its start.
// launch wrapping_step global 3 local 1
//   out: int[64] = 0
kernel void wrapping_step(global int *out) {
    int g = get_global_id(0);
    for (uint i = g, round = 0; round < 3; round++, i += 0x7fffffffu)
        if (i < 16)
            out[i] = g; // want "data-race: 'out'"
}

// The counter wraps in a narrower type.
// launch narrowed_step global 2 local 1
//   out: int[256] = 0
kernel void narrowed_step(global int *out) {
    int g = get_global_id(0);
    for (int i = g, round = 0; round < 90; round++, i = (char)(i + 3))
        out[128 + i] = g; // want "data-race: 'out'"
}

// The limit is the greater of two numbers.
// launch up_to_the_greater global 2 local 1
//   out: int[64] = 0
//   in: int[1] = 6
kernel void up_to_the_greater(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < max(start + 4, in[0] & 7); i++)
        out[i] = g; // want "data-race: 'out'"
}

// The limit is the lesser of two numbers.
// launch down_to_the_lesser global 2 local 1
//   out: int[64] = 0
//   in: int[1] = 2
kernel void down_to_the_lesser(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int start = 4 * g + 4, i = start; i > min(start - 4, in[0] & 7); i--)
        out[i] = g; // want "data-race: 'out'"
}

// A negative number is not the lesser as an unsigned one.
// launch unsigned_minimum global 2 local 1
//   out: int[64] = 0
//   in: int[1] = 6
kernel void unsigned_minimum(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < (int)min((uint)(start - 8), (uint)in[0] & 7); i++)
        out[i] = g; // want "data-race: 'out'"
}

// A negative limit becomes vast when it is extended with zeros.
// launch widened_limit global 2 local 1
//   out: int[64] = 0
kernel void widened_limit(global int *out) {
    int g = get_global_id(0);
    for (long start = 4 * g, i = start; i < (uint)(4 * g - 8) && i < 12; i++)
        out[i] = g; // want "data-race: 'out'"
}

// Only one branch sets a limit that keeps the work-items apart.
// launch limit_of_either_branch global 2 local 1
//   out: int[64] = 0
//   in: int[1] = 1
kernel void limit_of_either_branch(global int *out, global const int *in) {
    int g = get_global_id(0);
    int start = 4 * g, end = start + 4;
    if (in[0]) {
        end = start + 6;
        out[32 + g] = 1;
    }
    for (int i = start; i < end; i++)
        out[i] = g; // want "data-race: 'out'"
}

// The limit was worked out from the start of the round before.
// launch limit_of_the_last_round global 2 local 1
//   out: int[64] = 0
//   in: int[2] = 15, 0
kernel void limit_of_the_last_round(global int *out, global const int *in) {
    int g = get_global_id(0);
    for (int round = 0, end = 0; round < 2; round++) {
        int skip = in[round] & 15, start = 8 * g + skip;
        if (skip < 2)
            for (int i = start; i < end; i++)
                out[i] = g; // want "data-race: 'out'"
        end = start + 4;
    }
}

// The test bounds the counter from the side that it moves away from.
// launch limit_behind global 2 local 1
//   out: int[64] = 0
kernel void limit_behind(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < 12; i++)
        if (i >= start + 1)
            out[i] = g; // want "data-race: 'out'"
}

// As before, counting down.
// launch limit_behind_downwards global 2 local 1
//   out: int[64] = 0
kernel void limit_behind_downwards(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g + 4, i = start; i > 0; i--)
        if (i <= start - 1)
            out[i] = g; // want "data-race: 'out'"
}

// The limit is negative, and so vast in an unsigned test.
// launch negative_unsigned_limit global 2 local 1
//   out: int[64] = 0
kernel void negative_unsigned_limit(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < 12; i++)
        if ((uint)i < (uint)(start - 8))
            out[i] = g; // want "data-race: 'out'"
}

// The counter becomes negative, and so passes an unsigned test again.
// launch negative_unsigned_counter global 2 local 1
//   out: int[64] = 0
kernel void negative_unsigned_counter(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g + 2, i = start; i > -8; i--)
        if ((uint)i >= (uint)(start - 1))
            out[i + 8] = g; // want "data-race: 'out'"
}

// The counter may equal its limit.
// launch limit_reached global 2 local 1
//   out: int[64] = 0
kernel void limit_reached(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < 12; i++)
        if (i <= start + 4)
            out[i] = g; // want "data-race: 'out'"
}

// The access is not behind the test.
// launch limit_elsewhere global 2 local 1
//   out: int[64] = 0
kernel void limit_elsewhere(global int *out) {
    int g = get_global_id(0);
    for (int start = 4 * g, i = start; i < 12; i++) {
        if (i < start + 4)
            out[32 + g] = 1;
        out[i] = g; // want "data-race: 'out'"
    }
}
