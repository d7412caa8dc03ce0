__kernel void kmeans(__global int *nearest, __global const float *points, __constant float *centres, int k, int features) {
    int i = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float d = points[i * features + f] - centres[c * features + f];
            distance += d * d;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[i] = best;
}
