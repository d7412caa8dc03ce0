// These kernels count on the lockstep of 32 work-items. Each is a race, but computes what a GPU does.

// launch sum global 128 local 64
//   out: int[4] = 0
//   in: int[128] = 1
//   expect out[0:4] = 32
kernel void sum(global int *out, global const int *in) {
    volatile local int t[64];
    int l = get_local_id(0), lane = l & 31, g = get_global_id(0);
    int large[300]; // which would make narrow vectors the faster ones
    large[in[g]] = in[g];
    t[l] = large[in[g ^ 1]]; // want "data-race: 't'"
    for (int step = 16; step > 0; step /= 2)
        if (lane < step)
            t[l] += t[l + step]; // want "data-race: 't'"
    if (lane == 0)
        out[g / 32] = t[l];
}

// The second wavefront has not run when the first reads its elements.
// launch no_wider global 64 local 64
//   t: int[64] = 0
//   out: int[64] = 0
//   expect out[0:64] = (i >= 32) * 3
kernel void no_wider(global int *t, global int *out) {
    int l = get_local_id(0);
    for (int i = 1; i <= 3; i++) {
        t[l] = i; // want "data-race: 't'"
        out[l] = t[l ^ 32]; // rival
    }
}

// Lanes that end a round early wait for the others.
// launch rounds global 32 local 32
//   t: int[32] = 0
//   out: int[32] = 0
//   expect out[0:32] = (1 - i % 2) * 3
kernel void rounds(global int *t, global int *out) {
    int l = get_local_id(0), round = 0;
    while (round++ < 3) {
        out[l] += t[l ^ 1]; // rival
        if (l % 2 == 0)
            continue;
        t[l] = round; // want "data-race: 't'"
    }
}

// Atomic operations are no race, but their results show the wavefront's size.
// launch tickets global 64 local 64
//   counter: int[1] = 0
//   out: int[64] = 0
//   expect out[0:64] = 32
kernel void tickets(global int *counter, global int *out) {
    int first = atomic_inc(counter);
    out[get_local_id(0)] = atomic_inc(counter) - first;
}

// A wavefront has two rows of this group. Code that was made for one width must not serve another.
// launch rows global 16,2 local 16,2
//   t: int[64] = i
//   width: int = 16
//   expect t[0:32] = (i + 16) % 32
// launch rows global 16,2 local 16,2
//   t: int[64] = i
//   width: int = 20
//   expect t[20:36] = i - 20
// launch rows global 16,2 local 16,2
//   t: int[64] = i
//   width: int = 24
//   expect t[24:40] = i - 24
// launch rows global 16,2 local 16,2
//   t: int[64] = i
//   width: int = 32
//   expect t[32:48] = i - 32
kernel void rows(global int *t, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    t[y * width + x] = t[(1 - y) * width + x]; // want "data-race: 't'" "data-race: 't'" "data-race: 't'" "data-race: 't'"
}
