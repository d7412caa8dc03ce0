// Division by zero, signed overflow, and conversions.

// launch remainder_of global 8 local 4
//   buckets: uint = 0
//   out: int[8]
//   expect out[0:1] = 7
kernel void remainder_of(uint buckets, global int *out) {
    int g = get_global_id(0);
    out[g] = 7 + g % buckets; // want "division-by-zero: integer remainder by zero.*; 8 times"
}

// launch one_lane global 2 local 2
//   d: short[8] = 1 - (i == 6)
//   out: short[8]
//   expect out = 9 * (i != 6)
kernel void one_lane(global const short4 *d, global short4 *out) {
    out[get_global_id(0)] = (short4)(9) / d[get_global_id(0)]; // want `division-by-zero: 1 times from \(1\)`
}

// launch select_is_no_guard global 4 local 4
//   d: int[4] = i
//   out: int[4]
kernel void select_is_no_guard(global const int *d, global int *out) {
    int g = get_global_id(0);
    out[g] = select(0, 12 / d[g], d[g] != 0); // want "division-by-zero: 1 times"
}

// launch guarded global 4 local 4
//   d: long[4] = i
//   out: long[4]
//   expect out = 12, 25, 13, 9
kernel void guarded(global const long *d, global long *out) {
    long n = d[get_global_id(0)];
    out[get_global_id(0)] = (n ? 12 / n : 0) + (n != 0 && 12 % n == 0) + 12 / max(n, 1L);
}

// launch triples global 2 local 2
//   d: int[8] = 1, 2, 3, 0
//   out: int[8] = 0
//   expect out[0:3] = 6, 3, 2
kernel void triples(global const int3 *d, global int3 *out) {
    out[get_global_id(0)] = 6 / d[get_global_id(0)];
}

// launch result_unused global 4 local 4
kernel void result_unused(void) {
    int unused = 4 / (int)get_global_id(0); // want "division-by-zero: 1 times"
}

// launch quotient_as_index global 4 local 4
//   width: int = 0
//   table: int[4] = i
//   out: int[4]
kernel void quotient_as_index(int width, global const int *table, global int *out) {
    int g = get_global_id(0);
    int row = g / width; // want "division-by-zero: 4 times"
    out[row] = table[g];
}

// launch count_outside global 8 local 8
//   count: int[6] = 2
//   out: int[8]
kernel void count_outside(global const int *count, global int *out) {
    int n = count[get_global_id(0)]; // want "out-of-bounds: 'count'"
    out[get_global_id(0)] = 10 / n;
}

// launch overflows global 1 local 1
//   most: int = 0x7fffffff
//   out: long[6]
kernel void overflows(int most, global long *out) {
    int least = -most - 1, minus = least + most;
    out[0] = most + 1;      // want `overflow: ^warning; signed overflow of 'int' in \+; 2147483647 \+ 1 does not fit`
    out[1] = most * most;   // want `overflow: in \*`
    out[2] = -least;        // want "overflow: in -"
    out[3] = least / minus; // want "overflow: in /"
    out[4] = (long)most * most * 4; // want "overflow: 'long'"
    out[5] = ++most;        // want `overflow: in \+`
}

// launch wrapping_is_defined global 1 local 1
//   most: int = 0x7fffffff
//   out: long[8]
kernel void wrapping_is_defined(int most, global long *out) {
    char c = most & 127;
    short s = most;
    c++;
    s *= 300;
    out[0] = c + s;
    out[1] = (uint)most * 2654435761u;
    out[2] = most << 5;
    out[3] = add_sat(most, most) / 2 + hadd(most, most) / 2;
    out[4] = mul_hi(most, most) + abs_diff(most, -most);
    out[5] = abs(-most - 1);
    out[6] = 1 << most;
    out[7] = mad_sat(most, most, 1);
}

// launch atomics_wrap global 4 local 4
//   total: int[1] = 0x7fffffff
kernel void atomics_wrap(global int *total) { atomic_inc(total); }

// launch conversions global 1 local 1
//   x: float = 300
//   out: int[6]
kernel void conversions(float x, global int *out) {
    out[0] = (uchar)x;             // want "overflow: conversion to 'uchar'.*the value is 300"
    out[1] = convert_uint(-x);     // want "overflow: 'uint'"
    out[2] = x * 1e8f;             // want "overflow: 'int'"
    out[3] = (int)(x / (x - 300)); // want "overflow: the value is .?Inf"
    out[4] = convert_uchar_sat(x) + convert_int_sat(NAN) + (uint)(-1 / x) + (uchar)(x - 44.1f);
    out[5] = convert_uchar_rte(x - 44.1f); // want "overflow: 'uchar'"
}

// launch floats_may_divide_by_zero global 2 local 2
//   out: float[2]
kernel void floats_may_divide_by_zero(global float *out) {
    float x = get_global_id(0);
    out[get_global_id(0)] = 1 / x + fmod(1, x) + log(x);
}
