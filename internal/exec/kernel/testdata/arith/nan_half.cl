// flags --checks all,nan
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// launch halves global 1 local 1
//   out: float[3]
//   large: float = 60000
//   expect out[1:3] = 65504, 60000
kernel void halves(global float *out, float large) {
    half h = large;
    half sum = h + h; // want "nan: 'convert_half' makes an infinity"
    out[0] = sum;
    out[1] = convert_half_rtz(2 * large);
    out[2] = h;
}
