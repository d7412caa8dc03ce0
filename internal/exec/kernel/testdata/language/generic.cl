// build -cl-std=CL3.0

void add(int *p, int n) { *p += n; }

// launch every_space global 64 local 32
//   out: int[64] = i
//   expect out = i + 1 + 12 + 103
kernel void every_space(global int *out) {
    local int shared[32];
    int g = get_global_id(0), l = get_local_id(0), own = 100;
    shared[l] = 10;
    int *all[] = {out + g, shared + l, &own};
    for (int i = 0; i < 3; i++) add(all[i], i + 1);
    out[g] += shared[l] + own;
}

int classify(int *p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }

int counter = 5;

// launch tell_apart global 8 local 4
//   out: int[8] = 0
//   fences: int[2]
//   expect out = 1, 2, 4, 1
//   expect fences = 2, 1
kernel void tell_apart(global int *out, global int *fences) {
    local int shared;
    int g = get_global_id(0), own;
    int *p = g % 4 == 0 ? (int *)out : g % 4 == 1 ? (int *)&shared : g % 4 == 2 ? (int *)&own : (int *)&counter;
    *to_global((int *)out + g) = classify(p) + classify(NULL);
    if (g < 2) fences[g] = get_fence(p);
}

// launch built_ins global 1 local 1
//   data: float[8] = i + 0.25
//   expect data = 0.25, 0.25, 0.25, 0.25, 0, 1, 2, 3
kernel void built_ins(global float *data) {
    float *p = data;
    float4 whole;
    vstore4(fract(vload4(0, p), &whole), 0, p);
    vstore4(whole, 1, p);
}

// launch overrun global 4 local 4
kernel void overrun() {
    local int shared[4];
    int own[2], l = get_local_id(0);
    int *p = l < 2 ? (int *)shared : (int *)own;
    p[l] = 1; // want "out-of-bounds: write of 4 bytes .*'own'"
}

// launch race global 4 local 4
//   out: int[4] = 0
kernel void race(global int *out) {
    local int shared;
    int *p = out[0] ? (int *)out + 1 : (int *)&shared;
    *p = get_local_id(0); // want "data-race: .*'shared'"
}
