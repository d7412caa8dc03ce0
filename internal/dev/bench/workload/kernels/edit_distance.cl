__kernel void edit_distance(__global int *out, __global const uchar *words, __constant uchar *wanted) {
    __global const uchar *word = words + 16 * get_global_id(0);
    int row[17];
    for (int j = 0; j <= 16; j++)
        row[j] = j;
    for (int i = 1; i <= 16; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= 16; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (word[i - 1] != wanted[j - 1]));
            diagonal = above;
        }
    }
    out[get_global_id(0)] = row[16];
}
