// Whole algorithms that pass data between groups, and have no race.
// build -cl-std=CL3.0

enum { NOTHING, AGGREGATE, PREFIX };

// launch look_back global 256 local 8
//   tickets: uint[1] = 0
//   states: uint[32] = 0
//   aggregates: int[32]
//   prefixes: int[32]
//   out: int[256]
//   expect out = i
kernel void look_back(global atomic_uint *tickets, global atomic_uint *states, global int *aggregates, global int *prefixes, global int *out) {
    int l = get_local_id(0), tile = 0, before = 0;
    int own = work_group_scan_exclusive_add(1), sum = work_group_reduce_add(1);
    if (l == 0) {
        tile = atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed);
        aggregates[tile] = sum;
        atomic_store_explicit(&states[tile], AGGREGATE, memory_order_release);
        for (int other = tile - 1; other >= 0;) {
            uint state = atomic_load_explicit(&states[other], memory_order_acquire);
            if (state == PREFIX) {
                before += prefixes[other];
                break;
            }
            if (state == AGGREGATE)
                before += aggregates[other--];
        }
        prefixes[tile] = before + sum;
        atomic_store_explicit(&states[tile], PREFIX, memory_order_release);
    }
    out[8 * work_group_broadcast(tile, 0) + l] = work_group_broadcast(before, 0) + own;
}

// The second child to arrive at a node goes on.
// launch up_a_tree global 64 local 16
//   visits: int[64] = 0
//   sums: int[128]
//   expect sums[1:2] = 64
kernel void up_a_tree(global int *visits, global int *sums) {
    int node = 64 + get_global_id(0);
    for (sums[node] = 1; (node /= 2) > 0; sums[node] = sums[2 * node] + sums[2 * node + 1]) {
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        if (atomic_inc(&visits[node]) == 0)
            return;
    }
}
