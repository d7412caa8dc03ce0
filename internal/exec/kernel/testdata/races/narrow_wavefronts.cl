// One vector of the processor may have the lanes of several wavefronts.
// build -cl-std=CL3.0
// flags --assume-lockstep --checks races

// launch write_after_local_reads global 36 local 12
//   roles: int[36] = i
//   out: int[36]
__attribute__((intel_reqd_sub_group_size(8)))
kernel void write_after_local_reads(global const int *roles, global int *out) {
    local int value[1];
    int role = roles[get_global_id(0)], seen;
    if (role >= 12 && role < 24)
        seen = value[0]; // rival
    if (role == 20)
        value[0] = 2; // want "data-race: 'value'"
}

// launch write_after_global_reads global 12 local 12
//   roles: int[12] = i
//   value: int[1] = 0
__attribute__((intel_reqd_sub_group_size(8)))
kernel void write_after_global_reads(global const int *roles, global int *value) {
    int role = roles[get_global_id(0)], seen = value[0]; // rival
    if (role == 8)
        value[0] = 2; // want "data-race: 'value'"
}
