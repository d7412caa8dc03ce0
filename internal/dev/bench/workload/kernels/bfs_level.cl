// A node that the search has not reached looks for a neighbour in the frontier.
__kernel void bfs_level(__global int *next, __global const int *starts, __global const int *edges, __global const int *level, int frontier) {
    int node = get_global_id(0), own = level[node];
    if (own > frontier)
        for (int e = starts[node], end = starts[node + 1]; e < end; e++)
            if (level[edges[e]] == frontier) {
                own = frontier + 1;
                break;
            }
    next[node] = own;
}
