// One chain of STEP, in which each round waits for the last.
__kernel void chain(__global float *out, float a, int rounds) {
    __local float cells[1024];
    int id = get_local_id(0);
    float x = a + id;
    cells[id] = x;
    for (int i = 0; i < rounds; i++) {
        STEP;
    }
    out[get_global_id(0)] = x;
}
