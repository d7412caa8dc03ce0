// A torus, from a launch of one dimension.
__kernel void life(__global uchar *next, __global const uchar *cells, int n) {
    int i = get_global_id(0), x = i % n, y = i / n, around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            around += cells[(y + dy + n) % n * n + (x + dx + n) % n];
    next[i] = around == 3 || (around == 4 && cells[i]);
}
