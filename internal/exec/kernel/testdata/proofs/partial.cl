// These kernels cannot tell how they are divided into groups, so clinic may choose groups that stick out of the grid.

// launch fill global 5,3 local 4,2 offset 1,0
//   out: int[15]
//   expect out[0:15] = i
kernel void fill(global int *out) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0) - 1;
    out[i] = i;
}

// launch last_overruns global 9 local 8 offset 2
//   out: int[10] = 0
kernel void last_overruns(global int *out) {
    out[get_global_id(0)] = 1; // want "out-of-bounds: write of 4 bytes .* 1 times"
}

// The rows are one element too close.
// launch last_meets_first global 5,2 local 8,1
//   out: int[16] = 0
kernel void last_meets_first(global int *out) {
    out[get_global_id(1) * 4 + get_global_id(0)] = get_global_id(1); // want "data-race: 'out'"
}
