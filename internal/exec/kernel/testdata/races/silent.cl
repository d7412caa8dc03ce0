// Correct ways to share memory.

// launch grid_stride global 32 local 8
//   x: int[100] = i
//   expect x = 2 * i
kernel void grid_stride(global int *x) {
    for (int i = get_global_id(0); i < 100; i += get_global_size(0))
        x[i] *= 2;
}

// launch groups_of_one global 16 local 1
//   out: int[16]
//   expect out = i
kernel void groups_of_one(global int *out) {
    local int slot;
    slot = get_global_id(0);
    out[get_global_id(0)] = slot;
}

// launch reverse_by_pairs global 16 local 4
//   x: int[32] = i
//   expect x = 31 - i
kernel void reverse_by_pairs(global int *x) {
    int g = get_global_id(0), moved = x[g];
    x[g] = x[31 - g];
    x[31 - g] = moved;
}

// launch red_cells global 4,6 local 2,3
//   u: int[80] = 1
//   expect u[11:13] = 4, 1
kernel void red_cells(global int *u) {
    int y = get_global_id(1) + 1, x = 2 * get_global_id(0) + 2 - y % 2, at = 10 * y + x;
    u[at] = u[at - 1] + u[at + 1] + u[at - 10] + u[at + 10];
}

// launch bitonic global 32 local 32
//   data: int[32] = i * 13 % 32
//   expect data = i
kernel void bitonic(global int *data) {
    local int keys[32];
    int l = get_local_id(0);
    keys[l] = data[l];
    for (int size = 2; size <= 32; size *= 2)
        for (int gap = size / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int partner = l ^ gap;
            if (partner > l && (keys[l] > keys[partner]) == !(l & size)) {
                int moved = keys[l];
                keys[l] = keys[partner];
                keys[partner] = moved;
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = keys[l];
}

// launch swapped_buffers global 32 local 16
//   out: int[32]
//   expect out = i % 16 + 1
kernel void swapped_buffers(global int *out) {
    local int a[16], b[16];
    local int *from = a, *to = b;
    int l = get_local_id(0);
    from[l] = 1;
    for (int step = 1; step < 16; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[l] = from[l] + (l >= step ? from[l - step] : 0);
        local int *old = from;
        from = to;
        to = old;
    }
    out[get_global_id(0)] = from[l];
}

// launch flags_from_the_host global 16 local 8
//   x: int[16]
//   out: int[16]
//   flags: uint = 2
//   expect out = i ^ 1
kernel void flags_from_the_host(global int *x, global int *out, uint flags) {
    int g = get_global_id(0);
    x[g] = g;
    barrier(flags);
    out[g] = x[g ^ 1];
}

// launch earlier_fence_suffices global 16 local 8
//   x: int[16]
//   out: int[16]
//   expect out = i ^ 1
kernel void earlier_fence_suffices(global int *x, global int *out) {
    int g = get_global_id(0);
    x[g] = g;
    barrier(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = x[g ^ 1];
}

// launch many_rounds global 4 local 4
//   x: int[4] = i
//   expect x = (i + 70001) % 4
kernel void many_rounds(global int *x) {
    int l = get_local_id(0);
    for (int round = 0; round < 70001; round++) {
        int next = x[(l + 1) % 4];
        barrier(CLK_GLOBAL_MEM_FENCE);
        x[l] = next;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// launch rotate_into global 32 local 8
//   a: int[32] = i
//   b: int[32]
// then rotate_back global 32 local 4
//   expect a = (i + 18) % 32
kernel void rotate_into(global const int *a, global int *b) { b[get_global_id(0)] = a[(get_global_id(0) + 9) % 32]; }
kernel void rotate_back(global int *a, global const int *b) { a[get_global_id(0)] = b[(get_global_id(0) + 9) % 32]; }

// launch pivot_row global 8,7 local 4,1 offset 0,1
//   m: int[64] = i
//   expect m[8:64] = i / 8 * 8
kernel void pivot_row(global int *m) {
    m[8 * get_global_id(1) + get_global_id(0)] -= m[get_global_id(0)];
}

// launch permutation global 64 local 16
//   at: int[64] = i * 5 % 64
//   out: int[64] = 0
//   expect out = 1
kernel void permutation(global const int *at, global int *out) {
    out[at[get_global_id(0)]]++;
}

// launch carved_scratch global 16 local 16
//   scratch: int[20]
//   out: int[16]
//   expect out = 2 * (15 - i)
kernel void carved_scratch(local int *scratch, global int *out) {
    local uchar *marks = (local uchar *)(scratch + 16);
    int l = get_local_id(0);
    scratch[l] = marks[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = scratch[15 - l] + marks[15 - l];
}
