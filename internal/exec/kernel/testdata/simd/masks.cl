// Data decides which lanes write, and the others' places must keep what they hold.

// launch some_bytes global 70 local 35
//   in: uchar[70] = i * 7 % 5
//   out: uchar[70] = 200
//   wide: ushort[140] = 999
//   expect out = 200 + (i * 7 % 5 > 2) * (i - 200)
//   expect wide = 999 + (i / 2 * 7 % 5 > 2) * (i / 2 + i % 2 - 999)
kernel void some_bytes(global const uchar *in, global uchar *out, global ushort *wide) {
    int i = get_global_id(0);
    if (in[i] > 2) {
        out[i] += i - 200;
        vstore2((ushort2)(i, i + 1), i, wide);
    }
}

// The idle lanes' places lie far outside, and from the 40th on whole vectors are idle.
// launch some_places global 96 local 48
//   places: int[96] = (i % 3 == 0) * (i < 40) * (1000039 - i) - 1000000
//   out: long[40] = -1
//   bytes: char[40] = -1
//   expect out = (i % 3 == 0) * (40 - i) - 1
//   expect bytes = (i % 3 == 0) * (40 - i) - 1
kernel void some_places(global const int *places, global long *out, global char *bytes) {
    int i = get_global_id(0), at = places[i];
    if (at >= 0) {
        out[at] = i;
        bytes[at] = i;
    }
}
