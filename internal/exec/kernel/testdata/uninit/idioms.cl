// Patterns from real programs that read more than was written.

// launch prefetched_past_the_data global 4 local 4
//   in: int[8] written[0:5] = i
//   out: int[4]
//   expect out = 10
kernel void prefetched_past_the_data(global const int *in, global int *out) {
    int sum = 0, next = in[0];
    for (int i = 0; i < 5; i++) {
        sum += next;
        next = in[i + 1];
    }
    out[get_global_id(0)] = sum;
}

// launch padded_tile global 4,4 local 4,4
//   out: int[16]
//   expect out = i / 4
kernel void padded_tile(global int *out) {
    local int tile[4][5];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * y + x] = tile[x][y];
}

// launch edge_tile_times_zero global 4 local 4
//   out: float[4]
kernel void edge_tile_times_zero(global float *out) {
    local float a[4], b[4];
    int l = get_local_id(0);
    a[l] = l < 3;
    if (l < 3)
        b[l] = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < 4; k++)
        sum = mad(a[k], b[k], sum);
    out[l] = sum; // want "uninitialized: __local array 'b'"
}

// launch place_of_the_best global 4 local 4
//   in: float[4] = -1 - i
//   out: int[8]
kernel void place_of_the_best(global const float *in, global int2 *out) {
    float best = 0;
    int place;
    for (int i = 0; i < 4; i++) {
        place = select(place, i, in[i] > best);
        best = max(best, in[i]);
    }
    out[get_global_id(0)] = (int2)(best, place); // want "uninitialized: 'place'"
}

// launch clamped_index global 4 local 4
//   table: int[4] = i
//   out: int[4]
kernel void clamped_index(global const int *table, global int *out) {
    int at;
    out[get_global_id(0)] = table[clamp(at, 0, 3)]; // want "uninitialized: address.*'at'"
}

// launch float_compared_with_itself global 4 local 4
//   out: int[4]
kernel void float_compared_with_itself(global int *out) {
    float x;
    out[get_global_id(0)] = isnan(x) + signbit(x); // want "uninitialized: 'x'"
}

// launch used_on_two_lines global 4 local 4
//   out: int[8]
kernel void used_on_two_lines(global int *out) {
    int x, g = get_global_id(0);
    out[g] = x;          // want "uninitialized: 'x'"
    out[g + 4] = out[g]; // what is in a buffer has been reported already
}

typedef struct { uint state[2]; uint length; uchar block[8]; } Hash;

void absorb(Hash *h, uchar byte) {
    h->block[h->length++ % 8] = byte;
    if (h->length % 8 == 0)
        for (int i = 0; i < 2; i++)
            h->state[i] = rotate(h->state[i], 5u) + ((uint *)h->block)[i];
}

Hash start_hash(void) {
    Hash h;
    h.state[0] = h.state[1] = h.length = 0;
    return h;
}

// launch hash_with_a_partial_block global 4 local 4
//   out: uint[8]
kernel void hash_with_a_partial_block(global uint *out) {
    int g = get_global_id(0);
    Hash h = start_hash();
    for (int i = 0; i < 3 + 2 * g; i++)
        absorb(&h, i);
    out[g] = h.state[0] ^ h.state[1];
    out[4 + g] = *(uint *)h.block; // want `uninitialized: 'h'.*; 1 times from \(0\)`
}

typedef struct { bool hit; float distance; float3 normal; } Hit;

Hit trace(float x) {
    Hit h;
    if ((h.hit = x > 1)) {
        h.distance = x;
        h.normal = (float3)(0, x, 0);
    }
    return h;
}

float shade(Hit h) { return h.hit ? dot(h.normal, h.normal) / h.distance : 0; }

// launch miss_leaves_fields_unset global 4 local 4
//   out: float[4]
//   expect out = 0, 0, 2, 3
kernel void miss_leaves_fields_unset(global float *out) {
    local Hit hits[4];
    hits[3 - get_local_id(0)] = trace(3 - get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = shade(hits[get_local_id(0)]);
}

typedef struct { bool found; uchar kind; short at; } Answer;

Answer search(int x) {
    Answer a;
    if ((a.found = x & 1))
        a.at = x;
    return a;
}

// launch fields_in_one_word global 4 local 4
//   out: int[4]
//   expect out = -1, 1, -1, 3
kernel void fields_in_one_word(global int *out) {
    Answer a = search(get_global_id(0));
    out[get_global_id(0)] = a.found ? a.at : -1;
}

int ignores(int unused, int used) { return used; }

// launch passed_but_ignored global 4 local 4
//   out: int[4]
//   expect out = 1
kernel void passed_but_ignored(global int *out) {
    int a, b = 1, swapped = a;
    a = b;
    b = swapped;
    out[get_global_id(0)] = ignores(b, a);
}

// launch results_through_pointers global 4 local 4
//   out: float[4]
kernel void results_through_pointers(global float *out) {
    float cosine, whole, lanes[4], x = get_global_id(0) + 0.5f;
    int exponent, quotient, sign;
    float sum = sincos(x, &cosine) + modf(x, &whole) + frexp(x, &exponent) + remquo(x, 2, &quotient) + lgamma_r(x, &sign);
    vstore4((float4)(sum), 0, lanes);
    out[get_global_id(0)] = lanes[get_global_id(0)] + cosine + whole + exponent + quotient + sign;
}

typedef struct { char tag; int value; } Tagged;

// launch padded_argument global 4 local 4
//   t: int[2] = 1, 2
//   out: int[8]
kernel void padded_argument(Tagged t, global Tagged *out) {
    t.value += get_global_id(0);
    out[get_global_id(0)] = t;
}

// launch structs_sorted_in_place global 4 local 4
//   items: int[16]
// then swap_neighbours global 4 local 2
kernel void structs_sorted_in_place(global Tagged *items) {
    for (int i = get_global_id(0); i < 8; i += 4) {
        items[i].tag = i;
        items[i].value = -i;
    }
}
kernel void swap_neighbours(global Tagged *items) {
    global Tagged *pair = items + 2 * get_global_id(0);
    Tagged first = pair[0];
    if (first.value > pair[1].value) {
        pair[0] = pair[1];
        pair[1] = first;
    }
}

typedef struct { float3 position; float3 velocity; int id; } Particle;
typedef struct { Tagged head; Particle particles[3]; char tail[3]; } Nested;

// launch nested_padding global 2 local 2
//   out: int[88]
kernel void nested_padding(global Nested *out) {
    Nested n;
    n.head.tag = n.head.value = 1;
    for (int i = 0; i < 3; i++) {
        n.particles[i].position.x = n.particles[i].position.y = n.particles[i].position.z = i;
        n.particles[i].velocity = 0;
        n.particles[i].id = n.tail[i] = i;
    }
    out[get_global_id(0)] = n;
}

// launch nested_field_forgotten global 2 local 2
//   out: int[88]
kernel void nested_field_forgotten(global Nested *out) {
    Nested n;
    n.head.tag = n.head.value = 1;
    for (int i = 0; i < 3; i++) {
        n.particles[i].position = n.particles[i].velocity = 0;
        n.tail[i] = i;
    }
    out[get_global_id(0)] = n; // want "uninitialized: 'n'"
}

// launch sibling_of_an_unwritten_value global 4 local 4
//   out: int[4]
kernel void sibling_of_an_unwritten_value(global int *out) {
    int unused, wanted, pair[2];
    pair[get_global_id(0) & 1] = wanted;
    pair[~get_global_id(0) & 1] = 1;
    out[get_global_id(0)] = pair[0]; // want "uninitialized: 'wanted'"
}

// launch shadowed_by_an_inner_variable global 4 local 4
//   out: float[4]
kernel void shadowed_by_an_inner_variable(global float *out) {
    float scale;
    if (get_global_id(0) < 4) {
        float scale = 2;
    }
    out[get_global_id(0)] = convert_int_sat(round(scale)); // want "uninitialized: 'scale'"
}

// launch local_memory_is_new_in_each_launch global 4 local 4
//   out: int[4]
//   first: int = 1
// launch local_memory_is_new_in_each_launch global 4 local 4
//   out: int[4]
//   first: int = 0
kernel void local_memory_is_new_in_each_launch(global int *out, int first) {
    local int kept[4];
    if (first)
        kept[get_local_id(0)] = 1;
    out[get_global_id(0)] = kept[get_local_id(0)]; // want "uninitialized: 'kept'.*; 4 times"
}

// launch maximum_not_cleared global 1 local 1
//   best: int[1]
kernel void maximum_not_cleared(global int *best) {
    atomic_max(best, 3); // want "uninitialized: 'best'"
}

// launch cleared_by_a_mask global 4 local 4
//   out: int[8]
//   expect out = 0
kernel void cleared_by_a_mask(global int *out) {
    out[get_global_id(0)] &= 0;
    atomic_and(&out[4 + get_global_id(0)], 0);
}
