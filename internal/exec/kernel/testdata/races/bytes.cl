// Races are to the byte: neighbours in a word, a vector or a struct are apart, and overlaps are not.

// launch bytes_of_a_word global 64 local 16
//   out: uchar[64]
//   expect out = i
kernel void bytes_of_a_word(global uint *out) {
    ((global uchar *)out)[get_global_id(0)] = get_global_id(0);
}

// launch bits_of_a_word global 64 local 16
//   set: uint[2] = 0
kernel void bits_of_a_word(global uint *set) {
    int g = get_global_id(0);
    set[g / 32] |= 1u << g % 32; // want "data-race: 'set'"
}

// launch nibbles global 16 local 16
//   packed: uchar[8] = 0
kernel void nibbles(global uchar *packed) {
    int g = get_global_id(0);
    packed[g / 2] |= 5 << 4 * (g & 1); // want "data-race: 'packed'"
}

// launch word_over_bytes global 16 local 16
//   out: uint[4]
kernel void word_over_bytes(global uint *out) {
    local uint words[4];
    int l = get_local_id(0);
    ((local uchar *)words)[l] = l; // want "data-race: 'words'"
    if (l % 4 == 0)
        out[l / 4] = words[l / 4]; // rival
}

// launch swizzled_halves global 16 local 4
//   out: int[32] = 0
//   expect out = i / 4 * 2 + i % 2
kernel void swizzled_halves(global int4 *out) {
    int g = get_global_id(0);
    if (g & 1)
        out[g / 2].odd = g;
    else
        out[g / 2].even = g;
}

// launch lanes_updated global 16 local 16
//   v: int[16] = i
//   expect v = i + 1
kernel void lanes_updated(global int4 *v) {
    int g = get_global_id(0);
    switch (g & 3) {
    case 0: v[g / 4].x += 1; break;
    case 1: v[g / 4].y++; break;
    case 2: v[g / 4].s2 = v[g / 4].s2 + 1; break;
    case 3: v[g / 4].hi.y += 1;
    }
}

// launch lane_by_index global 16 local 16
//   v: int[16] = 0
//   expect v = i
kernel void lane_by_index(global int4 *v) {
    int g = get_global_id(0);
    v[g / 4][g % 4] = g;
}

// The position is read by all while each updates its own fourth lane.
// launch position_and_density global 8 local 4
//   p: float[32] = i
//   expect p[3:4] = 4 + 5 + 6
kernel void position_and_density(global float4 *p) {
    int g = get_global_id(0);
    float3 next = p[(g + 1) % 8].xyz;
    p[g].w = next.x + next.y + next.z;
}

// launch overlapping_swizzles global 2 local 2
//   v: int[4] = 0
kernel void overlapping_swizzles(global int4 *v) {
    if (get_global_id(0) == 0)
        v->xy = 1; // want "data-race: 'v'"
    else
        v->yz = 2; // rival
}

// launch packed_triples global 8 local 4
//   out: float[24]
//   expect out = i / 3
kernel void packed_triples(global float *out) {
    vstore3((float3)(get_global_id(0)), get_global_id(0), out);
}

// launch four_lanes_on_triples global 8 local 4
//   out: uchar[25]
kernel void four_lanes_on_triples(global uchar *out) {
    int g = get_global_id(0);
    vstore4((uchar4)(g), 0, out + 3 * g); // want "data-race: 'out'"
}

// launch halves global 16 local 8
//   out: ushort[16]
//   expect out = 0x3c00
kernel void halves(global half *out) {
    vstore_half(1.0f, get_global_id(0), out);
}

typedef struct { char flag; short count; int key; float weight; } Entry;

// launch fields global 12 local 12
//   entries: int[12] = 0
kernel void fields(global Entry *entries) {
    int g = get_global_id(0);
    global Entry *e = entries + g / 3;
    if (g % 3 == 0)
        e->flag = 1;
    else if (g % 3 == 1)
        e->count += 2;
    else
        e->key = e->weight;
}

// launch whole_struct_and_field global 8 local 4
//   entries: int[24] = 0
//   out: int[24]
kernel void whole_struct_and_field(global Entry *entries, global Entry *out) {
    int g = get_global_id(0);
    out[g] = entries[(g + 1) % 8]; // rival
    entries[g].key = g + 1;        // want "data-race: 'entries'"
}

// launch structs_differ_in_one_field global 4 local 4
//   best: int[3]
kernel void structs_differ_in_one_field(global Entry *best) {
    Entry e = {1, 2, get_global_id(0), 0.5f};
    *best = e; // want "data-race: this write and another work-item's write"
}

// launch high_words_differ global 4 local 4
//   out: long[1]
kernel void high_words_differ(global long *out) {
    *out = (long)get_global_id(0) << 48; // want "data-race: this write and another work-item's write"
}
