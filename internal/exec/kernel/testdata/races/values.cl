// Only writes of the same value are a warning. The values 0 and 0x101 have the same digest.

// launch same_digest global 2 local 2
//   x: int = 0
// launch same_digest global 2 local 1
//   x: int = 0
kernel void same_digest(global int *x) {
    *x = 0x101 * get_global_id(0); // want "data-race: ^data race" "data-race: ^data race"
}

// launch same_digest_in_local_memory global 64 local 64
kernel void same_digest_in_local_memory() {
    local int x;
    x = get_local_id(0) == 40 ? 0x101 : 0; // want "data-race: ^data race"
}

// launch sparing_read global 64 local 16
//   best: int = 1000
//   expect best = 37
kernel void sparing_read(volatile global int *best) {
    int own = 100 - get_global_id(0);
    if (own < *best)
        atomic_min(best, own);
}

// launch read_that_is_used global 64 local 16
//   best: int = 1000
//   out: int[64]
kernel void read_that_is_used(volatile global int *best, global int *out) {
    out[get_global_id(0)] = *best; // rival
    atomic_min(best, 100 - get_global_id(0)); // want "data-race: 'best'"
}

// launch last_of_several global 2 local 1
//   x: int = 0
kernel void last_of_several(global int *x) {
    for (int i = 0; i < 3; i++)
        *x = get_global_id(0) == 0 ? i : 2; // want "data-race: ^data race"
}

// launch same_bytes global 2 local 1
//   x: int[2] = 0
kernel void same_bytes(global ulong *x) {
    if (get_global_id(0))
        *x = 0x0807060504030201; // want "data-race: ^warning"
    else
        *(global uchar8 *)x = (uchar8)(1, 2, 3, 4, 5, 6, 7, 8); // rival
}

// launch expected_in_an_array global 128 local 64
//   word: int = 0
//   expect word = 64 * 0x10001
kernel void expected_in_an_array(volatile global uint *word) {
    union { uint whole; ushort halves[2]; } old, next;
    int part = get_global_id(0) & 1;
    do {
        old.whole = *word;
        next.whole = old.whole;
        next.halves[part] = old.halves[part] + 1;
    } while (atomic_cmpxchg(word, old.whole, next.whole) != old.whole);
}

// launch expected_from_elsewhere global 128 local 64
//   slots: int[128] = 0
//   counter: int = 0
kernel void expected_from_elsewhere(global int *slots, global int *counter) {
    int seen = *counter; // rival
    atomic_cmpxchg(slots + get_global_id(0), seen, 1);
    atomic_inc(counter); // want "data-race: 'counter'"
}

// launch flag_in_a_vector global 2 local 1
//   status: int[2] = 0
//   data: int[2] = 0
//   expect data = 1, 1
kernel void flag_in_a_vector(volatile global int2 *status, global int *data) {
    if (get_group_id(0) == 0) {
        data[0] = 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data"
        *status = (int2)(7, 1);
    } else {
        int2 seen;
        do
            seen = *status;
        while (!seen.y);
        data[1] = data[0];
    }
}
