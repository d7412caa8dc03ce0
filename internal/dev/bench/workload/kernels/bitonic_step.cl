// One step of a bitonic sort in global memory.
__kernel void bitonic_step(__global uint *a, int j, int k) {
    int i = get_global_id(0), partner = i ^ j;
    if (partner > i) {
        uint x = a[i], y = a[partner];
        if ((x > y) == ((i & k) == 0)) {
            a[i] = y;
            a[partner] = x;
        }
    }
}
