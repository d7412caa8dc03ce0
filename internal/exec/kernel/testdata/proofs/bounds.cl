// Each kernel has an overrun that the prover would miss if it drew too much from a branch, or from an earlier launch.

// The access is not behind the test.
// launch tested_elsewhere global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 0, 0
kernel void tested_elsewhere(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    if (x >= 4)
        out[y] = 1;
    out[x - 4] = 1; // want "out-of-bounds: 'out'"
}

// That not both conditions hold says nothing of the first.
// launch not_both global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 0, 7
kernel void not_both(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    bool both = (x < 4) & (y < 4);
    if (!both)
        out[x - 4] = 1; // want "out-of-bounds: 'out'"
}

// That either condition holds says nothing of the first.
// launch either global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 0, 7
kernel void either(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    bool either = (x >= 4) | (y >= 4);
    if (either)
        out[x - 4] = 1; // want "out-of-bounds: 'out'"
}

// As before, where the second condition has a block of its own.
// launch either_way global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 0, 7
kernel void either_way(global int *out, global const int *in) {
    int x = in[0] & 7;
    bool either = x >= 4 || in[1] >= 4;
    if (either)
        out[x - 4] = 1; // want "out-of-bounds: 'out'"
}

// The difference may be zero.
// launch difference_of_equals global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 3, 3
kernel void difference_of_equals(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    if (x >= y)
        out[x - y - 1] = 1; // want "out-of-bounds: 'out'"
}

// The difference may be negative.
// launch difference_of_unequals global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 2, 3
kernel void difference_of_unequals(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    if (x != y)
        out[x - y] = 1; // want "out-of-bounds: 'out'"
}

// The test is against another number than is subtracted.
// launch difference_of_others global 1 local 1
//   out: int[8] = 0
//   in: int[3] = 2, 3, 0
kernel void difference_of_others(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    if (x >= (in[2] & 7))
        out[x - y] = 1; // want "out-of-bounds: 'out'"
}

// The difference is not behind the test.
// launch difference_tested_elsewhere global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 2, 3
kernel void difference_tested_elsewhere(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1] & 7;
    if (x >= y)
        out[y] = 1;
    out[x - y] = 1; // want "out-of-bounds: 'out'"
}

// A negative number passes an unsigned test.
// launch difference_of_unsigned global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 3, 1
kernel void difference_of_unsigned(global int *out, global const int *in) {
    int x = (in[0] & 7) - 4, y = in[1] & 3;
    if ((uint)x >= (uint)y)
        out[x - y] = 1; // want "out-of-bounds: 'out'"
}

// Subtracting a negative number wraps.
// launch wrapping_difference global 1 local 1
//   out: int[8] = 0
//   in: int[2] = 1, -2147483648
kernel void wrapping_difference(global int *out, global const int *in) {
    int x = in[0] & 7, y = in[1];
    if (x >= y) {
        int difference = (uint)x - (uint)y;
        if (difference < 8)
            out[difference] = 1; // want "out-of-bounds: 'out'"
    }
}

constant int table[2] = {0, 8};

// The entry of a constant table depends on the work-item.
// launch from_a_table global 2 local 1
//   out: int[8] = 0
kernel void from_a_table(global int *out) {
    int g = get_global_id(0);
    out[table[g]] = 1; // want "out-of-bounds: 'out'"
}

// The index is read from a buffer that differs in the next launch.
// launch buffer_changes global 1 local 1
//   out: int[8] = 0
//   in: int[1] = 0
// launch buffer_changes global 1 local 1
//   out: int[8] = 0
//   in: int[1] = 8
kernel void buffer_changes(global int *out, global const int *in) {
    out[in[0]] = 1; // want "out-of-bounds: 'out'"
}

// The next launch has a smaller buffer.
// launch buffer_shrinks global 8 local 1
//   out: int[64] = 0
// launch buffer_shrinks global 8 local 1
//   out: int[7] = 0
kernel void buffer_shrinks(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "out-of-bounds: 'out'"
}

// The next launch has another argument.
// launch argument_grows global 1 local 1
//   out: int[8] = 0
//   at: int = 0
// launch argument_grows global 1 local 1
//   out: int[8] = 0
//   at: int = 8
kernel void argument_grows(global int *out, int at) {
    out[at] = 1; // want "out-of-bounds: 'out'"
}

// The next launch has more work-items.
// launch grid_grows global 8 local 1
//   out: int[8] = 0
// launch grid_grows global 9 local 1
//   out: int[8] = 0
kernel void grid_grows(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "out-of-bounds: 'out'"
}

// The next launch has another offset.
// launch grid_moves global 8 local 1
//   out: int[8] = 0
// launch grid_moves global 8 local 1 offset 1
//   out: int[8] = 0
kernel void grid_moves(global int *out) {
    int g = get_global_id(0);
    out[g] = 1; // want "out-of-bounds: 'out'"
}

// The next launch has larger groups.
// launch group_grows global 16 local 8
//   out: int[8] = 0
// launch group_grows global 16 local 16
//   out: int[8] = 0
kernel void group_grows(global int *out) {
    int g = get_global_id(0);
    int l = get_local_id(0);
    if (g < 16)
        atomic_inc(out + l); // want "out-of-bounds: 'out'"
}

// Each launch fails another test, so the later ones get code that serves several.
// launch one_mistake_after_another global 1 local 1
//   out: int[8] = 0
//   a: int = 8
//   b: int = 0
//   c: int = 0
//   d: int = 0
// launch one_mistake_after_another global 1 local 1
//   out: int[8] = 0
//   a: int = 0
//   b: int = 8
//   c: int = 0
//   d: int = 0
// launch one_mistake_after_another global 1 local 1
//   out: int[8] = 0
//   a: int = 0
//   b: int = 0
//   c: int = 8
//   d: int = 0
// launch one_mistake_after_another global 1 local 1
//   out: int[8] = 0
//   a: int = 0
//   b: int = 0
//   c: int = 0
//   d: int = 8
kernel void one_mistake_after_another(global int *out, int a, int b, int c, int d) {
    out[a] = 1; // want "out-of-bounds: 'out'"
    out[b] = 1; // want "out-of-bounds: 'out'"
    out[c] = 1; // want "out-of-bounds: 'out'"
    out[d] = 1; // want "out-of-bounds: 'out'"
}
