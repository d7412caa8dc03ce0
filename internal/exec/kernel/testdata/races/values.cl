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
