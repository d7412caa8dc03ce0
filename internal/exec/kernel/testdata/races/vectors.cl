// A buffer whose accesses are all whole vectors has one stamp for each.

// launch distinct global 64 local 32
//   v: int[256] = 0
//   to: int[64] = 63 - i
//   expect v = 63 - i / 4
kernel void distinct(global int4 *v, global const int *to) {
    v[to[get_global_id(0)]] = (int)get_global_id(0);
}

// launch counted_once global 2 local 1
//   v: float[32] = 0
//   out: float[16] = 0
kernel void counted_once(global float16 *v, global float16 *out) {
    if (get_global_id(0) == 0)
        v[1] = 1; // want "data-race: element 1; 1 times"
    else
        *out = v[1]; // rival
}

// launch same_vector global 64 local 32
//   v: long[8] = 0
kernel void same_vector(global long4 *v) {
    v[1] = (long4)(1, 2, 3, 4); // want "data-race: ^warning"
}

// The digests of 0 and 0x101 are equal, so only the memory tells these apart.
// launch last_component_differs global 2 local 2
//   v: int[4] = 0
// launch last_component_differs global 2 local 1
//   v: int[4] = 0
kernel void last_component_differs(global int4 *v) {
    *v = (int4)(7, 7, 7, 0x101 * get_global_id(0)); // want "data-race: ^data race" "data-race: ^data race"
}

// launch component_of_a_vector global 2 local 1
//   v: int[8] = 0
//   out: int = 0
kernel void component_of_a_vector(global int4 *v, global int *out) {
    if (get_global_id(0) == 0)
        v[0] = 1; // want "data-race: 'v'"
    else
        *out = v[0].w + v[1].x; // rival
}

// launch neighbours_in_local_memory global 32 local 32
//   out: uchar[128]
kernel void neighbours_in_local_memory(global uchar4 *out) {
    local uchar4 t[32];
    int l = get_local_id(0);
    t[l] = (uchar)l; // want "data-race: 't'"
    out[l] = t[l ^ 1]; // rival
}
