// A private array that registers cannot hold, as its index is not known.
__kernel void stack(__global float *out, uint stride, int rounds) {
    float cells[SIZE];
    for (int i = 0; i < SIZE; i++)
        cells[i] = i;
    uint at = get_global_id(0) * stride;
    for (int i = 0; i < rounds; i++)
        cells[(at + i) % SIZE] += 1;
    out[get_global_id(0)] = cells[at % SIZE];
}
