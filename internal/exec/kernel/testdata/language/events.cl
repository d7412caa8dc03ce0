event_t fetch(local int *to, global const int *from) {
    return async_work_group_copy(to, from, 8, 0); // want "async-copy: without waiting.*< one_of_two"
}

// launch one_of_two global 8 local 8
//   in: int[16] = i
kernel void one_of_two(global const int *in) {
    local int tiles[2][8];
    event_t first = fetch(tiles[0], in);
    fetch(tiles[1], in + 8);
    wait_group_events(1, &first);
}

// launch every_round global 8 local 4
//   data: int[16] = i
//   expect data = i + 2 - 4 * (i % 4 >= 2)
kernel void every_round(global int *data) {
    local int tile[8];
    event_t events[4], joined = 0;
    data += 8 * get_group_id(0);
    for (int i = 0; i < 4; i++) events[i] = async_work_group_copy(tile + 2 * i, data + 2 * i, 2, 0);
    wait_group_events(4, events);
    for (int i = 0; i < 4; i++) joined = async_work_group_copy(data + 2 * i, tile + 2 * (i ^ 1), 2, joined);
    wait_group_events(1, &joined);
}

// launch copied_too_soon global 8 local 8
//   out: int[8]
kernel void copied_too_soon(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = 1;                              // want "data-race: .*'tile'"
    event_t event = async_work_group_copy(out, tile, 8, 0); // rival
    wait_group_events(1, &event);
}
