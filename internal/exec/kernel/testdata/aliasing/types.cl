// flags --checks all,aliasing

// launch punned global 2 local 2
//   out: int[6] = 0
//   at: int = 2
kernel void punned(global uint *out, int at) {
    int i = get_global_id(0);
    uint words[4] = {0, 0, 0, 0};
    words[1] = 0x11111111;
    ((ushort *)words)[at] = 0x2222;
    out[i] = words[1]; // want "aliasing: 'words' is read as int where it was written as short"
    float f = at;
    out[2 + i] = *(uint *)&f; // want "aliasing: 'f' is read as int where it was written as float"
    out[4 + i] = 1;
    out[i] += ((global float *)out)[4 + i]; // want "aliasing: 'out' is read as float"
}

typedef struct { int count; float weight; } Pair;

// launch allowed global 2 local 2
//   out: int[2]
//   at: int = 1
kernel void allowed(global uint *out, int at) {
    union { float f; uint u; } either;
    either.f = at;
    Pair pair = {1, 2.0f}, copy = pair;
    copy.weight += copy.count;
    int signs[4] __attribute__((aligned(16))) = {1, 2, 3, 4};
    signs[at] = -1;
    local float reused[2];
    int l = get_local_id(0);
    reused[l] = 1;
    ((local int *)reused)[l] = 2;
    uint total = either.u + as_uint(copy.weight) + ((uint *)signs)[at] + ((uchar *)signs)[at] + ((uint4 *)signs)->y;
    out[l] = total + ((local int *)reused)[l];
}

typedef union { float f; int i; } Either;

// launch union_view global 1 local 1
//   words: int[2] = 0
kernel void union_view(global int *words) {
    global Either *view = (global Either *)words;
    view->f = 1;
    words[1] = view->i;
}
