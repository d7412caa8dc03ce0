// Four independent chains of STEP(x), on the type T.
__kernel void arithmetic(__global T *out, T a, T b, int rounds) {
    T p = a + (T)(get_global_id(0) % 8) / 16, q = p + b, r = q + b, s = r + b;
    for (int i = 0; i < rounds; i++) {
        p = STEP(p);
        q = STEP(q);
        r = STEP(r);
        s = STEP(s);
    }
    out[get_global_id(0)] = p + q + r + s;
}
