// The operators ?:, && and || only select, unless an arm accesses memory or has an effect.

float leaky(float x) { return x > 0 ? x : 0.1f * x; }

// launch results_discarded global 8 local 8
//   in: float[8] written[0:5] = 2
//   out: float[5]
//   expect out = 7
kernel void results_discarded(global const float *in, global float *out) {
    int g = get_global_id(0);
    float x = in[g];
    float nested = x < 0 ? -x : x > 6 ? sqrt(x) : leaky(x);
    float joined = x > 0 && x < 6 || g == 9 ? x : exp(x);
    int inside = x > 0 && x < 6;
    if (g < 5)
        out[g] = leaky(x) + nested + joined + inside;
}

// launch results_used global 8 local 8
//   in: float[8] written[0:5] = 2
//   out: float[8]
//   other: float[8] = 0
//   a: float = 1
//   b: float = 2
kernel void results_used(global const float *in, global float *out, global float *other, float a, float b) {
    int g = get_global_id(0);
    float x = in[g];
    float chosen = x > 0 ? a + 1 : b;
    float joined = g != 6 && x > 0 ? a + 1 : b;
    global float *target = x > 0 ? out : other;
    out[g] = chosen; // want `uninitialized: stored.*'in'.*; 3 times`
    out[g] = joined; // want `uninitialized: stored.*'in'.*; 2 times`
    target[g] = 1;   // want `uninitialized: address.*'in'.*; 3 times`
}

// launch only_one_round_is_unsure global 1 local 1
//   in: int[4] written[1:4] = 2
//   out: int[4]
kernel void only_one_round_is_unsure(global const int *in, global int *out) {
    for (int i = 0; i < 4; i++) {
        int x = in[i];
        int chosen = i < 2 && x > 0 ? i + 1 : -i;
        if (i > 0)
            out[i] = chosen;
    }
}

// launch arms_that_do_more global 8 local 8
//   in: float[8] written[0:5] = 2
kernel void arms_that_do_more(global const float *in) {
    float x = in[get_global_id(0)];
    float loaded = x > 0 ? in[0] : 0;      // want "uninitialized: branch"
    int printed = x > 3 ? printf("x") : 0; // want "uninitialized: branch"
    if (x < 0)                             // want "uninitialized: branch"
        x = 0;
}
