// Run-length decoding: each work-item fills its own run.
__kernel void expand_runs(__global int *out, __global const int *starts) {
    int run = get_global_id(0);
    for (int i = starts[run]; i < starts[run + 1]; i++)
        out[i] = run;
}
