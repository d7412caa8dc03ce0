__kernel void pagerank(__global float *next, __global const int *starts, __global const int *from, __global const float *rank,
                       __global const int *degree, int n) {
    int node = get_global_id(0);
    if (node >= n)
        return;
    float sum = 0;
    for (int e = starts[node]; e < starts[node + 1]; e++)
        sum += rank[from[e]] / degree[from[e]];
    next[node] = 0.15f / n + 0.85f * sum;
}
