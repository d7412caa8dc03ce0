// Two kinds of work, dealt to alternate work-items or to alternate runs of 64.
float work(bool kind, float x, int rounds) {
    if (kind)
        for (int i = 0; i < rounds; i++)
            x = x * x * 0.25f + 0.5f;
    else
        for (int i = 0; i < rounds; i++)
            x = (1 - x) * x * 3.5f;
    return x;
}

__kernel void slow(__global float *out, __global const float *in, int rounds) {
    out[get_global_id(0)] = work(get_global_id(0) % 2, in[get_global_id(0)], rounds);
}

__kernel void fast(__global float *out, __global const float *in, int rounds) {
    out[get_global_id(0)] = work(get_global_id(0) / 64 % 2, in[get_global_id(0)], rounds);
}
