// launch reduce global 512 local 256
//   in: int[512] = i
//   out: int[2]
//   sums: int[256]
//   expect out = 256 * 256 * i + 255 * 128
// launch reduce global 6 local 2
//   in: int[6] = i
//   out: int[3]
//   sums: int[2]
//   expect out = 4 * i + 1
// launch reduce global 3 local 1
//   in: int[3] = i
//   out: int[3]
//   sums: int[1]
//   expect out = i
kernel void reduce(global const int *in, global int *out, local int *sums) {
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            sums[l] += sums[l + stride];
    }
    if (l == 0)
        out[get_group_id(0)] = sums[0];
}

int scan(local int *sums, int value) {
    int l = get_local_id(0);
    sums[l] = value;
    for (int distance = 1; distance < get_local_size(0); distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = l >= distance ? sums[l - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += before;
    }
    return sums[l];
}

// launch scan_twice global 74 local 37
//   out: int[74]
//   expect out = (i%37 + 1) * (i%37 + 2) / 2
kernel void scan_twice(global int *out) {
    local int sums[37];
    out[get_global_id(0)] = scan(sums, scan(sums, 1));
}

// launch transpose global 12,8 local 4,4
//   in: float[96] = i
//   out: float[96]
//   expect out = i % 8 * 12 + i / 8
kernel void transpose(global const float *in, global float *out) {
    local float tile[4][5];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 12 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 4 + y) * 8 + get_group_id(1) * 4 + x] = tile[x][y];
}

// launch tiled_product global 16,16 local 8,8
//   a: float[256] = i / 16 + i % 16
//   b: float[256] = i % 16
//   c: float[256]
//   expect c = (16 * (i / 16) + 120) * (i % 16)
kernel void tiled_product(global const float *a, global const float *b, global float *c) {
    local float left[8][8], right[8][8];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < 16; start += 8) {
        left[y][x] = a[row * 16 + start + x];
        right[y][x] = b[(start + y) * 16 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * 16 + column] = sum;
}

// launch bitonic_sort global 128 local 64
//   keys: int[128] = i * 37 % 64
//   expect keys = i % 64
kernel void bitonic_sort(global int *keys) {
    int l = get_local_id(0);
    keys += get_group_id(0) * 64;
    for (int size = 2; size <= 64; size *= 2)
        for (int stride = size / 2; stride; stride /= 2) {
            int other = l ^ stride;
            if (other > l && (keys[l] > keys[other]) == !(l & size)) {
                int key = keys[l];
                keys[l] = keys[other];
                keys[other] = key;
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
}

// launch branch_by_group global 60 local 20
//   out: int[60]
//   expect out = (i < 20) * (19 - i) + (i / 20 == 1) * ((i + 1) % 20) - (i >= 40)
kernel void branch_by_group(global int *out) {
    local int shared[20];
    int l = get_local_id(0), result = -1;
    shared[l] = l;
    if (get_group_id(0) == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        result = shared[19 - l];
    } else if (get_group_id(0) == 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        result = shared[(l + 1) % 20];
    }
    out[get_global_id(0)] = result;
}

// All work-items agree on when to leave the loop, but only memory shows it.
// launch until_nothing_changes global 50 local 50
//   out: int[50]
//   expect out = 49 * 100 + 50
kernel void until_nothing_changes(global int *out) {
    local int labels[50], changed;
    int l = get_local_id(0), rounds = 0;
    labels[l] = l;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 0)
            changed = 0;
        int next = labels[min(l + 1, 49)];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (next > labels[l]) {
            labels[l] = next;
            atomic_or(&changed, 1);
        }
        rounds++;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (changed);
    out[l] = labels[l] * 100 + rounds;
}

// The condition looks divergent, and is not.
// launch same_way_by_value global 80 local 40
//   out: int[80] = -1
//   n: int = 40
//   expect out = (i < 40) * (40 - i) - 1
kernel void same_way_by_value(global int *out, int n) {
    local int shared[40];
    int l = get_local_id(0);
    if (get_global_id(0) >= n)
        return;
    shared[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[39 - l];
}

// launch private_state_survives global 70 local 35
//   out: long[70]
//   expect out = (i % 5) * 1000 + 3 * i + (i % 2) * 7 + i + i % 4
kernel void private_state_survives(global long *out) {
    int i = get_global_id(0), steps = 0, own[4];
    global long *result = out + i;
    bool odd = i & 1;
    double3 v = (double3)(i, 2 * i, 0.5);
    for (int k = 0; k < 4; k++) {
        own[k] = i + k;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    while (steps < i % 5)
        steps++;
    barrier(CLK_LOCAL_MEM_FENCE);
    *result = steps * 1000 + (long)(v.x + v.y) + (odd ? 7 : 0) + own[i % 4];
}

// launch break_and_continue global 9 local 9
//   out: int[9]
//   limit: int = 7
//   expect out = (i + 4) % 9
kernel void break_and_continue(global int *out, int limit) {
    local int ring[9];
    int l = get_local_id(0), x = l;
    for (int k = 0;; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (k == limit)
            break;
        if (k % 2)
            continue;
        ring[l] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = ring[(l + 1) % 9];
    }
    out[l] = x;
}
