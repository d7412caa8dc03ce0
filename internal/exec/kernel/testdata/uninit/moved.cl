// Unwritten bits that are only moved stay unwritten where they land.

kernel void used(global const int *b) {
    if (b[get_global_id(0)] == 7) // want `uninitialized: from .5.` `uninitialized: from .5.` `uninitialized: from .5.` `uninitialized: from .5.`
        printf("seven");
}

// launch copy global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8]
// then used global 8 local 4
// launch copy global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8] = 2
// then used global 8 local 4
// launch copy global 6 local 2
//   a: int[8] written[0:5] = 1
//   b: int[8] written[0:7] = 2
// then used global 6 local 2
kernel void copy(global const int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)]; }

// launch copy_and_mend global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8] = 2
// then doubled global 8 local 4
//   expect b = 2
kernel void copy_and_mend(global const int *a, global int *b) {
    int g = get_global_id(0);
    b[g] = a[g];
    if (g == 5)
        atomic_and(b + g, 0), atomic_or(b + g, 1);
    if (g > 5)
        b[g] = 1;
}
kernel void doubled(global int *b) { b[get_global_id(0)] *= 2; }

// launch mended_by_another_name global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8] = 2
//   same: b
// then doubled global 8 local 4
kernel void mended_by_another_name(global const int *a, global int *b, global int *same) {
    b[get_global_id(0)] = a[get_global_id(0)];
    same[get_global_id(0)] = 1;
}

// launch used_in_the_same_launch global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8] = 2
kernel void used_in_the_same_launch(global const int *a, global int *b) {
    b[get_global_id(0)] = a[get_global_id(0)];
    b[get_global_id(0)] += 1; // want "uninitialized: 'b'.*; 3 times"
}

// launch reversed_through_a_tile global 8 local 8
//   a: int[8] written[3:8] = 1
//   b: int[8]
// then used global 8 local 4
kernel void reversed_through_a_tile(global const int *a, global int *b) {
    local int tile[8];
    int l = get_local_id(0);
    tile[l] = a[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    b[l] = tile[7 - l];
}

// launch tile_with_three_histories global 8 local 8
//   a: int[8]
//   b: int[8]
kernel void tile_with_three_histories(global const int *a, global int *b) {
    local int tile[8];
    int l = get_local_id(0);
    if (l < 7)
        tile[l] = l < 4 ? a[l] : a[l] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    b[l] = tile[l]; // want `uninitialized: 4 times from \(4\)`
}

// launch moved_or_forgotten global 8 local 8
//   a: int[8]
//   b: int[8]
kernel void moved_or_forgotten(global const int *a, global int *b) {
    int g = get_global_id(0), value;
    if (g != 6)
        value = a[g];
    b[g] = value; // want `uninitialized: 'value'.*; 1 times from \(6\)`
}

// launch bytes_reordered global 4 local 4
//   a: int[4] written[0:1] = 1
//   b: int[8]
kernel void bytes_reordered(global const int *a, global int *b) {
    int g = get_global_id(0);
    b[g] = as_int(as_uchar4(a[g]).wzyx);
    vstore4(as_uchar4(g & 1 ? a[g] : a[0]), 4 + g, (global uchar *)b);
}

// launch low_bits_set global 4 local 4
//   b: uint[4]
// then bits_read global 4 local 4
// launch low_bits_set_atomically global 64 local 16
//   b: uint[4]
// then bits_read global 4 local 4
kernel void low_bits_set(global uint *b) {
    int g = get_global_id(0);
    b[g] |= 1;
    b[g] = b[g] & ~0xfffe | 6;
}
kernel void low_bits_set_atomically(global uint *b) {
    int g = get_global_id(0);
    if (g % 3)
        atomic_or(b + g / 16, 1u << g % 16);
    else
        atomic_and(b + g / 16, ~(1u << g % 16));
}
kernel void bits_read(global const uint *b) {
    if (popcount(b[get_global_id(0)] & 0xffff) > 16)
        printf("many");
    if (b[get_global_id(0)] & 0x10000) // want "uninitialized: branch.*'b'.*; 4 times" "uninitialized: branch.*'b'.*; 4 times"
        printf("set");
}

// launch local_bits_set_atomically global 64 local 32
//   out: int[64]
//   expect out = 16
kernel void local_bits_set_atomically(global int *out) {
    local uint word;
    int l = get_local_id(0);
    if (l % 2)
        atomic_or(&word, 1u << l);
    else
        atomic_and(&word, ~(1u << l));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = popcount(word);
}

// launch unset_mask global 4 local 4
//   b: uint[4] = 0
kernel void unset_mask(global uint *b) {
    uint mask;
    b[get_global_id(0)] |= mask;            // want "uninitialized: 'mask'"
    atomic_or(b + get_global_id(0), mask);  // want "uninitialized: 'mask'"
}

typedef struct { int count; int items[3]; } List;

// launch lists global 4 local 4
//   out: int[16]
// then lists_read global 4 local 4
// launch lists global 4 local 4
//   out: int[16] = 0
// then lists_read global 4 local 4
kernel void lists(global List *out) {
    List list;
    for (list.count = 0; list.count < get_global_id(0); list.count++)
        list.items[list.count] = 1;
    out[get_global_id(0)] = list;
}
kernel void lists_read(global const List *out) {
    global const List *list = out + get_global_id(0);
    for (int i = 0; i < list->count; i++)
        if (list->items[i] != 1)
            printf("wrong");
    if (list->items[1]) // want "uninitialized: branch.*'out'.*; 2 times" "uninitialized: branch.*'out'.*; 2 times"
        printf("");
}

// launch item_from_an_unset_sum global 4 local 4
//   out: int[16]
kernel void item_from_an_unset_sum(global List *out) {
    List list;
    int sum;
    list.count = 1;
    list.items[0] = sum + 1;
    out[get_global_id(0)] = list; // want "uninitialized: 'sum'"
}

typedef struct { char tag; union { char letter; int number; } as; } Variant;

// launch variants global 4 local 4
//   out: int[8]
// then variants_read global 4 local 4
kernel void variants(global Variant *out) {
    Variant v;
    v.tag = 0;
    out[get_global_id(0)] = v;
}
kernel void variants_read(global Variant *out) {
    global Variant *v = out + get_global_id(0);
    v->tag++;
    v->as.letter++;      // want "uninitialized: 'out'"
    *(global int *)v *= 3; // want "uninitialized: 'out'"
}

// Once a launch has a finding about unwritten bits, those that it has moved on give no second one.
// launch tested_and_copied global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8]
// then doubled global 8 local 4
// launch tested_and_copied global 8 local 4
//   a: int[8] written[0:5] = 1
//   b: int[8] = 2
// then doubled global 8 local 4
kernel void tested_and_copied(global const int *a, global int *b) {
    int x = a[get_global_id(0)];
    b[get_global_id(0)] = x;
    if (x == 7) // want "uninitialized: 'a'" "uninitialized: 'a'"
        printf("seven");
}
