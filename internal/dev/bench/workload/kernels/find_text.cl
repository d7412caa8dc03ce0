__kernel void find_text(__global uchar *found, __global const char *text, __constant char *pattern, int n, int length) {
    int at = get_global_id(0), matched = 0;
    while (matched < length && at + matched < n && text[at + matched] == pattern[matched])
        matched++;
    found[at] = matched == length;
}
