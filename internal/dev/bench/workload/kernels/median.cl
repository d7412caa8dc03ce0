__kernel void median(__global uchar *out, __global const uchar *in, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    uchar window[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[n++] = in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[i]) {
                uchar t = window[i];
                window[i] = window[j];
                window[j] = t;
            }
    out[y * w + x] = window[4];
}
