// The first operation that makes a NaN or an infinity.
// flags --checks all,nan

// launch mean_of_nothing global 4 local 4
//   count: float[4] = i
//   out: float[4]
kernel void mean_of_nothing(global const float *count, global float *out) {
    float n = count[get_global_id(0)];
    float mean = n / n; // want `nan: '/' makes a NaN from finite values; 0 / 0 is NaN; 1 times from \(0\)`
    out[get_global_id(0)] = sqrt(mean) * 2;
}

// launch functions global 1 local 1
//   x: float = 100
//   out: float[12]
kernel void functions(float x, global float *out) {
    out[0] = sqrt(-x);            // want `nan: sqrt\(-100\) is NaN`
    out[1] = exp(x);              // want "nan: 'exp' makes an infinity"
    out[2] = log(x - 100);        // want "nan: 'log' makes an infinity"
    out[3] = acos(x);             // want "nan: 'acos' makes a NaN"
    out[4] = pow(-x, 0.5f);       // want `nan: pow\(-100, 0.5\)`
    out[5] = rsqrt(x - 100);      // want `nan: rsqrt\(0\) is \+Inf`
    out[6] = native_divide(x, 0); // want "nan: infinity"
    out[7] = x * 1e37f + 1;       // want "nan: infinity"
    out[8] = fmod(x, 0);          // want "nan: 'fmod'"
    out[9] = (double)x * 1e300;   // want "nan: infinity"
    out[10] = dot((float2)(x * 1e30f), (float2)(x * 1e30f)); // want "nan: infinity"
}

// launch sentinels global 4 local 4
//   in: float[4] = i
//   out: float[4]
//   expect out = 0
kernel void sentinels(global const float *in, global float *out) {
    float least = INFINITY, missing = nan(0u);
    for (int i = 0; i < 4; i++)
        least = fmin(least + 1, in[i] + fmax(missing * 2, 0));
    out[get_global_id(0)] = least - 3 + exp(-INFINITY);
}

// launch no_steps_inside_built_ins global 1 local 1
//   x: float = 1e30
//   out: float[4]
kernel void no_steps_inside_built_ins(float x, global float *out) {
    out[0] = hypot(x, x);
    out[1] = length((float3)(x));
    out[2] = normalize((float3)(x - x)).x;
    out[3] = tanh(x);
}

// launch unwritten_lanes global 1 local 1
//   out: float[2]
kernel void unwritten_lanes(global float2 *out) {
    float4 v;
    v.xy = 2;
    *out = (1 / v + log(v)).xy;
}

// launch triples global 1 local 1
//   v: float[4] = 1, 2, 4, 0
//   expect v[0:3] = 1, 0.5, 0.25
kernel void triples(global float3 *v) { *v = 1 / *v; }
