// One pass over memory, by STEP.
__kernel void stream(__global T *out, __global const T *in, __local int *room, uint stride) {
    size_t i = get_global_id(0);
    if (stride == 0)
        room[i % 4] = 0;
    STEP;
}
