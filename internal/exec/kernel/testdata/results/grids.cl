// Work-item functions, for groups of every shape.

// launch ids global 1 local 1
//   out: int[1]
//   expect out = 0
// launch ids global 7 local 1 offset 3
//   out: int[7]
//   expect out = i
// launch ids global 201 local 67
//   out: int[201]
//   expect out = i
// launch ids global 2048 local 1024 offset 4294967000
//   out: int[2048]
//   expect out = i
// launch ids global 9,10 local 3,5 offset 100,7
//   out: int[90]
//   expect out = i
// launch ids global 2,64 local 1,32
//   out: int[128]
//   expect out = i
// launch ids global 32,6 local 16,2
//   out: int[192]
//   expect out = i
// launch ids global 4,6,10 local 2,3,5 offset 1,2,3
//   out: int[240]
//   expect out = i
kernel void ids(global int *out) {
    size_t by_global = 0, by_group = 0;
    for (int d = get_work_dim() - 1; d >= 0; d--) {
        by_global = by_global * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        by_group = (by_group * get_num_groups(d) + get_group_id(d)) * get_local_size(d) + get_local_id(d);
    }
    out[by_global] = by_group;
}

// launch offsets global 6,2 local 3,1 offset 10,20
//   out: int[12]
//   expect out = (10 + i % 6) * 100 + 20 + i / 6
kernel void offsets(global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[(y - 20) * 6 + x - 10] = x * 100 + y;
}

// launch unused_dimensions global 1 local 1 offset 5
//   out: int[28]
//   far: uint = 77
//   expect out = 0, 0, 0, 0, 1, 1, 1
kernel void unused_dimensions(global int *out, uint far) {
    uint dimensions[4] = {1, 2, 3, far};
    for (int k = 0; k < 4; k++) {
        uint d = dimensions[k];
        *out++ = get_global_id(d);
        *out++ = get_local_id(d);
        *out++ = get_group_id(d);
        *out++ = get_global_offset(d);
        *out++ = get_global_size(d);
        *out++ = get_local_size(d);
        *out++ = get_num_groups(d);
    }
}

// launch grid_stride global 24 local 12
//   out: int[1001] = -1
//   n: int = 1000
//   expect out[0:1000] = i % 24
//   expect out[1000:1001] = -1
kernel void grid_stride(global int *out, int n) {
    for (int k = get_global_id(0); k < n; k += get_global_size(0))
        out[k] = get_global_id(0);
}

// launch many_groups global 30000 local 3
//   out: ushort[30000]
//   expect out = i / 3
kernel void many_groups(global ushort *out) {
    out[get_global_id(0)] = get_group_id(0);
}

// launch stencil global 6,5,4 local 3,5,2
//   in: int[120] = i * i
//   out: int[120] = 0
//   expect out = (i%6 > 0) * (i%6 < 5) * (i/6%5 > 0) * (i/6%5 < 4) * (i/30 > 0) * (i/30 < 3) * 2 * (1 + 36 + 900)
kernel void stencil(global const int *in, global int *out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * 5 + y) * 6 + x;
    if (x > 0 && x < 5 && y > 0 && y < 4 && z > 0 && z < 3)
        out[i] = in[i - 1] + in[i + 1] + in[i - 6] + in[i + 6] + in[i - 30] + in[i + 30] - 6 * in[i];
}
