// launch in_place global 8 local 4
//   in: int[8] = i
//   out: in
//   expect in = i + 1
kernel void in_place(global const int *restrict in, global int *out) { // want "access-violation: warning; .*through 'out' what it also accesses through 'in'.*byte 0 of 'out'"
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

// launch overlapping_parts global 1 local 1
//   whole: int[64] = i
//   part: whole[32:64]
kernel void overlapping_parts(global int *restrict whole, global int *restrict part) { // want "access-violation: warning; .*byte 132 of 'whole'"
    whole[33] = 1;
    part[1] = 2;
}

// launch separate_elements global 4 local 4
//   in: int[8] = i
//   out: in
kernel void separate_elements(global const int *restrict in, global int *restrict out) {
    out[2 * get_global_id(0)] = in[2 * get_global_id(0) + 1];
}

// launch only_read global 4 local 4
//   a: int[4] = i
//   b: a
//   out: int[4]
kernel void only_read(global const int *restrict a, global const int *restrict b, global int *restrict out) {
    out[get_global_id(0)] = a[get_global_id(0)] * b[get_global_id(0)];
}
