// More ways in which what decides the indices can change after a launch without a race.

// build -cl-std=CL3.0
global int shift;
// launch by_a_variable global 64 local 16
//   out: int[64] = 0
// then by_a_variable global 64 local 16
// launch set_shift global 1 local 1
// launch by_a_variable global 64 local 16
//   out: int[64] = 0
kernel void set_shift() { shift = 1; }
kernel void by_a_variable(global int *out) {
    out[get_global_id(0) >> shift] = get_global_id(0); // want "data-race: 'out'"
}

// launch by_local global 64 local 16
//   out: int[64] = 0
//   to: int[64] = i
// then by_local global 64 local 16
// launch by_local global 64 local 16
//   out: int[64] = 0
//   to: int[64] = i - (i == 9)
kernel void by_local(global int *out, global const int *to) {
    local int staged[16];
    event_t e = async_work_group_copy(staged, to + 16 * get_group_id(0), 16, 0);
    wait_group_events(1, &e);
    out[staged[get_local_id(0)]] = get_global_id(0); // want "data-race: 'out'"
}

// launch by_scan global 16 local 16
//   out: int[64] = 0
//   n: int[16] = 1
// then by_scan global 16 local 16
// launch by_scan global 16 local 16
//   out: int[64] = 0
//   n: int[16] = i != 4
kernel void by_scan(global int *out, global const int *n) {
    out[work_group_scan_exclusive_add(n[get_global_id(0)])] = get_global_id(0); // want "data-race: 'out'"
}

// launch by_image global 16 local 16
//   out: int[64] = 0
//   to: int[16] image=16,1,1 = i
// then by_image global 16 local 16
// launch by_image global 16 local 16
//   out: int[64] = 0
//   to: int[16] image=16,1,1 = i - (i == 9)
kernel void by_image(global int *out, read_only image2d_t to) {
    out[read_imagei(to, (int2)(get_global_id(0), 0)).x] = get_global_id(0); // want "data-race: 'out'"
}

// launch by_return global 16 local 16
//   out: int[64] = 0
//   stop: int[16] = i > 7
// then by_return global 16 local 16
// launch by_return global 16 local 16
//   out: int[64] = 0
//   stop: int[16] = i > 8
kernel void by_return(global int *out, global const int *stop) {
    int g = get_global_id(0);
    for (int i = 0; i < 2; i++)
        if (stop[g] > i)
            return;
    out[g * 3 % 8] = g; // want "data-race: 'out'"
}

// launch by_choice global 16 local 16
//   a: int[16] = 0
//   b: int[16] = 0
//   pick: int[16] = i < 8
// then by_choice global 16 local 16
// launch by_choice global 16 local 16
//   a: int[16] = 0
//   b: int[16] = 0
//   pick: int[16] = i < 9
kernel void by_choice(global int *a, global int *b, global const int *pick) {
    int g = get_global_id(0);
    global int *p[2] = {b, a};
    if (g == 15)
        a[8] = -1; // want "data-race: 'a'"
    p[pick[g]][g] = g; // rival
}

// launch by_address global 16 local 16
//   out: int[16] = 0
//   to: int[16] = i
//   at: ulong[1] = to
// then by_address global 16 local 16
// launch by_address global 16 local 16
//   out: int[16] = 0
//   to: int[16] = i - (i == 3)
//   at: ulong[1] = to
kernel void by_address(global int *out, global const ulong *at) {
    out[((global int *)at[0])[get_global_id(0)]] = get_global_id(0); // want "data-race: 'out'"
}
