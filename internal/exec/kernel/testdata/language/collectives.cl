// build -cl-std=CL3.0

// launch scans global 200 local 100
//   sums: int[200]
//   before: ulong[200]
//   least: float[200]
//   expect sums = (i % 100 + 1) * (i % 100 + 2) / 2
//   expect before[0:100] = i - (i > 0)
//   expect least = -99.5
kernel void scans(global int *sums, global ulong *before, global float *least) {
    int g = get_global_id(0), l = get_local_id(0);
    sums[g] = work_group_scan_inclusive_add(l + 1);
    before[g] = work_group_scan_exclusive_max((ulong)l);
    least[g] = work_group_reduce_min(-0.5f - l);
}

// launch identities global 1 local 1
//   out: long[5]
//   expect out = 2147483647, -2147483648, 4294967295, 0, 1
kernel void identities(global long *out) {
    out[0] = work_group_scan_exclusive_min(1);
    out[1] = work_group_scan_exclusive_max(1);
    out[2] = work_group_scan_exclusive_min(1u);
    out[3] = work_group_scan_exclusive_add(1L);
    out[4] = work_group_scan_exclusive_max(1.0) == -INFINITY;
}

// launch votes_and_broadcasts global 4,3,4 local 4,3,2
//   out: int[48]
//   expect out = 10 + 1000 * (22 + i / 24 * 24)
kernel void votes_and_broadcasts(global int *out) {
    int l = get_local_linear_id(), g = get_global_linear_id(), unset;
    if (l == 22) unset = g;
    int votes = work_group_all(l) + 2 * work_group_any(l == 7) + 4 * work_group_any(l > 23) + 8 * work_group_all(l - 99);
    out[g] = votes + 1000 * work_group_broadcast(unset, 2, 2, 1);
}

// launch in_a_loop global 8 local 8
//   out: int[8]
//   expect out = 512
kernel void in_a_loop(global int *out) {
    int n = 1;
    for (int i = 0; i < 3; i++) n = work_group_broadcast(work_group_reduce_add(n), i);
    out[get_global_id(0)] = n;
}

// launch divergent global 8 local 8
kernel void divergent() {
    if (get_local_id(0) < 4) work_group_any(1); // want "barrier-divergence: 4 of 8"
}

// launch fences_nothing global 8 local 8
kernel void fences_nothing() {
    local int shared[8];
    int l = get_local_id(0);
    shared[l] = l; // want "data-race: .*'shared'"
    work_group_any(1);
    int next = shared[(l + 1) % 8]; // rival
}
