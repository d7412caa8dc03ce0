#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// launch every_operation global 6000 local 60
//   s: int[8] = 0, 0, 0, 0, 0, 0, 0, -1
//   u: uint[4] = 0, 0, 1 << 31, 0
//   expect s = 5999 * 3000, -12000, 6000, -6000, -100, 5899, 1<<20 - 1, -1 << 20
//   expect u = 6000, 1<<32 - 1, 0, 7
kernel void every_operation(global int *s, global uint *u) {
    int i = get_global_id(0);
    atomic_add(s, i);
    atomic_sub(s + 1, 2);
    atomic_inc(s + 2);
    atomic_dec(s + 3);
    atomic_min(s + 4, i - 100);
    atomic_max(s + 5, i - 100);
    atomic_or(s + 6, 1 << i % 20);
    atomic_and(s + 7, ~(1 << i % 20));
    atomic_xor(u, i + 1);
    atomic_max(u + 1, i - 100);
    atomic_min(u + 2, i - 100);
    atomic_xchg(u + 3, 7);
}

// launch wide global 1000 local 50
//   out: long[2] = 0
//   expect out = 1000 << 33, -999 << 33
kernel void wide(global long *out) {
    atom_add(out, 1L << 33);
    atom_min(out + 1, -(long)get_global_id(0) * (1L << 33));
}

// launch tickets global 2000 local 40
//   next: int = 0
//   drawn: int[1000] = 0
//   expect next = 1000
//   expect drawn = 1
kernel void tickets(global int *next, global int *drawn) {
    if (get_global_id(0) % 2)
        drawn[atomic_inc(next)] += 1;
}

// launch histogram global 1024 local 128
//   in: uchar[1024] = i * 5 % 16
//   bins: int[16] = 0
//   expect bins = 64
kernel void histogram(global const uchar *in, global int *bins) {
    local int own[16];
    int l = get_local_id(0);
    if (l < 16)
        own[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[in[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 16)
        atomic_add(&bins[l], own[l]);
}

// launch float_sum global 600 local 30
//   sum: float = 0
//   expect sum = 300
kernel void float_sum(global float *sum) {
    uint seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomic_cmpxchg((global uint *)sum, assumed, as_uint(as_float(assumed) + 0.5f));
    } while (seen != assumed);
}

// launch one_winner global 512 local 64
//   flag: float = 0
//   winners: int = 0
//   expect flag = 1.5
//   expect winners = 1
kernel void one_winner(global float *flag, global int *winners) {
    if (atomic_xchg(flag, 1.5f) == 0)
        atomic_inc(winners);
}

// Groups start in order, so each can wait for the one before it.
// launch groups_take_turns global 96 local 4
//   turn: int = 0
//   expect turn = 24
kernel void groups_take_turns(global int *turn) {
    int group = get_group_id(0);
    if (get_local_id(0) == 0)
        while (atomic_cmpxchg(turn, group, group + 1) != group) {
        }
}
