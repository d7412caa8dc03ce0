// Structs too large to be copied member by member.

typedef struct { int cells[200]; } Table;

// launch copied_with_a_gap global 2 local 2
//   out: int[400]
// then cells_used global 400 local 8
kernel void copied_with_a_gap(global Table *out) {
    Table table;
    for (int i = 0; i < 199 + get_global_id(0); i++)
        table.cells[i] = i;
    out[get_global_id(0)] = table;
}
kernel void cells_used(global int *out) {
    out[get_global_id(0)]++; // want "uninitialized: 'out'.*; 1 times from .199."
}

// launch counts_not_cleared global 2 local 2
//   out: int[400]
kernel void counts_not_cleared(global Table *out) {
    Table table;
    table.cells[get_global_id(0)]++;
    out[get_global_id(0)] = table; // want "uninitialized: 'table'.*; 2 times"
}

typedef struct { char tag; short level; float3 at; } Entry;
typedef struct { char kind; int count; Entry entries[20]; char last; } Page;

Page make_page(int forgotten) {
    Page page;
    page.kind = 1;
    if (forgotten != 1)
        page.count = 2;
    for (int i = 0; i < 19; i++) {
        page.entries[i].tag = 3;
        if (forgotten != 3 || i != 7)
            page.entries[i].level = 3;
        page.entries[i].at = i;
    }
    if (forgotten != 2)
        page.last = 4;
    return page;
}

// launch member_forgotten global 4 local 4
//   out: int[672]
// then pages_read global 4 local 4
kernel void member_forgotten(global Page *out) {
    Page page = make_page(get_global_id(0));
    out[get_global_id(0)] = page; // want "uninitialized: 'page'.*; 3 times from .1."
}
kernel void pages_read(global Page *out) {
    global Page *page = out + get_global_id(0);
    page->count = page->kind + page->entries[18].level + page->entries[18].at.z;
    page->kind = page->entries[19].tag + 1; // want "uninitialized: 'out'.*; 4 times"
}
