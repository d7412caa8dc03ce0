// What a real device does otherwise than the CPU. Each launch costs a build by the driver, so each does much.
// build -cl-std=CL3.0

typedef struct { int head[2]; int tail; } Record;
constant short primes[] = {2, 3, 5, 7};

// The lowest work-item comes last, and a pointer chooses between objects and address spaces.
// launch chosen global 6,4 local 3,2 offset 1,5
//   a: int[20] = i
//   b: int[24] readonly = -i
//   none: null
//   tile: int[6]
//   out: int[24]
//   record: int[3] = 7, 8, 9
kernel void chosen(global int *a, global int *b, global int *none, local int *tile, global int *out, Record record) {
    int i = get_global_linear_id(), l = get_local_linear_id(), own[2] = {5, 6};
    tile[l] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    int *choices[] = {a, b, tile, own, none, 0};
    out[i] = choices[i % 6][i - 3] + record.head[i % 3] + primes[i % 5];
    if (i == 23)
        b[0] = 0;
}

// launch widths global 5 local 5
//   bytes: uchar[83] = i
//   words: uint[40] = 0
//   halves: ushort[5]
//   counts: long[2] = 0
kernel void widths(global uchar *bytes, global uint4 *words, global half *halves, global long *counts) {
    int i = get_global_id(0);
    uint4 whole = vload4(0, (global uint *)bytes + 5 * i), askew = *(global uint4 *)(bytes + 3 * i);
    words[2 * i] = whole.wzyx + ((global uint4 *)bytes)[i + 1].xyzz;
    words[2 * i + 1] = askew / (i - 2) + (uint4)(clz((uchar)i), ctz((short)(4 * i)), (char)(i - 3) >> 1, INT_MIN / (i - 3));
    vstore_half(i / 4.0f, i, halves);
    atom_min(&counts[i / 2], (long)-i);
}

// launch calls global 3 local 3
//   out: float[3]
//   output "0: 0.5 2^1\n1: 0.5 2^2\n2: 0.75 2^2\n"
kernel void calls(global float *out) {
    int i = get_global_id(0), exponent;
    float fraction = frexp(i + 1.0f, &exponent);
    printf("%d: %g", i, fraction);
    printf(" %s^%d\n", "2", exponent);
    out[i] = ldexp(fraction, i) + rint(normalize((float2)(0, i + 1)).y) + convert_char_sat(i * 100.0f);
}

// The last groups are smaller, and the barriers stand in a loop with two ways in.
// launch ragged global 7,3 local 4,2
//   out: int[20]
kernel void ragged(global int *out) {
    local int ring[8];
    int l = get_local_linear_id(), size = get_local_size(0) * get_local_size(1), x = l, rounds = 0;
    if (get_group_id(0) == 1)
        goto count;
pass:
    ring[l] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = ring[(l + 1) % size];
count:
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++rounds < 3)
        goto pass;
    out[get_global_linear_id()] = x;
}

// launch mapped global 16 local 8
//   data: int[16] mapread[2:4] mapwrite[9:12] = i
kernel void mapped(global int *data) { data[get_global_id(0)] = 1; }

// launch pixels global 3,2 local 1,1
//   picture: float[4] image=2,2,1 = 0
kernel void pixels(write_only image2d_t picture) { write_imagef(picture, (int2)(get_global_id(0), get_global_id(1)), 0.5f); }
