// A pointer keeps the object that it came from. The buffers a and b are
// neighbours, so an address alone would not show these overruns.

// launch through_select global 32 local 32
//   parent: int[64] = i
//   a: parent[0:32]
//   b: parent[32:64]
//   out: int[32]
//   expect out = (i % 2) * (i < 16) * (i + 48) + (1 - i % 2) * (i < 16) * (i + 16)
kernel void through_select(global const int *a, global const int *b, global int *out) {
    int i = get_global_id(0);
    global const int *p = i % 2 ? b : a;
    out[i] = p[i + 16]; // want `out-of-bounds: 'a'.*; 8 times from \(16\)` `out-of-bounds: 'b'.*; 8 times from \(17\)`
}

// launch swapped_in_a_loop global 8 local 8
//   out: int[8]
//   front: int[8]
//   back: int[7]
//   expect out = (i < 7) * 4
kernel void swapped_in_a_loop(global int *out, local int *front, local int *back) {
    int l = get_local_id(0);
    front[l] = 0;
    for (int round = 0; round < 4; round++) {
        int x = front[l]; // want `out-of-bounds: read .*'back'.*; 2 times from \(7\)`
        back[l] = x + 1;  // want `out-of-bounds: write .*'back'.*; 2 times from \(7\)`
        local int *other = front;
        front = back;
        back = other;
    }
    out[l] = l < 7 ? front[l] : 0;
}

// launch walking global 2 local 2
//   parent: uchar[256] = 'x'
//   a: parent[0:128]
//   out: int[2]
//   expect out = 128, 127
kernel void walking(global const char *a, global int *out) {
    global const char *start = a + get_global_id(0), *p = start;
    while (*p) // want "out-of-bounds: 'a'; element 128 is past the end: .* 0 to 127 .*; 2 times"
        p++;
    out[get_global_id(0)] = p - start;
}

global int *row(global int *matrix, int r) { return matrix + 8 * r; }

void put(global int *cell, int value) {
    *cell = value; // want `out-of-bounds: 'a'.*; 8 times from \(0\).*; in put:\d+ < fill:\d+ < through_calls:`
}

void fill(global int *cells, int column) { put(cells + column, 1); }

// launch through_calls global 8 local 8
//   parent: int[64] = 0
//   a: parent[0:32]
//   expect parent = i / 8 == 3
kernel void through_calls(global int *a) {
    fill(row(a, 3), get_global_id(0));
    fill(row(a, 4), get_global_id(0));
}

typedef struct { global int *data; int length; } Span;

Span tail(Span s, int n) {
    Span rest = {s.data + n, s.length - n};
    return rest;
}

// launch through_a_struct global 4 local 4
//   parent: int[64] = 0
//   a: parent[0:32]
//   expect parent = i / 2 == 15
kernel void through_a_struct(global int *a) {
    Span whole = {a, 32}, end = tail(whole, 30);
    end.data[get_global_id(0)] = 1; // want `out-of-bounds: 'a'.*; 2 times from \(2\)`
}

// launch through_a_private_array global 2 local 2
//   parent: int[64] = i
//   a: parent[0:32]
//   b: parent[32:64]
//   out: int[2]
//   expect out = 0, 32
kernel void through_a_private_array(global int *a, global int *b, global int *out) {
    global int *planes[2] = {a + 32, b};
    int i = get_global_id(0);
    out[i] = *planes[i]; // want `out-of-bounds: 'a'; element 32 is past the end: .* 0 to 31 .*; 1 times from \(0\)`
}

// launch through_copied_structs global 2 local 2
//   parent: int[64] = i
//   a: parent[0:32]
//   b: parent[32:64]
//   out: int[2]
//   expect out = 0, 32
kernel void through_copied_structs(global int *a, global int *b, global int *out) {
    Span spans[2] = {{a + 32, 0}, {b, 32}}, copies[2];
    int i = get_global_id(0);
    copies[1 - i] = spans[i];
    out[i] = *copies[1 - i].data; // want `out-of-bounds: 'a'.*; 1 times from \(0\)`
}

// launch through_local_memory global 4 local 4
//   parent: int[64] = i
//   a: parent[0:32]
//   b: parent[32:64]
//   out: int[4]
//   expect out = 0, 0, 31, 30
kernel void through_local_memory(global int *a, global int *b, global int *out) {
    global int *local cursors[4];
    int l = get_local_id(0);
    cursors[l] = a + 30 + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = *cursors[3 - l]; // want `out-of-bounds: 'a'.*; 2 times from \(0\)`
}

void advance(int **cursor) { ++*cursor; }

// launch pointer_to_pointer global 3 local 3
//   out: int[3]
//   expect out = 1, 2, 0
kernel void pointer_to_pointer(global int *out) {
    int pair[2] = {1, 2}, *cursor = pair;
    for (int k = 0; k < get_global_id(0); k++)
        advance(&cursor);
    out[get_global_id(0)] = *cursor; // want `out-of-bounds: 'pair'.*; 1 times from \(2\)`
}

// launch private_arrays_chosen global 4 local 4
//   out: int[4]
//   expect out = 1, 20, 0, 40
kernel void private_arrays_chosen(global int *out) {
    int few[2] = {1, 2}, many[4] = {10, 20, 30, 40}, i = get_global_id(0);
    int *p = i % 2 ? many : few;
    out[i] = p[i]; // want `out-of-bounds: 'few'.*; 1 times from \(2\)`
}

constant int small[2] = {1, 2}, large[4] = {10, 20, 30, 40};
constant int *constant tables[2] = {small, large};

// launch table_of_tables global 4 local 4
//   out: int[4]
//   expect out = 1, 20, 0, 40
kernel void table_of_tables(global int *out) {
    int i = get_global_id(0);
    out[i] = tables[i % 2][i]; // want `out-of-bounds: 1 times from \(2\)`
}

// A pointer from an integer or from global memory is looked up by its address.
// launch through_an_integer global 10 local 10
//   a: int[8] = 0
//   expect a = 1
kernel void through_an_integer(global int *a) {
    *(global int *)((ulong)a + 4 * get_global_id(0)) = 1; // want `out-of-bounds: write .*; 2 times from \(8\)`
}

// launch local_through_an_integer global 5 local 5
kernel void local_through_an_integer(void) {
    local int tile[4];
    *(local int *)((size_t)tile + 4 * get_local_id(0)) = 1; // want `out-of-bounds: write .*; 1 times from \(4\)`
}

// The address of a released buffer is in no object.
// launch addresses_from_the_host global 5 local 5
//   values: int[4] = 10 + i
//   freed: int[4] released = 1
//   addresses: ulong[5] = values + 12, values + 16, 0, 0x123456789ab0, freed
//   out: int[5]
//   expect out = 13, 0, 0, 0, 0
kernel void addresses_from_the_host(global const ulong *addresses, global int *out) {
    int i = get_global_id(0);
    global const int *p = (global const int *)addresses[i];
    out[i] = *p; // want `out-of-bounds: 2 times from \(1\)` `use-after-free: 1 times from \(4\)` `null-pointer: 1 times from \(2\)`
}

// launch found_buffer_has_flags global 1 local 1
//   values: int readonly = 0
//   address: ulong = values
//   expect values = 1
kernel void found_buffer_has_flags(ulong address) {
    *(global int *)address = 1; // want "access-violation: write"
}

// launch through_global_memory global 6 local 6
//   a: int[4] = i + 1
//   slots: ulong[6] = 0
//   out: int[6]
//   expect out = 0, 0, 4, 3, 2, 1
kernel void through_global_memory(global int *a, global ulong *slots, global int *out) {
    global int *global *pointers = (global int *global *)slots;
    int i = get_global_id(0);
    pointers[i] = a + i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = *pointers[5 - i]; // want `out-of-bounds: 2 times from \(0\)`
}
