// build -cl-std=CL3.0

// launch own_pixel global 4 local 4
//   image: int[4] image=4,1,1 = 0
//   out: int[4]
kernel void own_pixel(read_write image1d_t image, global int *out) {
    int x = get_global_id(0);
    write_imagei(image, x, 5); // want "data-race: the same work-item's read.*atomic_work_item_fence"
    out[x] = read_imagei(image, x).x; // rival
}

// launch own_pixel_after_a_fence global 4 local 4
//   image: int[4] image=4,1,1 = 0
//   out: int[4]
//   expect out = 5
kernel void own_pixel_after_a_fence(read_write image1d_t image, global int *out) {
    int x = get_global_id(0);
    write_imagei(image, x, 5);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[x] = read_imagei(image, x).x;
}

// launch barrier_for_buffers global 4 local 4
//   image: int[4] image=4,1,1 = 0
//   out: int[4]
kernel void barrier_for_buffers(read_write image1d_t image, global int *out) {
    int x = get_global_id(0);
    write_imagei(image, x, x); // want "data-race: add CLK_IMAGE_MEM_FENCE"
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[x] = read_imagei(image, x ^ 1).x; // rival
}

// launch barrier_for_images global 4 local 4
//   image: int[4] image=4,1,1 = 0
//   out: int[4]
//   expect out = i ^ 1
kernel void barrier_for_images(read_write image1d_t image, global int *out) {
    int x = get_global_id(0);
    write_imagei(image, x, x);
    barrier(CLK_IMAGE_MEM_FENCE);
    out[x] = read_imagei(image, x ^ 1).x;
}
