// Asynchronous copies.

// launch double_buffered global 16 local 8
//   in: int[64] = i
//   out: int[16]
//   expect out = 4 * (i / 8 * 32 + 7 - i % 8) + 48
kernel void double_buffered(global const int *in, global int *out) {
    local int tiles[2][8];
    in += 32 * get_group_id(0);
    int sum = 0;
    event_t next = async_work_group_copy(tiles[0], in, 8, 0);
    for (int t = 0; t < 4; t++) {
        wait_group_events(1, &next);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < 3)
            next = async_work_group_copy(tiles[~t & 1], in + 8 * t + 8, 8, 0);
        sum += tiles[t & 1][7 - get_local_id(0)];
    }
    out[get_global_id(0)] = sum;
}

// launch array_of_events global 4,2 local 4,2
//   in: float[60] = i
//   out: float[8]
//   expect out = 3 * i + 60
kernel void array_of_events(global const float *in, global float *out) {
    local float rows[3][20];
    event_t events[3];
    for (int r = 0; r < 3; r++)
        events[r] = async_work_group_copy(rows[r], in + 20 * r, 20, 0);
    wait_group_events(3, events);
    int l = 4 * get_local_id(1) + get_local_id(0);
    out[l] = rows[0][l] + rows[1][l] + rows[2][l];
}

// launch rows_on_one_event global 8 local 8
//   in: int[32] = i
//   out: int[32]
//   expect out = i % 4 * 8 + i / 4
kernel void rows_on_one_event(global const int *in, global int *out) {
    local int tile[32];
    event_t e = 0;
    for (int r = 0; r < 4; r++)
        e = async_work_group_copy(tile + 8 * r, in + 8 * r, 8, e);
    wait_group_events(1, &e);
    event_t back = async_work_group_strided_copy(out, tile, 8, 4, 0);
    for (int r = 1; r < 4; r++)
        async_work_group_strided_copy(out + r, tile + 8 * r, 8, 4, back);
    wait_group_events(1, &back);
}

// launch in_place global 16 local 8
//   x: int[16] = i
//   expect x = 2 * i
kernel void in_place(global int *x) {
    local int tile[8];
    x += 8 * get_group_id(0);
    prefetch(x + get_local_id(0), 100);
    event_t e = async_work_group_copy(tile, x, 8, 0);
    wait_group_events(1, &e);
    tile[7 - get_local_id(0)] *= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(x, tile, 8, 0);
    wait_group_events(1, &e);
    x[7 - get_local_id(0)] += 0;
}

// launch short_last_tile global 24 local 8
//   in: int[13] = i
//   out: int[13]
//   expect out = i
kernel void short_last_tile(global const int *in, global int *out) {
    local int tile[8];
    int first = 8 * get_group_id(0), count = clamp(13 - first, 0, 8);
    event_t e = async_work_group_copy(tile, in + first, count, 0);
    wait_group_events(1, &e);
    if (get_local_id(0) < count)
        out[get_global_id(0)] = tile[get_local_id(0)];
}

event_t fetch(local int *to, global const int *from) {
    return async_work_group_copy(to, from, 8, 0); // want "async-copy: without waiting.*< second_event_forgotten"
}

// launch second_event_forgotten global 8 local 8
//   in: int[16] = i
kernel void second_event_forgotten(global const int *in) {
    local int a[8], b[8];
    event_t first = fetch(a, in), second = fetch(b, in + 8);
    wait_group_events(1, &first);
}

// launch too_few_events global 8 local 8
//   in: int[24] = i
kernel void too_few_events(global const int *in) {
    local int rows[3][8];
    event_t events[3];
    for (int r = 0; r < 3; r++)
        events[r] = async_work_group_copy(rows[r], in + 8 * r, 8, 0); // want "async-copy: without waiting"
    wait_group_events(2, events);
}

// launch event_overwritten global 8 local 8
//   in: int[16] = i
kernel void event_overwritten(global const int *in) {
    local int a[8], b[8];
    event_t e = async_work_group_copy(a, in, 8, 0); // want "async-copy: without waiting"
    e = async_work_group_copy(b, in + 8, 8, 0);
    wait_group_events(1, &e);
}

// launch barrier_for_wait global 8 local 8
//   in: int[8] = i + 1
//   out: int[8]
kernel void barrier_for_wait(global const int *in, global int *out) {
    local int tile[8];
    async_work_group_copy(tile, in, 8, 0); // want "async-copy: without waiting"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[7 - get_local_id(0)];
}

// launch first_item_only global 8 local 8
//   in: int[8] = i
//   out: int[8]
kernel void first_item_only(global const int *in, global int *out) {
    local int tile[8];
    if (get_local_id(0) == 0) {
        event_t e = async_work_group_copy(tile, in, 8, 0); // want "async-copy: only some work-items.*1 of 8"
        wait_group_events(1, &e);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[get_local_id(0)];
}

// launch first_item_waits global 8 local 8
//   in: int[8] = i
kernel void first_item_waits(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0);
    if (get_local_id(0) == 0)
        wait_group_events(1, &e); // want "async-copy: wait"
}

// launch global_id_in_the_source global 16 local 8
//   in: int[16] = i
//   out: int[16]
kernel void global_id_in_the_source(global const int *in, global int *out) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in + get_global_id(0), 8, 0); // want "async-copy: differ in the source"
    wait_group_events(1, &e);
    out[get_global_id(0)] = tile[get_local_id(0)];
}

// launch counts_differ global 8 local 8
//   in: int[8] = i
kernel void counts_differ(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8 - get_local_id(0), 0); // want "async-copy: differ in the number of elements"
    wait_group_events(1, &e);
}

// launch count_in_bytes global 8 local 8
//   in: int[32] = i
kernel void count_in_bytes(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, sizeof tile, 0); // want "out-of-bounds: write .*'tile'"
    wait_group_events(1, &e);
}

// launch used_before_the_wait global 8 local 8
//   in: int[8] = i
//   out: int[8]
kernel void used_before_the_wait(global const int *in, global int *out) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0); // want "data-race: 'tile'"
    out[get_local_id(0)] = tile[get_local_id(0)];      // rival
    wait_group_events(1, &e);
}

// launch copied_out_without_barrier global 8 local 8
//   out: int[8]
kernel void copied_out_without_barrier(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = 1;                          // want "data-race: 'tile'"
    event_t e = async_work_group_copy(out, tile, 8, 0); // rival
    wait_group_events(1, &e);
}

// launch refilled_without_barrier global 8 local 8
//   in: int[16] = i
//   out: int[8] = 0
kernel void refilled_without_barrier(global const int *in, global int *out) {
    local int tile[8];
    for (int t = 0; t < 2; t++) {
        event_t e = async_work_group_copy(tile, in + 8 * t, 8, 0); // want "data-race: 'tile'"
        wait_group_events(1, &e);
        out[get_local_id(0)] += tile[get_local_id(0)]; // rival
    }
}
