kernel void weigh(global const int *weights, global int *elements) {
    size_t i = get_global_id(0);
    elements[i] *= weights[i % 4];
}
