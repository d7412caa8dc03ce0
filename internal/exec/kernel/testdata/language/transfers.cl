// launch sized_at_run_time global 1 local 1
//   p: uchar[12] = i
//   n: int = 3
//   expect p = 0, 0, 1, 2, 5, 6, 7, 7, 0, 0, 1, 9
kernel void sized_at_run_time(global uchar *p, int n) {
    __builtin_memmove(p + 1, p, n);
    __builtin_memmove(p + 4, p + 5, n);
    __builtin_memcpy(p + 8, p, n);
    __builtin_memset(p + 11, 9, n - 2);
}

// launch too_long global 1 local 1
//   p: uchar[12] = i
//   n: int = 5
kernel void too_long(global uchar *p, int n) {
    int word;
    __builtin_memcpy(&word, p, n); // want "out-of-bounds: write of 1 byte .*'word'"
}
