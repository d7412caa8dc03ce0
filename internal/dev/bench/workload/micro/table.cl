// Many reads of one table, at INDEX.
uint scramble(uint x) {
    x *= 0x9e3779b1u;
    return (x ^ x >> 15) * 0x85ebca6bu >> 4;
}

__kernel void table(__global float *out, SPACE const float *in, uint mask, uint stride, int rounds) {
    uint id = get_global_id(0), n = get_global_size(0);
    float sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += in[(INDEX) & mask];
    out[id] = sum;
}
