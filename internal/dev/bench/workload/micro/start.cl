// Next to nothing: what it costs to start a launch and its groups.
__kernel void start(__global int *out, __local int *room, int never) {
    if (never) {
        room[get_local_id(0)] = never;
        out[get_global_id(0)] = room[0];
    }
}
