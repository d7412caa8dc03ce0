#pragma OPENCL FP_CONTRACT OFF

float draw(uint *state) {
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) * 0x1p-24f;
}

__kernel void monte_carlo(__global uint *hits, int draws) {
    uint state = get_global_id(0) * 2654435761u, inside = 0;
    for (int i = 0; i < draws; i++) {
        float x = draw(&state), y = draw(&state);
        if (x * x + y * y < 1)
            inside++;
    }
    hits[get_global_id(0)] = inside;
}
