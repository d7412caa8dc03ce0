// An index must stay in its row, unless the array is walked as a whole.

// launch next_column global 4,4 local 4,4
//   out: int[16] = 0
kernel void next_column(global int *out) {
    local int tile[4][4];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y < 3)
        out[4 * y + x] = tile[y][x + 1]; // want "out-of-bounds: a row of .*'tile'; in row .0., element 4 is past the end: .* 0 to 3 .*3 times"
}

// launch other_forms global 1 local 1
//   rows: int[24] = 0
//   out: int[4] = 0
//   past: int = 3
kernel void other_forms(global int (*rows)[3], global int *out, int past) {
    int cube[2][3][4] = {0};
    out[0] = rows[1][past]; // want "out-of-bounds: a row"
    out[1] = cube[past - 3][past][0]; // want "out-of-bounds: a row of .*'cube'"
    out[2] = cube[1][past - 2][past - 4]; // want "out-of-bounds: a row of .*'cube'.*before the start"
    atomic_inc(&rows[past][past]); // want "out-of-bounds: a row"
}

int sum(const int *first, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += first[i];
    return total;
}

// launch whole_walks global 1 local 1
//   out: int[3]
//   one: int = 1
//   expect out = 12, 8, 4
kernel void whole_walks(global int *out, int one) {
    int table[3][4];
    for (int i = 0; i < 12; i++)
        table[0][i] = 1;
    out[0] = sum(&table[0][0], 12);
    out[1] = sum(table[one], 8);
    int4 straddling = vload4(0, &table[one][2]);
    out[2] = straddling.x + straddling.y + straddling.z + straddling.w;
}

typedef struct { int count; int item[4]; } Cell;
typedef struct { int count; int tail[1]; } Header;

// launch last_arrays global 1 local 1
//   cells: int[10] = 0
//   header: int[10] = 0
//   at: int = 4
kernel void last_arrays(global Cell *cells, global Header *header, int at) {
    cells->item[at] = 1; // want "out-of-bounds: member 'item'"
    header->tail[at] = 1;
}

typedef struct { int a, b; } Pair;
typedef struct { int values[8]; } Block;

int first_of(Pair pair) { return pair.a; } // want "out-of-bounds: a row of .*'pairs'.*< wide_and_narrow"

// launch wide_and_narrow global 1 local 1
//   out: int[8]
//   two: int = 2
kernel void wide_and_narrow(global Block *out, int two) {
    int table[4][4] __attribute__((aligned(32)));
    *(int8 *)&table[two][0] = 7;
    *out = *(Block *)table[two];
    Pair pairs[3][2] = {0};
    out->values[0] = first_of(pairs[two - 1][two]);
}
