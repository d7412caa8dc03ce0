// build -cl-std=CL3.0

int table[4] = {1, 2, 3, 4};
global int *global second = &table[1];
long zeros[3];
atomic_int tickets = ATOMIC_VAR_INIT(10);

// launch change global 4 local 2
kernel void change() {
    static int calls;
    int g = get_global_id(0);
    table[g] *= 10;
    atomic_fetch_add(&tickets, 1);
    if (g == 0) zeros[1] = ++calls;
}

// The variables outlive a launch, and the program's kernels share them.
// launch look global 1 local 1
//   out: int[5]
//   expect out = 20, 40, 0, 1, 14
kernel void look(global int *out) {
    out[0] = *second;
    out[1] = second[2];
    out[2] = zeros[0];
    out[3] = zeros[1];
    out[4] = atomic_load(&tickets);
}

// launch overrun global 4 local 4
kernel void overrun() {
    zeros[get_global_id(0)] = 1; // want "out-of-bounds: write of 8 bytes .*'zeros'"
}

int winner;

// launch race global 4 local 2
kernel void race() {
    winner = get_global_id(0); // want "data-race: .*'winner'"
}

int hidden[2] = {7, 8};
constant int fixed[2] = {30, 40};
global int *global left;
constant int *global left_constant;

// launch leave_pointers global 1 local 1
kernel void leave_pointers() {
    left = hidden + 1;
    left_constant = fixed;
}

// launch follow_pointers global 1 local 1
//   out: int
//   expect out = 49
kernel void follow_pointers(global int *out) { *out = ++*left + left_constant[1]; }
