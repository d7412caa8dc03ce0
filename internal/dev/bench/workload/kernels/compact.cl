// Keeps the odd numbers, at places that a scan has worked out.
__kernel void compact(__global uint *kept, __global const uint *in, __global const int *place) {
    int i = get_global_id(0);
    if (in[i] & 1)
        kept[place[i]] = in[i];
}
