// Structs, unions and vectors that are written in part.

typedef struct { char tag; int value; short level; long key; } Record;
typedef struct { float3 origin, direction; float length; } Ray;

// launch field_forgotten global 4 local 4
//   out: long[12]
kernel void field_forgotten(global Record *out) {
    Record r;
    r.tag = 1; r.value = 2; r.key = 4;
    out[get_global_id(0)] = r; // want "uninitialized: 'r'"
}

Record make_record(int n) {
    Record r;
    r.tag = n; r.value = n; r.level = n; r.key = n;
    return r;
}

long key_of(Record r) { return r.key + r.tag; }

// launch by_value global 4 local 4
//   out: long[24]
//   keys: long[4]
//   copies: long[24]
//   expect keys = 2 * i
// then copy_records global 8 local 4
kernel void by_value(global Record *out, global long *keys) {
    int g = get_global_id(0);
    Record pair[2] = {make_record(g), make_record(g + 1)};
    out[g] = pair[g & 1];
    out[4 + g].tag = out[4 + g].level = out[4 + g].value = out[4 + g].key = 1;
    keys[g] = key_of(pair[0]);
}
kernel void copy_records(global const Record *out, global Record *copies) { copies[get_global_id(0)] = out[get_global_id(0)]; }

typedef struct { char tag; short count; } Small;
Small make_small(int n) { Small s; s.tag = n; s.count = n; return s; }

// launch small_by_value global 4 local 4
//   out: int[4]
kernel void small_by_value(global Small *out) { out[get_global_id(0)] = make_small(get_global_id(0)); }

// launch rays global 4 local 4
//   out: float[48]
kernel void rays(global Ray *out) {
    Ray r;
    r.origin.x = r.origin.y = r.origin.z = 1;
    r.direction = normalize(r.origin);
    r.length = length(cross(r.origin, r.direction));
    out[get_global_id(0)] = r;
}

typedef struct { Record records[40]; char used; } Page;

// launch large_struct global 2 local 2
//   out: long[242]
kernel void large_struct(global Page *out) {
    Page page;
    for (int i = 0; i < 40; i++)
        page.records[i] = make_record(i);
    page.used = 40;
    out[get_global_id(0)] = page;
}

typedef struct { int kind; union { char letter; long number; float4 colour; } as; } Variant;

// launch short_member_of_a_union global 4 local 4
//   out: long[16]
kernel void short_member_of_a_union(global Variant *out) {
    Variant v;
    v.kind = 0;
    v.as.letter = 'x';
    out[get_global_id(0)] = v;
}

// launch union_filled_in_part global 4 local 4
//   out: uint[8]
kernel void union_filled_in_part(global uint *out) {
    union { uchar bytes[4]; uint word; } u;
    for (int i = 0; i < 3; i++)
        u.bytes[i] = i;
    out[get_global_id(0)] = u.word & 0xffffff;
    out[4 + get_global_id(0)] = u.word; // want "uninitialized: 'u'"
}

// launch alpha_forgotten global 4 local 4
//   out: float[16]
kernel void alpha_forgotten(global float4 *out) {
    float4 colour;
    colour.xyz = 0.5f;
    out[get_global_id(0)] = colour; // want "uninitialized: 'colour'"
}

// launch fourth_lane_in_a_product global 4 local 4
//   out: float[4]
kernel void fourth_lane_in_a_product(global float *out) {
    float4 v;
    v.xyz = 0.5f;
    out[get_global_id(0)] = dot(v, v); // want "uninitialized: 'v'"
}

// launch unused_lanes global 4 local 4
//   out: float[32]
kernel void unused_lanes(global float4 *out) {
    float4 v, whole;
    int4 exponent;
    v.xy = get_global_id(0) + 0.5f;
    v = pow(sin(v), 2) + clamp(v, 0.0f, 1.0f) + mix(v, v, 0.5f) + fract(v, &whole) + frexp(v, &exponent);
    v += tan(v) + smoothstep(0.0f, 1.0f, v) + native_recip(v) + convert_float4(convert_uchar4_sat_rte(v)) + step(1.0f, v);
    out[get_global_id(0)] = (float4)(v.xy, whole.x, exponent.y);
    out[4 + get_global_id(0)] = shuffle(v, (uint4)(0, 1, get_global_id(0) & 1, 0));
}

// launch unused_integer_lanes global 4 local 4
//   out: int[8]
kernel void unused_integer_lanes(global int2 *out) {
    int4 v;
    v.lo = get_global_id(0) + 1;
    v = 100 / v + 7 % v + mul_hi(v, v) + clz(v) + add_sat(v, v) + convert_int4(abs(v)) + mad24(v, v, v) + (v > 2 ? v : -v);
    out[get_global_id(0)] = v.lo;
}

// launch triples global 4 local 4
//   a: float[16]
//   b: float[12]
//   c: float[16]
kernel void triples(global float3 *a, global float *b, global float3 *c) {
    local float3 tile[4];
    int l = get_local_id(0);
    float3 p;
    p.x = l; p.y = 1; p.z = 2;
    tile[l] = p;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[l] = tile[3 - l];
    vstore3(a[l], l, b);
    event_t e = async_work_group_copy(c, tile, 4, 0);
    wait_group_events(1, &e);
}

// launch third_lane_forgotten global 4 local 4
//   out: float[16]
kernel void third_lane_forgotten(global float3 *out) {
    float3 p;
    p.xy = 1;
    out[get_global_id(0)] = p; // want "uninitialized: 'p'"
}

// launch one_lane_of_a_new_buffer global 4 local 4
//   v: float[16]
//   out: float[4]
//   expect out = 3
// then other_lane global 4 local 4
kernel void one_lane_of_a_new_buffer(global float4 *v, global float *out) {
    int g = get_global_id(0);
    v[g].xz = (float2)(1, 2);
    out[g] = v[g].x + v[g].z;
}
kernel void other_lane(global const float4 *v, global float *out) {
    out[get_global_id(0)] = v[get_global_id(0)].y > 0 ? 3 : 3 + v[0].w; // want "uninitialized: 'v'"
}

// launch any_decided_by_a_written_lane global 4 local 4
//   out: int[4]
//   expect out = 1
kernel void any_decided_by_a_written_lane(global int *out) {
    int4 v;
    v.y = -1;
    out[get_global_id(0)] = any(v) && !all(~v);
}

typedef struct { int count; int items[4]; } Stack;

// launch stack_used_in_part global 4 local 4
//   out: int[4]
//   expect out = i
kernel void stack_used_in_part(global int *out) {
    Stack s, copy;
    s.count = 0;
    for (int i = 0; i <= get_global_id(0); i++)
        s.items[s.count++] = i;
    copy = s;
    out[get_global_id(0)] = copy.items[copy.count - 1];
}

// launch partial_initialisers global 4 local 4
//   out: int[20]
kernel void partial_initialisers(global Stack *out) {
    int rest[64] = {1};
    Stack s = {rest[16 * get_global_id(0)]};
    out[get_global_id(0)] = s;
}
