// build -cl-std=CL3.0

// launch real_atomics global 256 local 64
//   sums: float[2] = 0, 1000
//   limits: double[2] = 7
//   expect sums = 128 + 616 * i
//   expect limits = -100 + 255 * i
kernel void real_atomics(global atomic_float *sums, global atomic_double *limits) {
    local atomic_float part;
    if (get_local_id(0) == 0)
        atomic_init(&part, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&part, 0.5f);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_add_explicit(sums, atomic_load(&part), memory_order_relaxed);
    atomic_fetch_sub(sums + 1, 1.0f);
    double x = (int)get_global_id(0) - 100;
    atomic_fetch_min(limits, x);
    atomic_fetch_max(limits + 1, x);
}

// launch real_atomic_races global 64 local 32
//   sum: float[1] = 0
kernel void real_atomic_races(global float *sum) {
    if (get_global_id(0) == 63)
        *sum = 0; // want "data-race: 'sum'"
    atomic_fetch_add_explicit((global atomic_float *)sum, 1.0f, memory_order_relaxed); // rival
}

// Every third work-item takes part, and the second sub-group has only 8.
// launch some_lanes global 40 local 40
//   counts: int[40] = -1
//   products: double[40] = -1
//   truths: int[40] = -1
//   expect counts = (i % 32 % 3 == 0) * (101 * (i % 32 / 3) + 2 + 10000 * (11 - 8 * (i >= 32))) - 1
//   expect products = (i % 32 % 3 == 0) * ((1 << (i % 32 / 3)) + 1) - 1
//   expect truths = (i % 32 % 3 == 0) * ((i % 32 <= 6) + 10 * (1 - i % 32 / 3 % 2) + 1) - 1
kernel void some_lanes(global int *counts, global double *products, global int *truths) {
    int g = get_global_id(0), lane = get_sub_group_local_id();
    if (lane % 3 != 0)
        return;
    counts[g] = sub_group_non_uniform_scan_inclusive_add(1) + 100 * sub_group_non_uniform_scan_exclusive_add(1) +
                10000 * sub_group_non_uniform_reduce_add(1);
    products[g] = sub_group_non_uniform_scan_exclusive_mul(2.0);
    truths[g] = sub_group_non_uniform_scan_exclusive_logical_and(lane < 6 ? 2 + lane : 0) +
                10 * sub_group_non_uniform_scan_inclusive_logical_xor(lane + 2);
}

// launch clusters global 64 local 64
//   sums: int[64] = 0
//   rotated: int[64]
//   expect sums = (i % 4 != 1) * (12 * (i / 4) + 5)
//   expect rotated = i / 32 * 32 + (i + 29) % 32 + 100 * (i / 8 * 8 + (i + 3) % 8)
kernel void clusters(global int *sums, global int *rotated) {
    int g = get_global_id(0);
    if (g % 4 != 1)
        sums[g] = sub_group_clustered_reduce_add(g, 4);
    rotated[g] = sub_group_rotate(g, -3) + 100 * sub_group_clustered_rotate(g, 11, 8);
}

// launch wrong_clusters global 32 local 32
//   out: int[32]
kernel void wrong_clusters(global int *out) {
    int g = get_global_id(0);
    out[g] = sub_group_clustered_reduce_max(g, 6); // want "undefined: cluster size"
    out[g] += sub_group_rotate(g, g / 16); // want "barrier-divergence: distances"
}

// launch bit_fields global 1 local 1
//   out: int[9]
//   x: int = 0x12f45678
//   expect out = 0x12f4ab78, 0x12f45678, 0xab, -12, 0xf4, 0, 0x1e6a2f48, 0x1e, 0x12f45678
kernel void bit_fields(global int *out, int x) {
    out[0] = bitfield_insert(x, 0xfab, 8, 8);
    out[1] = bitfield_insert(x, 0xab, 32, 0);
    out[2] = bitfield_insert(x, 0xab, 0, 32);
    out[3] = bitfield_extract_signed(x, 16, 8);
    out[4] = bitfield_extract_unsigned((long2)x, 16, 8).y;
    out[5] = bitfield_extract_signed(x, 3, 0);
    out[6] = bit_reverse(x);
    out[7] = bit_reverse((uchar)x);
    out[8] = bitfield_extract_unsigned(x, 0, 32);
}

// launch long_field global 1 local 1
//   out: short[1] = 5
kernel void long_field(global short *out) {
    *out = bitfield_extract_signed(*out, 10, 7); // want "undefined: beyond the bits"
}

// launch dot_products global 1 local 1
//   out: int[5]
//   x: uint = 0x030201ff
//   expect out = 15, 65039, -241, 2147483647, -240
kernel void dot_products(global int *out, uint x) {
    out[0] = dot(as_char4(x), as_char4(x));
    out[1] = dot_4x8packed_uu_uint(x, x);
    out[2] = dot_4x8packed_su_int(x, x);
    out[3] = dot_acc_sat(as_char4(x), as_char4(x), INT_MAX - 3);
    out[4] = dot_acc_sat_4x8packed_us_int(x, x, 1);
}
