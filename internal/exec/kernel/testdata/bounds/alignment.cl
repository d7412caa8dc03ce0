// A misaligned access is reported, and performed.

// launch odd_row_stride global 4 local 4
//   rows: float[24] = i
//   out: float[16]
//   expect out = i / 4 * 6 + i % 4
kernel void odd_row_stride(global const float *rows, global float4 *out) {
    int r = get_global_id(0);
    out[r] = *(global const float4 *)(rows + 6 * r); // want `misaligned: 16 bytes .*'rows'.*; 2 times from \(1\)`
}

// launch word_in_bytes global 4 local 4
//   out: uchar[20] = 0
//   expect out = 1, 2, 3, 4, 0
kernel void word_in_bytes(global uchar *out) {
    *(global uint *)(out + 5 * get_global_id(0)) = 0x04030201; // want `misaligned: write .*; 3 times from \(1\)`
}

// launch after_a_header global 16 local 16
//   packet: uchar[66] = 1
//   out: int[16]
//   header: int = 2
//   expect out = 0x01010101
// launch after_a_header global 16 local 16
//   packet: uchar[68] = 1
//   out: int[16]
//   header: int = 4
kernel void after_a_header(global const uchar *packet, global int *out, int header) {
    global const int *payload = (global const int *)(packet + header);
    out[get_global_id(0)] = payload[get_global_id(0)]; // want `misaligned: 16 times from \(0\)`
}

// launch atomic global 8 local 4
//   counter: uchar[8] = 0
//   expect counter = 0, 0, 8, 0, 0, 0, 0, 0
kernel void atomic(global uchar *counter) {
    atomic_inc((global int *)(counter + 2)); // want "misaligned: 8 times"
}

// launch local_vector global 2 local 2
//   tile: float[16]
kernel void local_vector(local float *tile) {
    *(local float4 *)(tile + 5 * get_local_id(0)) = 0; // want `misaligned: 'tile'.*; 1 times from \(1\)`
}

// launch private_word global 2 local 2
//   out: int[2]
//   expect out = 0x04030201, 0x05040302
kernel void private_word(global int *out) {
    uchar bytes[8] __attribute__((aligned(4))) = {1, 2, 3, 4, 5, 6, 7, 8};
    out[get_global_id(0)] = *(int *)(bytes + get_global_id(0)); // want `misaligned: 'bytes'.*; 1 times from \(1\)`
}

// launch private_word_constant_offset global 1 local 1
//   out: int
//   expect out = 0x06050403
kernel void private_word_constant_offset(global int *out) {
    uchar bytes[8] __attribute__((aligned(4))) = {1, 2, 3, 4, 5, 6, 7, 8};
    *out = *(int *)(bytes + 2); // want "misaligned: 'bytes'"
}

// vloadN needs only its element's alignment, but it needs that.
// launch vector_load global 4 local 4
//   in: uchar[32] = 0
//   out: float[16]
kernel void vector_load(global const uchar *in, global float4 *out) {
    int i = get_global_id(0);
    out[i] = vload4(0, (global const float *)(in + 2 * i)); // want `misaligned: 2 times from \(1\)`
}

// An access that is out of bounds is not also misaligned.
// launch outside_as_well global 1 local 1
//   out: uchar[8] = 0
//   expect out = 0
kernel void outside_as_well(global uchar *out) {
    *(global int *)(out + 7) = -1; // want "out-of-bounds: write of 4 bytes"
}

// The host's own memory can start anywhere, but a device would get an aligned copy of it.
// launch buffer_starts_off_line global 2 local 2
//   host: float[9] = i
//   in: host[1:9]
//   out: float[8]
//   expect out = i + 1
kernel void buffer_starts_off_line(global const float4 *in, global float4 *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// An atomic instruction across two cache lines would stall the machine.
// launch atomic_across_lines global 256 local 4
//   bytes: uchar[128] = 0
//   expect bytes[62:66] = 0, 1, 0, 0
kernel void atomic_across_lines(global uchar *bytes) {
    atomic_inc((global int *)(bytes + 62)); // want "misaligned: atomic update of 4 bytes"
}
