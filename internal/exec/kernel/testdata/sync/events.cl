// The events of asynchronous copies, and what may go on while one is under way.

// launch result_not_kept global 8 local 8
//   in: int[8] = i
kernel void result_not_kept(global const int *in) {
    local int tile[8];
    event_t e = 0;
    async_work_group_copy(tile, in, 8, e); // want "async-copy: without waiting"
    wait_group_events(1, &e);
}

// launch only_the_last_round_waits global 8 local 8
//   in: int[24] = i
kernel void only_the_last_round_waits(global const int *in) {
    local int rows[3][8];
    event_t e;
    for (int r = 0; r < 3; r++)
        e = async_work_group_copy(rows[r], in + 8 * r, 8, 0); // want "async-copy: without waiting"
    wait_group_events(1, &e);
}

// launch prefetch_left_over global 8 local 8
//   in: int[24] = i
kernel void prefetch_left_over(global const int *in) {
    local int tiles[2][8];
    event_t e = async_work_group_copy(tiles[0], in, 8, 0);
    for (int t = 0; t < 2; t++) {
        wait_group_events(1, &e);
        e = async_work_group_copy(tiles[~t & 1], in + 8 * t + 8, 8, 0); // want "async-copy: without waiting"
    }
}

// launch group_returns_before_the_wait global 16 local 8
//   in: int[8] = i
kernel void group_returns_before_the_wait(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0); // want `async-copy: without waiting.*from \(8\)`
    if (get_group_id(0) == 1)
        return;
    wait_group_events(1, &e);
}

// launch tail_returns_before_the_copy global 16 local 8
//   in: int[16] = i
kernel void tail_returns_before_the_copy(global const int *in) {
    local int tile[8];
    if (get_global_id(0) >= 13)
        return;
    event_t e = async_work_group_copy(tile, in + 8 * get_group_id(0), 8, 0); // want "async-copy: 5 of 8"
    wait_group_events(1, &e);
}

// launch waited_in_reverse global 16 local 8
//   in: int[16] = i
//   out: int[16]
//   expect out = 2 * (i % 8) + 8
kernel void waited_in_reverse(global const int *in, global int *out) {
    local int a[8], b[8];
    event_t first = async_work_group_copy(a, in, 8, 0), second = async_work_group_copy(b, in + 8, 8, 0);
    wait_group_events(1, &second);
    int sum = b[get_local_id(0)];
    wait_group_events(1, &first);
    out[get_global_id(0)] = sum + a[get_local_id(0)];
}

// launch events_differ_by_round global 8 local 4
//   in: int[16] = i
//   out: int[32]
//   expect out = i % 16
kernel void events_differ_by_round(global const int *in, global int *out) {
    local int tiles[2][4];
    event_t stored[2];
    for (int t = 0; t < 4; t++) {
        if (t >= 2)
            wait_group_events(1, &stored[t & 1]);
        event_t loaded = async_work_group_copy(tiles[t & 1], in + 4 * t, 4, 0);
        wait_group_events(1, &loaded);
        stored[t & 1] = async_work_group_copy(out + 16 * get_group_id(0) + 4 * t, tiles[t & 1], 4, 0);
    }
    wait_group_events(2, stored);
}

// launch groups_copy_to_one_place global 16 local 8
//   out: int[8]
kernel void groups_copy_to_one_place(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(out, tile, 8, 0); // want "data-race: 'out'"
    wait_group_events(1, &e);
}

// launch source_read_meanwhile global 8 local 8
//   out: int[16]
//   expect out = i % 8
kernel void source_read_meanwhile(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(out, tile, 8, 0);
    out[8 + get_local_id(0)] = tile[get_local_id(0)];
    wait_group_events(1, &e);
}

// launch source_changed_meanwhile global 8 local 8
//   out: int[8]
kernel void source_changed_meanwhile(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(out, tile, 8, 0); // rival
    tile[get_local_id(0)] = 2;                          // want "data-race: 'tile'"
    wait_group_events(1, &e);
}

// launch strides_differ global 4 local 4
//   in: int[64] = i
kernel void strides_differ(global const int *in) {
    local int tile[4];
    event_t e = async_work_group_strided_copy(tile, in, 4, 1 + get_local_id(0), 0); // want "async-copy: differ in the stride"
    wait_group_events(1, &e);
}

// launch row_for_each_row_of_items global 4,4 local 4,4
//   in: int[16] = i
//   out: int[16]
kernel void row_for_each_row_of_items(global const int *in, global int *out) {
    local int tile[4][4];
    int x = get_local_id(0), y = get_local_id(1);
    event_t e = async_work_group_copy(tile[y], in + 4 * y, 4, 0); // want "async-copy: differ in the destination"
    wait_group_events(1, &e);
    out[4 * y + x] = 12 / (tile[x][y] + 1) + 12 / tile[3][3];
}

// launch alone_in_its_group global 2 local 1
//   in: uchar[32] = i
//   out: uchar[32]
//   expect out = i
kernel void alone_in_its_group(global const uchar4 *in, global uchar4 *out) {
    local uchar4 tile[4];
    int at = 4 * get_global_id(0);
    event_t e = async_work_group_copy(tile, in + at, 4, 0);
    wait_group_events(1, &e);
    e = async_work_group_copy(out + at, tile, 4, 0);
    wait_group_events(1, &e);
}
