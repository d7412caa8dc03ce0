// Operands for which a built-in function has no defined result.

// launch factors global 1 local 1
//   out: int[5]
//   limit: int = 8388608
kernel void factors(global int *out, int limit) {
    out[0] = mul24(limit - 1, -limit);
    out[1] = mul24(2u * limit - 1, 1u);
    out[2] = mul24(limit, 4); // want "undefined: ^warning; mul24 has a factor of more than 24 bits; they are 8388608 and 4"
    out[3] = mad24(2, -limit - 1, 0); // want "undefined: mad24"
    out[4] = mul24(1u, 2u * limit); // want "undefined: 1 and 16777216"
}

// launch ranges global 1 local 1
//   out: float[5]
//   two: int = 2
kernel void ranges(global float *out, int two) {
    out[0] = clamp(5, two, 2);
    out[1] = clamp(5u, (uint)two, 0xffffffffu);
    out[2] = clamp(5, two, 1); // want "undefined: clamp has a lower bound above its upper one; they are 2 and 1"
    out[3] = clamp((float2)0.5f, (float2)(0, two), (float2)1).x; // want "undefined: clamp"
    out[4] = smoothstep(2.0f, (float)two, 1.0f); // want "undefined: smoothstep"
}

// launch no_stride global 4 local 4
//   in: int[4] = 1
//   stride: int = 0
kernel void no_stride(global const int *in, int stride) {
    local int tile[4];
    event_t copied = async_work_group_strided_copy(tile, in, 4, stride, 0); // want "undefined: has a stride of 0"
    wait_group_events(1, &copied);
}

constant sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t normalised = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

// launch samplers global 1 local 1
//   reals: float[4] image=2,2,1 = 1
//   integers: int[4] image=2,2,1 = 1
//   out: float[8]
kernel void samplers(read_only image2d_t reals, read_only image2d_t integers, global float *out) {
    out[0] = read_imagef(reals, plain, (int2)0).x;
    out[1] = read_imagef(reals, normalised, (float2)0).x;
    out[2] = read_imagef(reals, linear, (float2)0).x;
    out[3] = read_imagei(integers, plain, (float2)0).x;
    out[4] = read_imagef(reals, normalised, (int2)0).x; // want "undefined: ^read_imagef has integer coordinates.*1 times"
    out[5] = read_imagef(reals, linear, (int2)0).x; // want "undefined: ^warning.*CLK_FILTER_LINEAR"
    out[6] = read_imagei(integers, linear, (float2)0).x; // want "undefined: ^read_imagei.*cannot be filtered"
    out[7] = read_imagef(reals, repeating, (float2)0).x; // want "undefined: ^read_imagef has a sampler that repeats"
}

// launch formats global 1 local 1
//   output "1 2 0.5 s 1,2 100%\n"
//   output "3\n"
//   output "1,2\n"
//   output "%d\n"
kernel void formats() {
    printf("%hd %lu %g %s %v2hlg 100%%\n", (short)1, 2ul, 0.5f, "s", (float2)(1, 2));
    printf("%d\n", 3l); // want "undefined: ^warning; printf is given a 64-bit integer for %d"
    printf("%v2hld\n", (long2)(1, 2)); // want "undefined: ^printf is given a 64-bit integer for %v2hld"
    printf("%d\n"); // want "undefined: ^printf has no argument for %d"
}

// launch strings global 1 local 1
//   name: char[4] = 0
//   output "odd\n"
//   output "(not a literal string)\n"
kernel void strings(global char *name) {
    printf("%s\n", name[0] ? "even" : "odd");
    printf("%s\n", name); // want "undefined: ^warning; printf is given something for %s that is not a string literal"
}
