typedef struct {
    float split;
    int feature, left, right;
} Node;
__kernel void tree_walk(__global int *out, __global const Node *t, __global const float *x) {
    int i = get_global_id(0), n = 0;
    while (t[n].left >= 0)
        n = x[i * 8 + t[n].feature] < t[n].split ? t[n].left : t[n].right;
    out[i] = n;
}
