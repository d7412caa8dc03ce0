// A column of a database, packed as differences from its least value.
__kernel void unpack_bits(__global uint *out, __global const uint *packed, uint bits, uint least) {
    uint i = get_global_id(0), word = i * bits / 32, shift = i * bits % 32, x = packed[word] >> shift;
    if (shift + bits > 32)
        x |= packed[word + 1] << (32 - shift);
    out[i] = least + (x & ((1u << bits) - 1));
}
