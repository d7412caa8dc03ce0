// A struct too large to be copied member by member.
typedef struct { int cells[200]; } Table;

// launch copied_with_a_gap global 2 local 2
//   out: int[400]
kernel void copied_with_a_gap(global Table *out) {
    Table table;
    for (int i = 0; i < 199 + get_global_id(0); i++)
        table.cells[i] = i;
    out[get_global_id(0)] = table; // want "uninitialized: 'table'.*; 1 times from .0."
}
