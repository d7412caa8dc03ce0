// Work-items that go different ways.

// launch collatz global 27 local 27
//   out: int[27]
//   expect out = 0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9, 9, 17, 17, 4, 12, 20, 20, 7, 7, 15, 15, 10, 23, 10, 111
kernel void collatz(global int *out) {
    int steps = 0;
    for (uint x = get_global_id(0) + 1; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x / 2;
    out[get_global_id(0)] = steps;
}

// launch break_continue_return global 22 local 11
//   out: int[22] = -1
//   expect out = 0, 1, 3, 3, 15, 16, -1, 56, -1, 60, 94, -1, 92, 105, -1, -1, 105, 102, -1, 105, 102, 105
kernel void break_continue_return(global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int a = 0; a < i; a++) {
        if ((a + i) % 3 == 0)
            continue;
        for (int b = a; b < 9; b++) {
            if (a * b == i + 10)
                return;
            if (b > i - a)
                break;
            sum += a ^ b;
        }
        if (sum > 90)
            break;
    }
    out[i] = sum;
}

// The counter is the same in all work-items that are still in the loop, and not after it.
// launch counter_after_the_loop global 40 local 20
//   haystack: int[32] = i * 7 % 32
//   out: int[40]
//   expect out = (i < 32) * (i * 23 % 32) + (i >= 32) * 32
kernel void counter_after_the_loop(global const int *haystack, global int *out) {
    int k;
    for (k = 0; k < 32; k++)
        if (haystack[k] == get_global_id(0))
            break;
    out[get_global_id(0)] = k;
}

int search(global const int *sorted, int n, int key) {
    for (int low = 0, high = n - 1; low <= high;) {
        int middle = (low + high) / 2;
        if (sorted[middle] == key)
            return middle;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

// launch binary_search global 99 local 33
//   sorted: int[30] = 3 * i
//   out: int[99]
//   expect out = (i % 3 == 0) * (i < 90) * (i / 3 + 1) - 1
kernel void binary_search(global const int *sorted, global int *out) {
    out[get_global_id(0)] = search(sorted, 30, get_global_id(0));
}

// launch switch_falls_through global 16 local 16
//   out: int[16]
//   expect out = 6688, 4100, 15400, 6600, 6600, 10240, 15400, 6600, 6600, 6680, 15400, 15400, 6600, 15400, 15400, 15400
kernel void switch_falls_through(global int *out) {
    int i = get_global_id(0), x = 0;
    for (int k = 0; k < 3; k++) {
        switch (i + 4 * k) {
        case 0:
            x += 1;
        case 1:
        case 9:
            x += 10;
            break;
        default:
            x += 100;
        case 5:
            x += 1000;
            break;
        case 7:
        case 12:
            continue;
        case 1000000:
            return;
        }
        x *= 2;
    }
    out[i] = x;
}

// launch goto_out_of_loops global 18 local 9
//   out: int[18]
//   expect out = 0, 0, 0, 0, 22, 0, 23, 0, 24, 33, 25, 0, 34, 0, 0, 35, 44, 0
kernel void goto_out_of_loops(global int *out) {
    int i = get_global_id(0), a, b;
    for (a = 2; a < 6; a++)
        for (b = a; b < 6; b++)
            if (a * b == i)
                goto found;
    a = b = 0;
found:
    out[i] = 10 * a + b;
}

// launch loop_with_two_entries global 20 local 10
//   out: int[20]
//   expect out = 189, 109, 125, 189, 157, 173, 141, 101, 109, 189, 125, 133, 117, 149, 157, 141, 173, 181, 165, 197
kernel void loop_with_two_entries(global int *out) {
    int x = get_global_id(0);
    if (x % 3)
        goto add;
twice:
    x *= 2;
add:
    x += 3;
    if (x < 100)
        goto twice;
    out[get_global_id(0)] = x;
}

// launch duffs_device global 13 local 13
//   out: int[13]
//   expect out = (i + 1) * (i + 2) / 2
kernel void duffs_device(global int *out) {
    int count = get_global_id(0) + 1, rounds = (count + 3) / 4, k = 0, sum = 0;
    switch (count % 4) {
    case 0:
        do {
            sum += ++k;
        case 3:
            sum += ++k;
        case 2:
            sum += ++k;
        case 1:
            sum += ++k;
        } while (--rounds > 0);
    }
    out[get_global_id(0)] = sum;
}

// launch two_entries_with_barrier global 24 local 12
//   out: int[24]
//   expect out = (i % 12 + 3 - i / 12) % 12
kernel void two_entries_with_barrier(global int *out) {
    local int ring[12];
    int l = get_local_id(0), x = l, rounds = 0;
    if (get_group_id(0) == 1)
        goto count;
pass:
    ring[l] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = ring[(l + 1) % 12];
count:
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++rounds < 3)
        goto pass;
    out[get_global_id(0)] = x;
}

// launch side_effects_in_conditions global 8 local 8
//   out: int[8]
//   expect out = 101, 111, 101, -11, -101, -111, -101, -11
kernel void side_effects_in_conditions(global int *out) {
    int i = get_global_id(0), calls = 0;
    if ((calls += 1, i & 1) && (calls += 10, i & 2) || (calls += 100, i & 4))
        calls = -calls;
    out[i] = calls;
}

// Work-items that do not take a branch must not suffer from what it does.
// launch guarded_division global 9 local 9
//   out: int[9]
//   expect out = -25, -33, -50, -100, 7, 100, 50, 33, 25
kernel void guarded_division(global int *out) {
    int divisor = (int)get_global_id(0) - 4;
    out[get_global_id(0)] = divisor ? 100 / divisor : 7;
}

// launch one_writer global 192 local 64
//   out: int[4] = -1
//   expect out = 37, 101, 165, -1
kernel void one_writer(global int *out) {
    if (get_local_id(0) == 37)
        out[get_group_id(0)] = get_global_id(0);
    if (get_local_id(0) == 64)
        out[3] = 0;
}

// launch insertion_sort global 10 local 5
//   out: int[70]
//   expect out = i % 7
kernel void insertion_sort(global int *out) {
    int i = get_global_id(0), keys[7];
    for (int n = 0; n < 7; n++) {
        int key = (n * (i % 6 + 1) + i) % 7, k = n;
        for (; k > 0 && keys[k - 1] > key; k--)
            keys[k] = keys[k - 1];
        keys[k] = key;
    }
    for (int k = 0; k < 7; k++)
        out[7 * i + k] = keys[k];
}
