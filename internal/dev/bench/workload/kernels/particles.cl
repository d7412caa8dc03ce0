typedef struct { float x, y, z, vx, vy, vz, mass; int age; } Particle;

__kernel void particles(__global Particle *out, __global const Particle *in, float step) {
    Particle p = in[get_global_id(0)];
    float3 at = (float3)(p.x, p.y, p.z), v = (float3)(p.vx, p.vy, p.vz) - normalize(at) * step / p.mass;
    at += v * step;
    out[get_global_id(0)] = (Particle){at.x, at.y, at.z, v.x, v.y, v.z, p.mass, p.age + 1};
}
