// Bugs that only a late group or a later launch has. What held for the first groups proves nothing about them.

// launch last_group_is_short global 1024 local 16
//   out: int[1024]
kernel void last_group_is_short(global int *out) {
    local int tile[16];
    int l = get_local_id(0), g = get_global_id(0);
    if (g < 1020)
        tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = tile[15 - l]; // want "uninitialized: 'tile'.*; 4 times"
}

// launch input_ends_early global 1024 local 16
//   in: int[1024] = i
//   out: int[1024]
// launch input_ends_early global 1024 local 16
//   in: int[1024] written[0:1020] = i
//   out: int[1024]
kernel void input_ends_early(global const int *in, global int *out) {
    local int tile[16];
    int l = get_local_id(0), own[2];
    own[l & 1] = in[get_global_id(0)];
    tile[l] = own[l & 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[15 - l] + 1; // want "uninitialized: 'in'.*; 4 times"
}

// launch variable_unset_late global 1024 local 16
//   out: int[1024]
kernel void variable_unset_late(global int *out) {
    local int tile[16];
    int l = get_local_id(0), value;
    if (get_global_id(0) != 1000)
        value = 1;
    tile[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[15 - l]; // want "uninitialized: 'value'.*; 1 times"
}

// launch loop_left_early global 1024 local 16
//   lengths: int[1024] = 4 - (i == 1000)
//   out: int[1024]
kernel void loop_left_early(global const int *lengths, global int *out) {
    int g = get_global_id(0), own[4];
    for (int i = 0; i < 4; i++) {
        if (i == lengths[g])
            break;
        own[i] = i;
    }
    out[g] = own[3 - get_local_id(0) % 4]; // want "uninitialized: 'own'.*; 1 times"
}

void fill(int *own, int skipped) {
    for (int i = 0; i < 4; i++) {
        if (i == skipped)
            return;
        own[i] = i;
    }
}

// launch helper_returns_early global 1024 local 16
//   out: int[1024]
kernel void helper_returns_early(global int *out) {
    int g = get_global_id(0), own[4];
    for (int round = 0; round < 2; round++)
        fill(own, g > 1003 ? 3 : 4);
    out[g] = own[3 - get_local_id(0) % 4]; // want "uninitialized: 'own'.*; 5 times"
}

// launch handed_on global 1024 local 16
//   out: int[1024]
kernel void handed_on(global int *out) {
    int g = get_global_id(0), l = get_local_id(0), a[2], b[2], c[2];
    a[(l & 1) ^ (g == 1000)] = 1;
    b[l & 1] = a[l & 1];
    c[l & 1] = b[l & 1];
    out[g] = c[l & 1]; // want "uninitialized: 'a'.*; 1 times"
}

// launch added_atomically_late global 1024 local 16
//   out: int[64]
kernel void added_atomically_late(global int *out) {
    local int total;
    int own;
    if (get_global_id(0) != 1000)
        own = 1;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = total; // want "uninitialized: 'own'.*; 1 times"
}

// launch scope_entered_again global 1024 local 16
//   out: int[1024]
kernel void scope_entered_again(global int *out) {
    int g = get_global_id(0), l = get_local_id(0);
    for (int round = 0; round <= (g == 1000); round++) {
        int own[2];
        if (round == 0)
            own[l & 1] = 1;
        out[g] = own[l & 1]; // want "uninitialized: 'own'.*; 1 times"
    }
}
