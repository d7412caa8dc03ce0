__kernel void hash_insert(__global uint *count, __global const uint *in, __global uint *keys, __global uint *values, uint mask) {
    uint key = in[get_global_id(0)] | 1;
    for (uint slot = key * 2654435761u >> 8 & mask;; slot = (slot + 1) & mask) {
        uint old = atomic_cmpxchg(&keys[slot], 0, key);
        if (old == 0) {
            values[slot] = get_global_id(0);
            atomic_inc(count);
        }
        if (old == 0 || old == key)
            break;
    }
}
