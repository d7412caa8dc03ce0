__kernel void crc(__global uint *out, __global const uchar *packets, __constant uint *table, int length) {
    __global const uchar *packet = packets + get_global_id(0) * length;
    uint sum = ~0u;
    for (int i = 0; i < length; i++)
        sum = table[(sum ^ packet[i]) & 255] ^ sum >> 8;
    out[get_global_id(0)] = ~sum;
}
