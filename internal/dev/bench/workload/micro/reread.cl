// Loads that the L1 cache serves, with as little else as can be.
__kernel void reread(__global T *out, SPACE const T *in, int rounds) {
    int id = get_global_id(0);
    T sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += in[(LANE) + i];
    out[id] = sum;
}
