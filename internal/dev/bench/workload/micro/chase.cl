// Each load gives the address of the next.
__kernel void chase(__global uint *out, __global const uint *next, uint spread, int rounds) {
    uint at = get_group_id(0) * spread;
    for (int i = 0; i < rounds; i++)
        at = next[at];
    out[get_global_id(0)] = at;
}
