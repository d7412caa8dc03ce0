// Reads that do not change in a loop move out of it, and bitwise indices may stay consecutive.

// Before a loop that never runs, the index is far outside the buffer.
// launch only_where_the_loop_runs global 64 local 64
//   in: int[64] = i
//   rounds: int[64] = (i < 8) * 3
//   out: int[64]
//   expect out = (i < 8) * 3 * 8 * i
kernel void only_where_the_loop_runs(global const int *in, global const int *rounds, global int *out) {
    int id = get_global_id(0), sum = 0;
    for (int i = 0; i < rounds[id] && id < 8; i++)
        sum += in[8 * id];
    out[id] = sum;
}

// launch changed_through_another_name global 64 local 64
//   in: int[64] = i
//   out: in
//   n: int = 5
//   expect in = i + 5
kernel void changed_through_another_name(global const int *in, global int *out, int n) {
    int id = get_global_id(0);
    for (int i = 0; i < n; i++)
        out[id] = in[id] + 1;
}

// Masks below, at and above the width of a vector.
// launch partners global 256 local 256
//   in: int[256] = i
//   out: int[768]
//   masks: int[4] = 1, 64, 96, 127
//   expect out[0:256] = (i ^ 1) + (i ^ 64) + (i ^ 96) + (i ^ 127)
//   expect out[256:512] = (i % 256 & 1) + (i % 256 & 64) + (i % 256 & 96) + (i % 256 & 127)
//   expect out[512:768] = (i % 256 | 1) + (i % 256 | 64) + (i % 256 | 96) + (i % 256 | 127)
kernel void partners(global const int *in, global int *out, constant int *masks) {
    int id = get_global_id(0);
    int3 sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (int3)(in[id ^ masks[i]], in[id & masks[i]], in[id | masks[i]]);
    out[id] = sum.x;
    out[256 + id] = sum.y;
    out[512 + id] = sum.z;
}
