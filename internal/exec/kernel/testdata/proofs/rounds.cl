// The prover knows that work-items which meet between two barriers of a loop are in the same round, as in a tree
// reduction. Each kernel has a race, as it differs from such a loop in one respect.

// Nothing separates the rounds.
// launch no_barrier global 8 local 8
kernel void no_barrier(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
    }
}

// The barrier does not order local memory.
// launch wrong_fence global 8 local 8
kernel void wrong_fence(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// The barrier is in a branch.
// launch barrier_passed_by global 8 local 8
//   in: int[1] = 0
kernel void barrier_passed_by(global const int *in) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        if (in[0])
            barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The id may equal the stride.
// launch stride_reached global 8 local 8
kernel void stride_reached(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l <= s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The id is above the stride.
// launch stride_exceeded global 8 local 8
kernel void stride_exceeded(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l > s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The id is tested against another number than the stride.
// launch other_stride global 8 local 8
kernel void other_stride(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s + 1)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The access is not behind the test.
// launch stride_tested_elsewhere global 8 local 8
//   out: int[64] = 0
kernel void stride_tested_elsewhere(global int *out) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s)
            out[l] = s;
        tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The id is scaled, and the stride is not.
// launch scaled_id global 8 local 8
kernel void scaled_id(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if (l < s)
            tile[2 * l] = tile[2 * l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// As before, with a stride that is known to be even, so that both count in twos.
// launch even_stride global 8 local 8
kernel void even_stride(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s = s >> 1 & 6) {
        if (l < s)
            tile[2 * l] = tile[2 * l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A negative stride is vast in an unsigned test.
// launch negative_stride global 8 local 8
kernel void negative_stride(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = -1; s < 1; s = -s) {
        if ((uint)l < (uint)s)
            tile[l + 1] = tile[l + 1 + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Each work-item has a stride of its own.
// launch stride_from_the_local_id global 8 local 8
kernel void stride_from_the_local_id(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 1 + l, round = 0; round < 2 && s < 12; round++, s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// As before, by the global id.
// launch stride_from_the_global_id global 8 local 8
kernel void stride_from_the_global_id(void) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 1 + g, round = 0; round < 2 && s < 12; round++, s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Each work-item draws a stride of its own.
// launch stride_from_memory global 8 local 8
//   out: int[64] = 0
kernel void stride_from_memory(global int *out) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = (atomic_inc(out) & 7) + 1, round = 0; round < 2; round++, s >>= 1) {
        if (l < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The two accesses add different multiples of the stride.
// launch stride_twice global 8 local 8
kernel void stride_twice(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        tile[l + s] = tile[l + 3 * s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The two accesses add different counters.
// launch two_strides global 8 local 8
kernel void two_strides(void) {
    local int tile[32];
    int l = get_local_id(0);
    tile[l] = tile[l + 8] = tile[l + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4, t = 6; s > 0; s >>= 1, t >>= 1) {
        tile[2 * l + s] = tile[2 * l + t] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The read of one round meets the write of the next.
// launch barrier_between global 8 local 8
kernel void barrier_between(void) {
    local int tile[32];
    int l = get_local_id(0);
    for (int s = 4; s > 0; s >>= 1) {
        tile[l + s] = l; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
        int seen = tile[l + s]; // rival
    }
}

// As before, with the read in a branch.
// launch barrier_between_blocks global 8 local 8
//   out: int[64] = 0
//   in: int[1] = 1
kernel void barrier_between_blocks(global int *out, global const int *in) {
    local int tile[32];
    int l = get_local_id(0);
    for (int s = 4; s > 0; s >>= 1) {
        tile[l + s] = l; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
        if (in[0])
            out[l] = tile[l + s]; // rival
    }
}

// Two groups need not be in the same round.
// launch rounds_of_two_groups global 2 local 1
//   out: int[64] = 0
kernel void rounds_of_two_groups(global int *out) {
    int g = get_global_id(0);
    for (int s = 4; s > 0; s >>= 1) {
        out[g + s] = g; // want "data-race: 'out'"
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

// No barrier separates the last round from the first of the next pass.
// launch started_again global 8 local 8
kernel void started_again(void) {
    local int tile[32];
    int l = get_local_id(0);
    for (int pass = 0; pass < 2; pass++)
        for (int s = 2;; s >>= 1) {
            tile[l + s] = l; // want "data-race: 'tile'"
            if (s <= 1)
                break;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
}

// The low byte of a large id is negative, and so below the stride.
// launch narrow_id_below_the_stride global 136 local 136
kernel void narrow_id_below_the_stride(void) {
    int l = get_local_id(0);
    local int tile[160];
    tile[l] = tile[l + 8 * (l > 127)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 4; s > 0; s >>= 1) {
        if ((char)get_local_id(0) < s)
            tile[l] = tile[l + s] + 1; // want "data-race: 'tile'"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The loop has a second edge back to its start, which passes no barrier.
// launch round_cut_short global 8 local 8
//   in: int[1] = 1
kernel void round_cut_short(global const int *in) {
    local int tile[32];
    int l = get_local_id(0);
    int s = 8;
    while ((s >>= 1) > 0) {
        tile[l + s] = l; // want "data-race: 'tile'"
        if (in[0])
            continue;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
