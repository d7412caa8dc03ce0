// An array inside a struct has bounds of its own, unless it is the last member and may be a tail of any length.

typedef struct { int used; int slot[4]; int owner; } Cell;
typedef struct { int id; Cell cells[2]; int end; } Shelf;
typedef struct { float position[3]; float mass; } Body;
typedef struct { int words[100]; } Page;

// launch append global 4 local 4
//   cells: int[24] = (i == 6) * 4
kernel void append(global Cell *cells) {
    global Cell *cell = &cells[get_global_id(0)];
    cell->slot[cell->used] = 77; // want `out-of-bounds: write of 4 bytes .*slot.*; element 4 is past the end: .* 0 to 3 .*; 1 times from \(1\)`
}

// launch before_the_member global 2 local 2
//   cells: int[12] = 0
//   out: int[2]
kernel void before_the_member(global const Cell *cells, global int *out) {
    int i = get_global_id(0);
    out[i] = cells[1].slot[i - 1]; // want `out-of-bounds: element -1 is before the start: .* 0 to 3 .*; 1 times from \(0\)`
}

// launch private_member global 5 local 5
//   out: int[5]
kernel void private_member(global int *out) {
    Cell cell = {0, {1, 2, 3, 4}, 5};
    out[get_global_id(0)] = cell.slot[get_global_id(0)]; // want `out-of-bounds: slot.*; 1 times from \(4\)`
}

// launch private_member_constant_index global 1 local 1
//   out: float
kernel void private_member_constant_index(global float *out) {
    Body body = {{1, 2, 3}, 4};
    *out = body.position[3]; // want "out-of-bounds: element 3 is past the end: .* 0 to 2"
}

// launch local_first_member global 4 local 4
kernel void local_first_member(void) {
    local Body body;
    body.position[get_local_id(0)] = 0; // want `out-of-bounds: position.*; 1 times from \(3\)`
}

constant Body sun = {{1, 2, 3}, 4};

// launch constant_first_member global 4 local 4
//   out: float[4]
kernel void constant_first_member(global float *out) {
    out[get_global_id(0)] = sun.position[get_global_id(0)]; // want `out-of-bounds: position.*; 1 times from \(3\)`
}

// launch member_of_value global 5 local 5
//   cell: int[6] = i
//   out: int[5]
kernel void member_of_value(Cell cell, global int *out) {
    out[get_global_id(0)] = cell.slot[get_global_id(0)]; // want `out-of-bounds: slot.*; 1 times from \(4\)`
}

// launch nested global 3 local 3
//   shelves: int[28] = 0
//   out: int[6]
kernel void nested(global const Shelf *shelves, global int *out) {
    int i = get_global_id(0);
    out[i] = shelves->cells[i].slot[0];         // want `out-of-bounds: 1 times from \(2\)`
    out[3 + i] = shelves->cells[0].slot[i + 3]; // want `out-of-bounds: 2 times from \(1\)`
}

int total(global const int *values, int n) {
    int sum = 0;
    while (n--)
        sum += *values++; // want `out-of-bounds: 1 times from \(1\).*; in total:\d+ < member_passed_on:`
    return sum;
}

// launch member_passed_on global 2 local 2
//   cells: int[12] = 0
//   out: int[2]
kernel void member_passed_on(global const Cell *cells, global int *out) {
    int i = get_global_id(0);
    out[i] = total(cells[i].slot, 4 + i);
}

// Here the member is in bounds, and the struct is not.
// launch struct_past_the_buffer global 3 local 3
//   cells: int[12] = 0
kernel void struct_past_the_buffer(global Cell *cells) {
    cells[get_global_id(0)].slot[1] = 1; // want `out-of-bounds: 'cells'.*; 1 times from \(2\)`
}

// launch copy_from_outside global 3 local 3
//   in: int[12] = 1
//   out: int[18] = 9
//   expect out = i < 12
kernel void copy_from_outside(global const Cell *in, global Cell *out) {
    out[get_global_id(0)] = in[get_global_id(0)]; // want `out-of-bounds: read of 24 bytes .*'in'.*; 1 times from \(2\)`
}

// launch copy_partly_outside global 2 local 2
//   out: int[11] = 9
//   expect out = 1, 2, 3, 4, 5, 6, 9, 9, 9, 9, 9
kernel void copy_partly_outside(global Cell *out) {
    Cell cell = {1, {2, 3, 4, 5}, 6};
    out[get_global_id(0)] = cell; // want `out-of-bounds: write of 24 bytes .*'out'.*; 1 times from \(1\)`
}

// launch long_copy global 3 local 3
//   in: int[299] = i
//   out: int[300] = -1
//   expect out = (i < 200) * i
kernel void long_copy(global const Page *in, global Page *out) {
    Page page = in[get_global_id(0)]; // want `out-of-bounds: read of 400 bytes .*; 1 times from \(2\)`
    out[get_global_id(0)] = page;
}

// A last member may go on as far as its object does, and no further.
// launch last_member global 12 local 12
//   list: int[11] = 0
//   expect list = i > 0
typedef struct { int length; int data[1]; } List;
kernel void last_member(global List *list) {
    list->data[get_global_id(0)] = 1; // want `out-of-bounds: 'list'.*; 2 times from \(10\)`
}

typedef struct { int length; char text[5]; } Word;

// launch tail_of_any_length global 12 local 12
//   word: int[4] = 0
//   list: int[13] = 0
kernel void tail_of_any_length(global Word *word, global List *list) {
    int i = get_global_id(0);
    list[word->length].data[i] = 3;
    struct { List head; int room[11]; } own;
    own.head.data[i] = 4;
}

// launch tail_into_padding global 6 local 6
//   words: int[9] = 0
kernel void tail_into_padding(global Word *words) {
    int i = get_global_id(0);
    Word own;
    local Word shared, row[2];
    struct { Word first; int end; } outer;
    own.text[i] = 1;         // want `out-of-bounds: 'text'.*element 5 is past the end: .* 0 to 4 .*; 1 times from \(5\)`
    shared.text[i] = 1;      // want `out-of-bounds: 'text'.*element 5 is past the end: .* 0 to 4`
    row[1].text[i] = 1;      // want `out-of-bounds: 'text'.*element 5 is past the end: .* 0 to 4`
    outer.first.text[i] = 1; // want `out-of-bounds: 'text'.*element 5 is past the end: .* 0 to 4`
    words[i / 3].text[i] = 1; // want `out-of-bounds: 'text'.*element 5 is past the end: .* 0 to 4`
}
