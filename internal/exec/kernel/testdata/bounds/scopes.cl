// A pointer may outlive its variable.

int *own_array(int v) {
    int digits[2] = {v % 10, v / 10};
    int *first = digits;
    if (v < 0)
        return 0;
    return first;
}

int *own_parameter(int v) {
    int *p = &v;
    return p;
}

// launch returned global 2 local 2
//   x: int[2] = 12
kernel void returned(global int *x) {
    int i = get_global_id(0);
    x[i] = own_array(x[i])[1]; // want "use-after-free: read .*'digits' after the end of its scope"
    *own_parameter(i) = 1; // want "use-after-free: write .*'v'"
}

// launch inner_block global 4 local 4
//   x: int[4] = i
kernel void inner_block(global int *x) {
    int i = get_global_id(0), outer = 5, *p = &outer;
    if (x[i] == 2) {
        int inner = 7;
        p = &inner;
    }
    x[i] = *p; // want "use-after-free: 'inner'.*1 times from \\(2\\)"
}

void set(int *p, int v) { *p = v; }

// launch reborn global 2 local 2
//   x: int[2] = 3
//   expect x = 3
kernel void reborn(global int *x) {
    int total = 0, *pointers[2];
    for (int round = 0; round < x[get_global_id(0)]; round++) {
        int fresh[2];
        pointers[round & 1] = fresh;
        set(pointers[round & 1] + (round & 1), round);
        total += fresh[round & 1];
    }
    x[get_global_id(0)] = total;
}
