// launch mirror global 8,8 local 4,2
//   m: int[64] = i
//   n: int = 8
kernel void mirror(global int *m, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < y) {
        int moved = m[y * n + x];
        m[y * n + x] = m[x * n + y];
        m[x * n + y] = moved;
    }
}
