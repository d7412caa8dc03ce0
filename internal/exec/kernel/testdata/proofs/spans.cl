// A work-item remembers a span of a private array that is written, and does not consult the shadow within it. Each
// kernel reads an element that a wrong span would take for written.

// launch above global 4 local 4
//   at: int[4] = 0, 1, 2, 3
//   out: int[4] = 0
kernel void above(global const int *at, global int *out) {
    int g = get_global_id(0), stack[8], top = 0;
    while (top <= at[g])
        stack[top++] = 1;
    out[g] = stack[top - 1];
    out[g] += stack[top]; // want "uninitialized: 'stack'.* 4 times"
}

// launch below global 4 local 4
//   at: int[4] = 1, 2, 3, 4
//   out: int[4] = 0
kernel void below(global const int *at, global int *out) {
    int g = get_global_id(0), list[8];
    list[at[g] + 1] = 1;
    list[at[g]] = 1;
    out[g] = list[at[g] - 1]; // want "uninitialized: 'list'.* 4 times"
}

// launch gap global 4 local 4
//   at: int[4] = 0, 1, 2, 3
//   out: int[4] = 0
kernel void gap(global const int *at, global int *out) {
    int g = get_global_id(0), list[8];
    list[at[g]] = 1;
    list[at[g] + 2] = 1;
    out[g] = list[at[g] + 2];
    out[g] += list[at[g] + 1]; // want "uninitialized: 'list'.* 4 times"
}

// launch overwritten global 4 local 4
//   at: int[4] = 0, 1, 2, 3
//   out: int[4] = 0
kernel void overwritten(global const int *at, global int *out) {
    int g = get_global_id(0), list[8], nothing;
    for (int i = 0; i < 8; i++)
        list[i] = i;
    list[at[g]] = nothing;
    out[g] = list[g]; // want "uninitialized: 'nothing'.* 4 times"
}

// launch by_pointer global 4 local 4
//   at: int[4] = 0, 1, 2, 3
//   out: int[4] = 0
kernel void by_pointer(global const int *at, global int *out) {
    int g = get_global_id(0), list[8], other[8], nothing;
    list[at[g]] = 1;
    (at[g] < 2 ? list : other)[g] = nothing;
    out[g] = list[g]; // want "uninitialized: 'nothing'.* 2 times"
}

// launch next_round global 4 local 4
//   at: int[4] = 0, 1, 2, 3
//   out: int[4] = 0
kernel void next_round(global const int *at, global int *out) {
    int g = get_global_id(0);
    for (int round = 0; round < 2; round++) {
        int list[8];
        if (round == 0)
            list[at[g]] = 1;
        out[g] = list[g]; // want "uninitialized: 'list'.* 4 times"
    }
}
