// Bugs that only a late group or a later launch has. What held for the first groups proves nothing about them.

// launch index_from_data global 1024 local 16
//   at: int[1024] = i % 16 - (i == 1001)
kernel void index_from_data(global const int *at) {
    local int tile[16];
    tile[at[get_global_id(0)]] = get_local_id(0); // want "data-race: this write and another"
}

// launch index_from_the_group global 1024 local 16
kernel void index_from_the_group(void) {
    local int tile[16];
    tile[get_local_id(0) >> get_group_id(0) / 63] = get_local_id(0); // want "data-race: this write and another"
}

// launch barrier_skipped global 1024 local 16
kernel void barrier_skipped(void) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: 'tile'"
    if (get_group_id(0) != 60)
        barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[l ^ 1]; // rival
}

// launch flags_from_the_group global 1024 local 16
kernel void flags_from_the_group(void) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: 'tile'"
    barrier(get_group_id(0) == 60 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    int other = tile[l ^ 1]; // rival
}

// launch index_from_a_search global 1024 local 16
//   keys: float[64] = i
kernel void index_from_a_search(global const float *keys) {
    local int tile[32];
    int l = get_local_id(0), step = 0;
    while (step < 1 && keys[get_group_id(0)] > 62)
        step++;
    tile[l] = l;                // want "data-race: 'tile'"
    int other = tile[l + step]; // rival
}

// launch index_through_private_memory global 1024 local 16
kernel void index_through_private_memory(void) {
    local int tile[16];
    int l = get_local_id(0), masks[2];
    masks[l & 1] = get_group_id(0) == 60;
    tile[l] = l;                        // want "data-race: 'tile'"
    int other = tile[l ^ masks[l & 1]]; // rival
}

// launch argument_changes global 1024 local 16
//   mask: int = 0
// launch argument_changes global 1024 local 16
//   mask: int = 0
// launch argument_changes global 1024 local 16
//   mask: int = 1
kernel void argument_changes(int mask) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l;                // want "data-race: 'tile'"
    int other = tile[l ^ mask]; // rival
}

// launch constants_change global 1024 local 16
//   mask: int[1] = 0
// launch constants_change global 1024 local 16
//   mask: int[1] = 1
kernel void constants_change(constant int *mask) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l;                 // want "data-race: 'tile'"
    int other = tile[l ^ *mask]; // rival
}

// launch float_argument_changes global 1024 local 16
//   mask: float = 0
// launch float_argument_changes global 1024 local 16
//   mask: float = 1
kernel void float_argument_changes(float mask) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l;                     // want "data-race: 'tile'"
    int other = tile[l ^ (int)mask]; // rival
}

// launch array_from_the_group global 1024 local 16
kernel void array_from_the_group(void) {
    local int a[16], b[16];
    int l = get_local_id(0);
    a[l] = l;                                           // want "data-race: 'a'"
    int other = (get_group_id(0) == 60 ? a : b)[l ^ 1]; // rival
}

// launch pointer_tested global 1024 local 16
//   bias: null
// launch pointer_tested global 1024 local 16
//   bias: int[1] = 0
kernel void pointer_tested(global int *bias) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: 'tile'"
    if (bias)
        l = tile[l ^ 1]; // rival
}
