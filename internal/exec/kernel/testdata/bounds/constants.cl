// A pointer of the wrong space cannot write a constant, however it gets the address.

// build -cl-std=CL3.0

typedef union {
    constant int *readable;
    global int *writable;
} Pointer;

constant int table[8] = {0, 1, 2, 3, 4, 5, 6, 7};

// launch through_a_union global 8 local 8
//   out: int[8]
//   expect out = i
kernel void through_a_union(global int *out) {
    int i = get_global_id(0);
    Pointer p;
    p.readable = table;
    atomic_add(p.writable + i, 9); // want "out-of-bounds: atomic update .* in no object.*8 times"
    out[i] = table[i];
}

// launch some_of_the_time global 8 local 8
//   out: int[8] = 0
//   expect out = i + 9 * (i % 2 == 0)
kernel void some_of_the_time(global int *out) {
    int i = get_global_id(0);
    Pointer p;
    p.writable = out;
    if (i % 2)
        p.readable = table;
    p.writable[i] = 9; // want "out-of-bounds: write .* in no object.*4 times"
    out[i] += table[i];
}

// launch through_memory global 8 local 8
//   out: int[8] = 0
//   expect out = i + 9 * (i % 2 == 0)
kernel void through_memory(global int *out) {
    int i = get_global_id(0);
    Pointer p[2];
    p[0].writable = out;
    p[1].readable = table;
    p[i % 2].writable[i] = 9; // want "out-of-bounds: write .* in no object.*4 times"
    out[i] += table[i];
}

// launch through_a_generic_pointer global 8 local 8
//   out: int[8]
//   expect out = i
kernel void through_a_generic_pointer(global int *out) {
    int i = get_global_id(0);
    ((int *)(ulong)table)[i] = 9; // want "out-of-bounds: write .* in no object.*8 times"
    out[i] = table[i];
}
