// A recurrence whose constants are doubles by mistake, or floats.
__kernel void slow(__global float *out, __global const float *in, int rounds) {
    float x = in[get_global_id(0)];
    for (int i = 0; i < rounds; i++)
        x = (0.3 * x + 0.2) * x + 0.1;
    out[get_global_id(0)] = x;
}

__kernel void fast(__global float *out, __global const float *in, int rounds) {
    float x = in[get_global_id(0)];
    for (int i = 0; i < rounds; i++)
        x = (0.3f * x + 0.2f) * x + 0.1f;
    out[get_global_id(0)] = x;
}
