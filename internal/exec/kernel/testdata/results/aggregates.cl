// Structs, unions and arrays, as variables and as arguments.

typedef struct { char tag; double weight; short pair[2]; float4 colour; } Mixed;
typedef struct { int x, y; } Point;

// launch scalar_arguments global 1 local 1
//   out: double[8]
//   c: char = -3
//   u: ushort = 65535
//   l: long = -1 << 40
//   f: float = 0.25
//   d: double = 1e100
//   v: int[4] = 7, 8, 9, 0
//   w: uchar[16] = i
//   expect out = -3, 65535, -1 << 40, 0.25, 1e100, 7, 9, 15
kernel void scalar_arguments(global double8 *out, char c, ushort u, long l, float f, double d, int3 v, uchar16 w) {
    *out = (double8)(c, u, l, f, d, v.x, v.z, w.sf);
}

// Each work-item has its own copy of an argument.
// launch changed_arguments global 40 local 20
//   out: int[40]
//   p: int[2] = 100, 2000
//   n: int = 5
//   expect out = 2105 + 2 * i
//   expect p = 100, 2000
kernel void changed_arguments(global int *out, Point p, int n) {
    int i = get_global_id(0);
    (&p.x)[i % 2] += i;
    n += i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = p.x + p.y + n;
}

// launch layout global 3 local 3
//   records: uchar[144] = 0
//   out: int[3]
//   expect out = 48
//   expect records[48:68] = 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f, 0, 0, 0xff, 0xff
kernel void layout(global Mixed *records, global int *out) {
    int i = get_global_id(0);
    records[i].tag = i;
    records[i].weight = i;
    records[i].pair[1] = -i;
    out[i] = sizeof(Mixed);
}

Mixed heavier(Mixed m, double by) {
    m.weight += by;
    m.colour.z = m.pair[1];
    return m;
}

// launch passed_and_returned global 9 local 9
//   out: double[9]
//   expect out = 1.5 + 1.5 + 2 * i + 4 + 7 + 'k'
kernel void passed_and_returned(global double *out) {
    local Mixed shared[9];
    int i = get_global_id(0);
    Mixed m = {'k', 1.5, {3, 4}, (float4)7};
    shared[8 - i] = heavier(heavier(m, 8 - i), 8 - i);
    barrier(CLK_LOCAL_MEM_FENCE);
    Mixed n = shared[i];
    out[8 - i] = m.weight + n.weight - 2 * i + 2 * (8 - i) + n.colour.z + m.colour.z + n.tag;
}

// launch chosen_struct global 6 local 6
//   points: int[12] = i
//   expect points = -1, -2, i + 1, i - 1
kernel void chosen_struct(global Point *points) {
    int i = get_global_id(0);
    Point fixed = {-1, -2}, swapped = {points[i].y, points[i].x};
    points[i] = i % 2 ? swapped : fixed;
}

// An initialiser applies anew in each round.
// launch partly_initialised global 5 local 5
//   out: int[5]
//   expect out = 3 * (6 + i)
kernel void partly_initialised(global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int round = 0; round < 3; round++) {
        int counts[200] = {1, 2, [150] = 3};
        counts[40 * i + round] += i;
        for (int k = 0; k < 200; k++)
            sum += counts[k];
    }
    out[i] = sum;
}

// launch punned global 4 local 4
//   out: uint[4]
//   expect out = 0x3f800000 | 0x11 << (8 * i)
kernel void punned(global uint *out) {
    union { float f; uint u; uchar bytes[4]; } x;
    x.f = 1;
    x.bytes[get_global_id(0)] |= 0x11;
    out[get_global_id(0)] = x.u;
}

typedef struct { constant char *name; Point at; } Place;
constant Place places[] = {{"origin", {0, 0}}, {"peak", {3, 40}}};

// launch constant_structs global 2 local 2
//   out: int[2]
//   expect out = 'r', 'e' + 43
kernel void constant_structs(global int *out) {
    Place place = places[get_global_id(0)];
    out[get_global_id(0)] = place.name[1] + place.at.x + place.at.y;
}

// launch doubled global 4 local 4
//   out: int[4] = i
//   expect out = 2 * i
kernel void doubled(global int *out) { out[get_global_id(0)] *= 2; }

// launch calls_a_kernel global 4 local 4
//   out: int[4] = i
//   expect out = 4 * i
kernel void calls_a_kernel(global int *out) {
    doubled(out);
    doubled(out);
}
