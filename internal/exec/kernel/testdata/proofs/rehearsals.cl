// One group that runs without a finding proves that the others have none, if all use their memory alike. In each
// kernel they do not, or that group has a finding itself.

// Every group writes the same elements, but of memory that all share.
// launch global_memory global 256 local 8
//   out: int[64] = 0
kernel void global_memory(global int *out) {
    int g = get_global_id(0);
    int l = get_local_id(0);
    out[l * 3 % 8] = g; // want "data-race: 'out'"
}

// The late write is to what its work-item has just read, but so have others.
// launch swap_of_a_shared_element global 256 local 8
//   in: int[1024] = i == 250
kernel void swap_of_a_shared_element(global const int *in) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile[l / 2] < in[g]) // rival
        tile[l / 2] = 1; // want "data-race: 'tile'"
}

// The late write is not to what its work-item has just read.
// launch swap_of_another_element global 256 local 8
//   in: int[1024] = i == 249
kernel void swap_of_another_element(global const int *in) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile[l * 3 % 8] < in[g]) // rival
        tile[l] = 1; // want "data-race: 'tile'"
}

// The late write is wider than the read before it.
// launch swap_of_more_bytes global 256 local 8
//   in: int[1024] = i == 248
kernel void swap_of_more_bytes(global const int *in) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    local char *own = (local char *)tile + l * 3 % 8;
    if (*own < in[g]) // rival
        *(local short *)own = 1; // want "data-race: 'tile'"
}

// The read that the late write repeats is before a barrier.
// launch swap_after_a_barrier global 256 local 8
//   in: int[1024] = i == 249
kernel void swap_after_a_barrier(global const int *in) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int own = tile[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own + tile[l * 3 % 8] < in[g]) // rival
        tile[l] = 1; // want "data-race: 'tile'"
}

// The first group reads an unwritten element too, and the count is that of all groups.
// launch unwritten_in_every_group global 256 local 8
//   out: int[256] = 0
kernel void unwritten_in_every_group(global int *out) {
    local int tile[32];
    int g = get_global_id(0);
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = tile[l + 1]; // want "uninitialized: 'tile'.*; 32 times"
}

// The second launch uses more of the local array, all of which each group must find unwritten.
// launch local_memory_used_further global 256 local 8
//   out: int[256] = 0
//   in: int[1024] = i / 8 % 2 == 0
//   at: int = 0
// launch local_memory_used_further global 256 local 8
//   out: int[256] = 0
//   in: int[1024] = i / 8 % 2 == 0
//   at: int = 512
kernel void local_memory_used_further(global int *out, global const int *in, int at) {
    int g = get_global_id(0);
    int l = get_local_id(0);
    local int tile[1024];
    if (in[g] || at == 0)
        tile[at + l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = tile[at + l]; // want "uninitialized: 'tile'.*; 128 times"
}
