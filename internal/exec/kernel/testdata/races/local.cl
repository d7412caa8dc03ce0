// Races in local memory: barriers that are missing, misplaced, or fence the wrong space.

// launch reverse global 32 local 16
//   out: int[32]
kernel void reverse(global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l + 1;                      // want `data-race: __local array 'tile': this write and another work-item's read.*put barrier\(CLK_LOCAL_MEM_FENCE\) between`
    out[get_global_id(0)] = tile[15 - l]; // rival
}

// launch broadcast global 128 local 128
//   in: int[1] = 5
//   out: int[128]
kernel void broadcast(global const int *in, global int *out) {
    local int scale;
    if (get_local_id(0) == 127)
        scale = in[0];                    // want "data-race: __local variable 'scale'"
    out[get_global_id(0)] = 1000 / scale; // rival
}

// launch tile_reloaded_too_soon global 8,8 local 4,4
//   a: float[64] = i
//   c: float[64]
kernel void tile_reloaded_too_soon(global const float *a, global float *c) {
    local float tile[4][4];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int t = 0; t < 8; t += 4) {
        tile[y][x] = a[get_global_id(1) * 8 + t + x]; // want `data-race: 'tile'.*put barrier\(CLK_LOCAL_MEM_FENCE\) between`
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 4; k++)
            sum += tile[y][k]; // rival
    }
    c[get_global_id(1) * 8 + get_global_id(0)] = sum;
}

// launch scan_in_place global 64 local 64
//   data: int[64] = i + 1
//   sums: int[64]
kernel void scan_in_place(global int *data, local int *sums) {
    int l = get_local_id(0);
    sums[l] = data[l];
    for (int step = 1; step < 64; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l >= step)
            sums[l] += sums[l - step]; // want "data-race: __local argument 'sums'.*read into a variable"
    }
    data[l] = sums[l];
}

// launch global_fence_only global 16 local 16
//   out: int[16]
kernel void global_fence_only(global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: wrong address space; add CLK_LOCAL_MEM_FENCE"
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[l] = tile[l ^ 1]; // rival
}

// launch no_flags global 16 local 16
//   out: int[16]
kernel void no_flags(global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: add CLK_LOCAL_MEM_FENCE"
    barrier(0);
    out[l] = tile[l ^ 1]; // rival
}

// launch fence_for_barrier global 16 local 16
//   out: int[16]
kernel void fence_for_barrier(global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: 'tile'"
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[l ^ 1]; // rival
}

// launch unrolled_warp global 64 local 64
//   out: int[1]
kernel void unrolled_warp(global int *out) {
    local int part[64];
    volatile local int *v = part;
    int l = get_local_id(0);
    part[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32) {
        v[l] += v[l + 32]; // want "data-race: lockstep"
        v[l] += v[l + 16]; // want "data-race: lockstep"
    }
    if (l == 0)
        *out = part[0];
}

// launch result_read_by_all global 16 local 16
//   out: int[16]
kernel void result_read_by_all(global int *out) {
    local int part[16];
    int l = get_local_id(0);
    part[l] = l;
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            part[l] += part[l + step]; // want "data-race: element 0"
    }
    out[l] = part[0]; // rival
}

int group_sum(int value, local int *part) {
    int l = get_local_id(0);
    part[l] = value; // want "data-race: element 0.*in group_sum:\\d+ < scratch_reused"
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (l < step)
            part[l] += part[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return part[0]; // rival
}

// launch scratch_reused global 16 local 16
//   out: int[16]
kernel void scratch_reused(global int *out) {
    local int part[16];
    int l = get_local_id(0), sum = group_sum(l, part);
    out[l] = sum + group_sum(l * l, part);
}

// launch indexed_by_column_only global 4,4 local 4,4
//   out: int[16]
kernel void indexed_by_column_only(global int *out) {
    local int row[4];
    int x = get_local_id(0), y = get_local_id(1);
    row[x] = 4 * y + x; // want "data-race: this write and another work-item's write"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * y + x] = row[x];
}

// launch halo_overlaps global 16 local 16
//   in: int[18] = i
//   out: int[16]
kernel void halo_overlaps(global const int *in, global int *out) {
    local int tile[18];
    int l = get_local_id(0);
    tile[l + 1] = in[l + 1]; // want "data-race: element 16"
    if (l == 0) {
        tile[0] = in[0];
        tile[16] = in[17]; // rival
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[l] + tile[l + 1];
}

// launch running_maximum global 32 local 32
//   in: int[32] = i + 1
//   out: int[1]
kernel void running_maximum(global const int *in, global int *out) {
    local int best;
    int l = get_local_id(0);
    if (l == 0)
        best = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[l] > best) // rival
        best = in[l]; // want "data-race: 'best'"
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0)
        *out = best;
}

// launch stale_index global 16 local 16
//   table: int[16] = i
//   out: int[16]
kernel void stale_index(global const int *table, global int *out) {
    local int slot[16];
    int l = get_local_id(0);
    slot[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = slot[(l + 1) % 16]; // rival
    slot[l] = l + 1;               // want "data-race: 'slot'"
    out[l] = table[next % 16];
}

// The zero that the race lets through is no second bug.
// launch stale_divisor global 128 local 128
//   out: int[128]
kernel void stale_divisor(global int *out) {
    local int total;
    int l = get_local_id(0);
    if (l == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 127)
        total = 4;      // want "data-race: 'total'"
    out[l] = l / total; // rival
}

// Only neighbours race here, but lockstep would not help: the barrier at the end of the loop is missing.
// launch rows_without_last_barrier global 64 local 64
//   out: int[2]
kernel void rows_without_last_barrier(global int *out) {
    local int part[64];
    int id = get_local_id(0);
    for (int row = 0; row < 2; row++) {
        part[id] = row + id; // want "data-race: 'part'.*; put barrier"
        for (int step = 32; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < step)
                part[id] += part[id + step]; // rival
        }
        if (id == 0)
            out[row] = part[0];
    }
}

// The first groups read a shared element and never write it, so they prove nothing about the last.
// launch swap_only_in_the_last_group global 512 local 64
//   in: int[512] = i == 500
kernel void swap_only_in_the_last_group(global const int *in) {
    local int keys[65];
    int id = get_local_id(0);
    keys[id + 1] = in[get_global_id(0)];
    if (id == 0)
        keys[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int left = keys[id], right = keys[id + 1]; // rival
    if (left > right)
        keys[id] = right; // want "data-race: 'keys'"
}
