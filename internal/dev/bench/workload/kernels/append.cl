// Appends the matches to a list, and counts them.
__kernel void append(__global uint *count, __global const uint *in, __global uint *list) {
    uint x = in[get_global_id(0)];
    if (x % 8 == 0)
        list[atomic_inc(count) % get_global_size(0)] = x;
}
