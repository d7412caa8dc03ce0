// The events that copies and waits are given, and the rounds in which they are called.
// build -cl-std=CL3.0

// launch events_differ global 128 local 64
//   in: int[16] = i
kernel void events_differ(global const int *in) {
    local int a[8], b[8];
    event_t e[2];
    e[0] = async_work_group_copy(a, in, 8, 0);
    e[1] = async_work_group_copy(b, in + 8, 8, 0);
    wait_group_events(1, &e[get_local_id(0) / 40]); // want "async-copy: differ in the events; 2 times.*other-copy"
    wait_group_events(1, &e[1 - get_local_id(0) / 40]);
}

// launch counts_of_events_differ global 8 local 8
//   in: int[16] = i
kernel void counts_of_events_differ(global const int *in) {
    local int a[8], b[8];
    event_t e[2];
    e[0] = async_work_group_copy(a, in, 8, 0);
    e[1] = async_work_group_copy(b, in + 8, 8, 0);
    wait_group_events(get_local_id(0) == 3 ? 0 : 2, e); // want "async-copy: differ in the number of events"
}

// launch copy_given_unset_event global 8 local 8
//   in: int[8] = i
kernel void copy_given_unset_event(global const int *in) {
    local int tile[8];
    event_t e;
    e = async_work_group_copy(tile, in, 8, e); // want "uninitialized: event.*'e'"
    wait_group_events(1, &e);
}

// launch wait_given_unset_event global 8 local 8
//   in: int[8] = i
kernel void wait_given_unset_event(global const int *in) {
    local int tile[8];
    event_t e[2];
    e[0] = async_work_group_copy(tile, in, 8, 0);
    wait_group_events(2, e); // want "uninitialized: event.*'e'"
}

// launch wait_given_no_event global 8 local 8
//   in: int[8] = i
kernel void wait_given_no_event(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0);
    ulong other = 77;
    wait_group_events(1, (event_t *)&other); // want "async-copy: no asynchronous copy has returned"
}

// launch copy_given_no_event global 8 local 8
//   in: int[8] = i
kernel void copy_given_no_event(global const int *in) {
    local int tile[8];
    ulong other = 77;
    event_t e = async_work_group_copy(tile, in, 8, *(event_t *)&other); // want "async-copy: no asynchronous copy has returned"
    wait_group_events(1, &e);
}

// The events differ only because the copy is at fault.
// launch copy_in_a_branch global 8 local 8
//   in: int[8] = i
kernel void copy_in_a_branch(global const int *in) {
    local int tile[8];
    event_t e = 0;
    if (get_local_id(0) < 2)
        e = async_work_group_copy(tile, in, 8, 0); // want "async-copy: 2 of 8"
    wait_group_events(1, &e);
}

// launch copies_in_turns global 8 local 8
//   in: int[8] = i
kernel void copies_in_turns(global const int *in) {
    local int tile[8];
    event_t e = 0;
    for (int r = 0; r < 2; r++)
        if (get_local_id(0) / 4 == r)
            e = async_work_group_copy(tile, in, 8, 0); // want "async-copy: different iterations"
    wait_group_events(1, &e);
}

// launch waits_in_turns global 8 local 8
//   in: int[8] = i
kernel void waits_in_turns(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0);
    for (int r = 0; r < 2; r++)
        if (get_local_id(0) / 4 == r)
            wait_group_events(1, &e); // want "async-copy: wait .* different iterations"
}

// launch nothing_to_copy global 8 local 8
//   in: int[8] = i
//   rows: int = 0
kernel void nothing_to_copy(global const int *in, int rows) {
    local int tile[8];
    event_t e = 0;
    for (int r = 0; r < rows; r++)
        e = async_work_group_copy(tile + r, in + r, 1, e);
    wait_group_events(1, &e);
}

// launch same_calls_by_data global 200 local 128
//   in: int[12] = i
//   rows: int[200] = 3
//   out: int[200]
//   expect out = i % 12
kernel void same_calls_by_data(global const int *in, global const int *rows, global int *out) {
    local int tile[12];
    int g = get_global_id(0);
    event_t e[3];
    for (int r = 0; r < rows[g]; r++)
        e[r] = async_work_group_copy(tile + 4 * r, in + 4 * r, 4, 0);
    wait_group_events(rows[g], e);
    out[g] = tile[g % 12];
}

// launch partial_group_forgets global 10 local 8
//   in: int[8] = i
kernel void partial_group_forgets(global const int *in) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0); // want `async-copy: without waiting.*1 times from \(8\)`
    if (get_group_id(0) == 0)
        wait_group_events(1, &e);
}
