__kernel void count_words(__global uint *count, __global const uchar *text, int n) {
    int i = get_global_id(0);
    if (text[i] == ' ' && i + 1 < n && text[i + 1] != ' ')
        atomic_inc(count);
}
