// build -cl-std=CL3.0
// flags --assume-lockstep

// launch own_pixel_in_a_loop global 2 local 2
//   image: int[2] image=2,1,1 = 0
//   out: int[2]
//   rounds: int = 3
kernel void own_pixel_in_a_loop(read_write image1d_t image, global int *out, int rounds) {
    int x = get_global_id(0);
    for (int i = 0; i < rounds; i++) {
        out[x] = read_imagei(image, x).x; // rival
        write_imagei(image, x, i); // want "data-race: the same work-item's read"
    }
}
