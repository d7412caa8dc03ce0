// Atomic operations, alone and mixed with plain accesses.

// launch histogram global 128 local 32
//   in: uchar[128] = i
//   bins: int[8] = 0
//   expect bins = 16
kernel void histogram(global const uchar *in, global int *bins) {
    local int own[8];
    int l = get_local_id(0);
    if (l < 8)
        own[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[in[get_global_id(0)] % 8]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        atomic_add(&bins[l], own[l]);
}

// launch cleared_without_barrier global 32 local 32
//   bins: int[8]
kernel void cleared_without_barrier(global int *bins) {
    local int own[8];
    int l = get_local_id(0);
    if (l < 8)
        own[l] = 0;          // want "data-race: this write and another work-item's atomic update"
    atomic_inc(&own[l / 4]); // rival
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        bins[l] = own[l];
}

// launch read_without_barrier global 32 local 32
//   out: int[1]
kernel void read_without_barrier(global int *out) {
    local int count;
    if (get_local_id(0) == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count); // want "data-race: this atomic update and another work-item's read"
    if (get_local_id(0) == 0)
        *out = count; // rival
}

// launch cleared_by_the_first_item global 64 local 16
//   total: int[1]
kernel void cleared_by_the_first_item(global int *total) {
    if (get_global_id(0) == 0)
        *total = 0; // want "data-race: different work-groups"
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(total); // rival
}

// launch counter_read_back global 32 local 8
//   count: int[1] = 0
//   out: int[32]
kernel void counter_read_back(global int *count, global int *out) {
    atomic_inc(count);              // want "data-race: 'count'"
    out[get_global_id(0)] = *count; // rival
}

// launch append global 64 local 16
//   count: int[1] = 0
//   out: int[32]
//   expect out = 1
kernel void append(global int *count, global int *out) {
    if (get_global_id(0) % 2)
        out[atomic_inc(count)] = 1;
}

// launch reserve_for_the_group global 64 local 16
//   count: int[1] = 0
//   out: int[64]
//   expect out = 1
kernel void reserve_for_the_group(global int *count, global int *out) {
    local int taken, base;
    if (get_local_id(0) == 0)
        taken = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int slot = atomic_inc(&taken);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        base = atomic_add(count, taken);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + slot] = 1;
}

// launch claim global 64 local 16
//   keys: int[8] = -1
//   values: int[8]
//   expect values = 10 * i
kernel void claim(global int *keys, global int *values) {
    int key = get_global_id(0) % 8;
    if (atomic_cmpxchg(&keys[key], -1, key) == -1)
        values[key] = 10 * key;
}

// launch maximum_and_its_place global 32 local 8
//   best: int[1] = -1
//   place: int[1]
kernel void maximum_and_its_place(global int *best, global int *place) {
    int g = get_global_id(0);
    if (atomic_max(best, g / 4) <= g / 4 || g == 0)
        *place = g; // want "data-race: 'place'"
}

// launch add_through_unions global 64 local 16
//   total: float[1] = 0
//   expect total = 32
kernel void add_through_unions(volatile global float *total) {
    union { uint bits; float value; } old, sum;
    do {
        old.value = *total;
        sum.value = old.value + 0.5f;
    } while (atomic_cmpxchg((volatile global uint *)total, old.bits, sum.bits) != old.bits);
}

void add_float(global float *total, float x) {
    int seen = as_int(*total), expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg((global int *)total, expected, as_int(as_float(expected) + x));
    } while (seen != expected);
}

// launch add_from_a_plain_read global 64 local 16
//   total: float[2] = 0
//   expect total = 16
kernel void add_from_a_plain_read(global float *total) {
    add_float(total + get_global_id(0) % 2, 0.5f);
}

// launch add_by_exchange global 64 local 16
//   total: float[1] = 0
//   expect total = 64
kernel void add_by_exchange(global float *total) {
    float rest = 1;
    while ((rest = atomic_xchg(total, atomic_xchg(total, 0.0f) + rest)) != 0.0f)
        ;
}

// launch add_in_local_memory global 32 local 32
//   out: float[1]
//   expect out = 32
kernel void add_in_local_memory(global float *out) {
    local float total;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float old;
    do
        old = total;
    while (atomic_cmpxchg((local int *)&total, as_int(old), as_int(old + 1)) != as_int(old));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        *out = total;
}

// launch wide_and_narrow global 16 local 8
//   words: int[2] = 0
kernel void wide_and_narrow(global int *words) {
    if (get_global_id(0) == 9)
        ((global uchar *)words)[3] = 1; // want "data-race: 'words'"
    else
        atomic_or(words, 1); // rival
}

// launch neighbouring_word global 16 local 8
//   words: int[2] = 0
//   expect words = 16, 9
kernel void neighbouring_word(global int *words) {
    if (atomic_inc(words) == 3)
        words[1] = 9;
}
