// Values that are the same in all lanes of a vector.

// launch vector_at_one_index global 32 local 32
//   in: int[8] = i
//   out: int[32]
//   n: int = 5
//   expect out = 56
kernel void vector_at_one_index(global const int *in, global int *out, int n) {
    int2 v = vload2(0, in + n);
    out[get_global_id(0)] = 10 * v.x + v.y;
}
