// Correct kernels that a careless check would complain about.

// launch guarded_tail global 128 local 64
//   in: int[100] = i
//   out: int[100]
//   n: int = 100
//   expect out = 2 * i + 1 - 100 * (i == 99)
kernel void guarded_tail(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    out[i] = in[i] + (i + 1 < n ? in[i + 1] : 0);
}

// launch short_circuit global 12 local 12
//   in: int[8] = i % 2
//   out: int[12]
//   expect out = (i < 8) * (i % 2)
kernel void short_circuit(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = i < 8 && in[i];
}

// launch loop_never_runs global 4 local 4
//   in: null
//   out: int[4]
//   n: int = 0
//   expect out = 0
kernel void loop_never_runs(global const int *in, global int *out, int n) {
    int sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[1000];
    out[get_global_id(0)] = sum;
}

// launch pointers_outside global 4 local 4
//   in: int[4] = i + 1
//   out: int[4]
//   expect out = 10 + i + 1
kernel void pointers_outside(global const int *in, global int *out) {
    global const int *from_one = in - 1, *end = &in[4], *far = in + 1000000;
    int i = get_global_id(0), sum = 0;
    for (global const int *p = end; p-- != in;)
        sum += *p;
    out[i] = sum + from_one[i + 1] + far[-1000000] - end[-4];
}

// launch optional_argument global 4 local 4
//   bias: null
//   out: int[4]
//   expect out = -1
// launch optional_argument global 4 local 4
//   bias: int[4] = i
//   out: int[4]
//   expect out = i
kernel void optional_argument(global const int *bias, global int *out) {
    out[get_global_id(0)] = bias ? bias[get_global_id(0)] : -1;
}

// launch flags_respected global 8 local 4
//   in: int[16] readonly mapread[0:16] = i
//   out: int[16] writeonly mapwrite[8:16] = 0
//   expect out = (i < 8) * i
kernel void flags_respected(global int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// Setting one component does not read the others.
// launch component_of_write_only global 2 local 2
//   out: float[8] writeonly = 0
//   expect out = 2, 1, 0, 3
kernel void component_of_write_only(global float4 *out) {
    out[get_global_id(0)].y = 1;
    out[get_global_id(0)].xw = (float2)(2, 3);
}

// launch passed_twice global 8 local 8
//   in: int[8] = i
//   out: in
//   expect in = 3 * i
kernel void passed_twice(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = 2 * in[i];
    out[i] = in[i] + i;
}

typedef struct { float x, y, z; } Point;
typedef struct { int head[2]; int tail[2]; } Pair;
typedef struct { int count; float grid[2][3]; int end; } Board;
typedef union { uint words[2]; uchar bytes[8]; ulong whole; } Block;

// launch members_as_array global 3 local 3
//   points: float[6] = i
//   out: float[3]
//   expect out = 3 + i
kernel void members_as_array(global const Point *points, global float *out) {
    out[get_global_id(0)] = (&points[1].x)[get_global_id(0)];
}

// launch struct_as_words global 4 local 4
//   pairs: int[4] = i
//   out: int[4]
//   expect out = 2 * i
kernel void struct_as_words(global const Pair *pairs, global int *out) {
    Pair copy = *pairs;
    int i = get_global_id(0);
    out[i] = ((global const int *)pairs)[i] + ((int *)&copy)[i];
}

// launch rows_as_one_array global 6 local 6
//   out: float[6]
//   expect out = 2 * i
kernel void rows_as_one_array(global float *out) {
    float matrix[2][3] = {{0, 1, 2}, {3, 4, 5}};
    Board board = {0, {{0, 1, 2}, {3, 4, 5}}, 0};
    int i = get_global_id(0);
    out[i] = (&matrix[0][0])[i] + (&board.grid[0][0])[i];
}

// launch union_members global 8 local 8
//   out: uchar[8]
//   expect out = i + 1
kernel void union_members(global uchar *out) {
    Block block;
    block.words[0] = 0x04030201;
    block.words[1] = 0x08070605;
    out[get_global_id(0)] = block.bytes[get_global_id(0)];
}

typedef struct { int length; int data[]; } Flexible;
typedef struct __attribute__((packed)) { uchar tag; uint value; } Packed;

// launch flexible_member global 7 local 7
//   list: int[8] = 0
//   expect list = i > 0
kernel void flexible_member(global Flexible *list) {
    list->data[get_global_id(0)] = 1;
}

// launch packed_struct global 4 local 4
//   records: uchar[20] = 9, i / 5, 1, 0, 0
//   out: uint[4]
//   expect out = 256 + i
kernel void packed_struct(global const Packed *records, global uint *out) {
    out[get_global_id(0)] = records[get_global_id(0)].value;
}

// launch unaligned_vector_load global 5 local 5
//   in: float[8] = i
//   out: float[5]
//   expect out = 2 * i + 3
kernel void unaligned_vector_load(global const float *in, global float *out) {
    float4 window = vload4(0, in + get_global_id(0));
    out[get_global_id(0)] = window.x + window.w;
}

// launch aligned_by_hand global 4 local 4
//   bytes: uchar[80] = 0
//   expect bytes = i >= 16
kernel void aligned_by_hand(global uchar *bytes) {
    global uchar16 *aligned = (global uchar16 *)(((size_t)(bytes + 3) + 15) & ~(size_t)15);
    aligned[get_global_id(0)] = 1;
}

// launch tagged_pointers global 4 local 4
//   out: int[4]
//   expect out = 10 + 2 * i
kernel void tagged_pointers(global int *out) {
    local int shared[4];
    int own[4] = {0, 1, 2, 3}, l = get_local_id(0);
    shared[l] = 10 + l;
    size_t a = (size_t)&own[l] | 1, b = (size_t)&shared[l] | 1;
    out[l] = *(int *)(a - 1) + *(local int *)(b - 1);
}

// launch local_scratch_carved_up global 8 local 8
//   out: float[8]
//   scratch: uchar[96]
//   expect out = 7 - i + 0.5
kernel void local_scratch_carved_up(global float *out, local uchar *scratch) {
    local long *keys = (local long *)scratch;
    local float *weights = (local float *)(keys + 8);
    int l = get_local_id(0);
    keys[l] = l;
    weights[l] = 0.5f;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = keys[7 - l] + weights[7 - l];
}

typedef struct Node { global struct Node *next; long value; } Node;

// launch linked_list global 2 local 2
//   last: long[2] = 0, 100
//   middle: long[4] = middle + 16, 1, last, 20
//   head: ulong = middle
//   out: long[2]
//   expect out = 121
kernel void linked_list(ulong head, global long *out) {
    long sum = 0;
    for (global Node *node = (global Node *)head; node; node = node->next)
        sum += node->value;
    out[get_global_id(0)] = sum;
}

// launch wrapping_index_stays_inside global 512 local 64
//   table: int[256] = i
//   out: int[512]
//   start: uint = 1<<32 - 3
//   expect out = (i + 253) % 256 + (i + 250) % 256
kernel void wrapping_index_stays_inside(global const int *table, global int *out, uint start) {
    uint i = get_global_id(0);
    out[i] = table[(start + i) % 256] + table[(uchar)(i + 250)];
}

// launch never_evaluated global 1 local 1
//   in: int = 0
//   out: int
//   expect out = 104
kernel void never_evaluated(global const int *in, global int *out) {
    prefetch(in, 1000);
    *out = sizeof in[100] + (&in[100] - in);
}
