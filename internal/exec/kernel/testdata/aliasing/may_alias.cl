// flags --checks all,aliasing

typedef int __attribute__((may_alias)) any_int;

// launch exponents global 1 local 1
//   out: int[2] = 0
//   x: float = 1
kernel void exponents(global int *out, float x) {
    float y = x;
    for (int i = 0; __builtin_expect(i < 1, 1); i++)
        out[i] = *(any_int *)&x >> 23;
    out[1] = *(int *)&y >> 23; // want "aliasing: read as int"
}
