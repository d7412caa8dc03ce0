// What a shuffle or a broadcast takes from an absent work-item counts as unwritten.
// build -cl-std=CL3.0

// launch reduction global 64 local 64
//   out: float[2]
//   expect out = 32
kernel void reduction(global float *out) {
    float sum = 1;
    for (uint distance = get_sub_group_size() / 2; distance > 0; distance /= 2)
        sum += sub_group_shuffle_down(sum, distance);
    if (get_sub_group_local_id() == 0)
        out[get_sub_group_id()] = sum;
}

// launch beyond_the_ends global 40 local 40
//   out: int[40]
kernel void beyond_the_ends(global int *out) {
    int g = get_global_id(0);
    out[g] = sub_group_shuffle_down(g, 1); // want `uninitialized: a sub_group_shuffle_down whose source .*; 2 times from \(31\)`
    out[g] = sub_group_shuffle_up(g, 2);   // want `uninitialized: 4 times from \(0\)`
    out[g] = sub_group_shuffle_xor(g, 8);  // want `uninitialized: 8 times from \(32\)`
    out[g] = sub_group_shuffle(g, g);      // want `uninitialized: 8 times from \(32\)`
    out[g] = sub_group_broadcast(g, 8);    // want `uninitialized: 8 times from \(32\)`
    out[g] = work_group_broadcast(g, 39);
    out[g] = work_group_broadcast(g, 40);  // want `uninitialized: work_group_broadcast.*; 40 times`
}

// launch source_has_left global 32 local 32
//   out: int[32]
kernel void source_has_left(global int *out) {
    int g = get_global_id(0);
    if (g < 3)
        return;
    out[g] = sub_group_shuffle_xor(g, 1); // want `uninitialized: 1 times from \(3\)`
    out[g] = sub_group_non_uniform_broadcast(g, g / 32 + 3);
    out[g] = sub_group_non_uniform_broadcast(g, 2); // want `uninitialized: 29 times`
    out[g] = sub_group_non_uniform_broadcast(g, g); // want "barrier-divergence: non_uniform_broadcast different local ids.*; 28 times"
}
