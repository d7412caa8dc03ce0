// Patterns from real programs: each correct one, and the mistake that people make with it.

// launch frontier global 16 local 8
//   neighbour: int[16] = 8 + i % 4
//   active: char[16] = i < 8
//   next: char[16] = 0
//   expect next = (i >= 8) * (i < 12)
kernel void frontier(global const int *neighbour, global char *active, global char *next) {
    int g = get_global_id(0);
    if (active[g]) {
        active[g] = 0;
        next[neighbour[g]] = 1; // want "data-race: work-items write the same value to __global argument 'next'"
    }
}

// launch clamped_index_repeats_the_last global 16 local 8
//   in: float[13] = i
//   out: float[13]
//   expect out = 2 * i
kernel void clamped_index_repeats_the_last(global const float *in, global float *out) {
    int i = min((int)get_global_id(0), 12);
    out[i] = 2 * in[i]; // want "data-race: work-items write the same value"
}

// launch same_vector_and_struct global 8 local 4
//   v: float[4]
//   s: int[4]
typedef struct { char tag; long key; } Padded;
kernel void same_vector_and_struct(global float4 *v, global Padded *s) {
    Padded own;
    own.tag = 1;
    own.key = 2;
    *v = (float4)(1, 2, 3, 4); // want "data-race: work-items write the same value"
    *s = own;                  // want "data-race: work-items write the same value"
}

// launch same_value_from_two_lines global 16 local 16
//   out: int[16]
//   expect out = 0
kernel void same_value_from_two_lines(global int *out) {
    local int tile[17];
    int l = get_local_id(0);
    tile[l] = 0;     // want "data-race: work-items write the same value"
    tile[l + 1] = 0; // rival
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[l];
}

// All clear the total, and then one of them sets it.
// launch cleared_by_all_then_set global 16 local 16
//   out: int[1]
kernel void cleared_by_all_then_set(global int *out) {
    *out = 0; // want "data-race: data race on"
    if (get_local_id(0) == 0)
        *out = 7; // rival
}

// launch cleared_by_all_then_read global 16 local 16
//   out: int[16]
kernel void cleared_by_all_then_read(global int *out) {
    local int base;
    base = 3;                    // want "data-race: data race on"
    out[get_local_id(0)] = base; // rival
}

// launch lost_update_of_equal_values global 2 local 2
//   count: int[1] = 0
kernel void lost_update_of_equal_values(global int *count) {
    ++*count; // want "data-race: data race on"
}

// launch append_without_atomics global 64 local 16
//   count: int[1] = 0
//   out: int[64]
kernel void append_without_atomics(global int *count, global int *out) {
    int slot = (*count)++; // want "data-race: 'count'"
    out[slot] = get_global_id(0);
}

// launch symmetric_forces global 8 local 4
//   force: float[8] = 0
kernel void symmetric_forces(global float *force) {
    int g = get_global_id(0);
    for (int j = g + 1; j < 8; j++)
        force[g] += j, force[j] -= j; // want "data-race: 'force'"
}

// launch bodies_moved_in_place global 8 local 8
//   p: float[32] = i
kernel void bodies_moved_in_place(global float4 *p) {
    float4 pull = 0;
    for (int j = 0; j < 8; j++)
        pull += p[j];            // rival
    p[get_global_id(0)] += pull; // want "data-race: 'p'"
}

// launch pivot_row_scaled global 8 local 8
//   row: float[8] = i + 2
kernel void pivot_row_scaled(global float *row) {
    row[get_global_id(0)] /= row[0]; // want "data-race: element 0"
}

// launch pivot_saved_first global 8 local 8
//   row: float[8] = 2 * i + 2
//   expect row = i + 1
kernel void pivot_saved_first(global float *row) {
    float pivot = row[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    row[get_global_id(0)] /= pivot;
}

// launch wavefront_of_diagonals global 8 local 8
//   out: int[8]
//   expect out = 8 + i
kernel void wavefront_of_diagonals(global int *out) {
    local int score[9][9];
    int l = get_local_id(0);
    score[0][l + 1] = score[l + 1][0] = 0;
    for (int diagonal = 0; diagonal < 15; diagonal++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int y = diagonal - l;
        if (y >= 0 && y < 8)
            score[y + 1][l + 1] = max(score[y][l + 1], score[y + 1][l]) + 1;
    }
    out[l] = score[8][l + 1];
}

// launch odd_sized_reduction global 12 local 12
//   out: int[1]
//   expect out = 66
kernel void odd_sized_reduction(global int *out) {
    local int part[12];
    int l = get_local_id(0);
    part[l] = l;
    for (int n = 12; n > 1; n = (n + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < n / 2)
            part[l] += part[l + (n + 1) / 2];
    }
    if (l == 0)
        *out = part[0];
}

// launch reduction_without_guard global 16 local 16
//   out: int[1]
kernel void reduction_without_guard(global int *out) {
    local int part[32];
    int l = get_local_id(0);
    part[l] = part[l + 16] = l;
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        part[l] += part[l + step]; // want "data-race: 'part'"
    }
    if (l == 0)
        *out = part[0];
}

// launch queue_of_work global 16 local 4
//   next: int[1] = 0
//   out: int[40]
//   expect out = i
kernel void queue_of_work(global int *next, global int *out) {
    local int job;
    for (;;) {
        if (get_local_id(0) == 0)
            job = atomic_add(next, 4);
        barrier(CLK_LOCAL_MEM_FENCE);
        int at = job + get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (at >= 40)
            return;
        out[at] = at;
    }
}

// launch tested_before_the_atomic global 32 local 8
//   best: int[1] = 0
kernel void tested_before_the_atomic(global int *best) {
    int g = get_global_id(0);
    if (g > *best)           // rival
        atomic_max(best, g); // want "data-race: this atomic update and another work-item's read.*read it with an atomic function too"
}

// launch float_maximum global 32 local 8
//   best: float[1] = 0
//   expect best = 31
kernel void float_maximum(volatile global float *best) {
    float own = get_global_id(0), old = *best;
    while (old < own) {
        float seen = as_float(atomic_cmpxchg((volatile global int *)best, as_int(old), as_int(own)));
        if (seen == old)
            break;
        old = seen;
    }
}

// launch double_add global 32 local 8
//   total: double[1] = 0
//   expect total = 32
kernel void double_add(global double *total) {
    union { double value; ulong bits; } old, sum;
    do {
        old.value = *total;
        sum.value = old.value + 1;
    } while (atom_cmpxchg((volatile global ulong *)total, old.bits, sum.bits) != old.bits);
}

// launch complex_add global 32 local 8
//   total: float[2] = 0
//   expect total = 32, 64
kernel void complex_add(global float2 *total) {
    union { float2 value; ulong bits; } old, sum;
    do {
        old.value = *total;
        sum.value = old.value + (float2)(1, 2);
    } while (atom_cmpxchg((volatile global ulong *)total, old.bits, sum.bits) != old.bits);
}

// launch byte_added_through_its_word global 32 local 8
//   bytes: uchar[4] = 0
//   expect bytes = 8
kernel void byte_added_through_its_word(global uint *bytes) {
    atomic_add(bytes, 1u << 8 * (get_global_id(0) % 4));
}

// launch pointers_in_a_struct global 16 local 8
//   a: int[16] = i
//   b: int[16] = 0
typedef struct { global int *from, *to; } Pair;
kernel void pointers_in_a_struct(global int *a, global int *b) {
    Pair pairs[2] = {{a, b}, {b, b}};
    int g = get_global_id(0);
    Pair *p = &pairs[g == 9];
    p->to[g] = p->from[15 - g] + 1; // want "data-race: 'b'"
}

// launch result_through_a_pointer global 8 local 8
//   whole: float[1]
//   out: float[8]
kernel void result_through_a_pointer(global float *whole, global float *out) {
    out[get_global_id(0)] = fract(1.5f * get_global_id(0), whole); // want "data-race: data race on __global argument 'whole'"
}

// Accesses outside an array take no part in races.
// launch meeting_outside global 16 local 8
//   out: int[8]
kernel void meeting_outside(global int *out) {
    int g = get_global_id(0);
    out[min(g, 8)] = g; // want "out-of-bounds: 8 times"
}

// launch row_overruns_into_the_next global 4,4 local 4,4
//   out: int[16]
kernel void row_overruns_into_the_next(global int *out) {
    local int tile[5][4];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = x;
    if (x == 3)
        tile[y][x + 1] = 9; // want "out-of-bounds: a row of .*'tile'"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * y + x] = tile[y][x];
}

// launch broadcast_without_a_barrier global 16 local 16
//   out: int[16]
kernel void broadcast_without_a_barrier(global int *out) {
    local int base;
    if (get_local_id(0) == 0)
        base = 3;                // want "data-race: 'base'.*put barrier"
    out[get_local_id(0)] = base; // rival
}
