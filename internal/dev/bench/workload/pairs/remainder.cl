// Hashing with a remainder by a variable, or with a mask.
__kernel void slow(__global uint *out, uint size, int rounds) {
    uint h = get_global_id(0);
    for (int i = 0; i < rounds; i++)
        h = (h * 31 + i) % size;
    out[get_global_id(0)] = h;
}

__kernel void fast(__global uint *out, uint size, int rounds) {
    uint h = get_global_id(0);
    for (int i = 0; i < rounds; i++)
        h = (h * 31 + i) & (size - 1);
    out[get_global_id(0)] = h;
}
