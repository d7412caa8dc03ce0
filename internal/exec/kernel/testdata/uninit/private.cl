// Private variables that are read before they are written.

// launch accumulator global 4 local 4
//   in: float[16] = i
//   out: float[4]
kernel void accumulator(global const float *in, global float *out) {
    float sum;
    for (int i = 0; i < 4; i++)
        sum += in[4 * get_global_id(0) + i];
    out[get_global_id(0)] = sum; // want "uninitialized: stored to __global argument 'out'; it comes from private variable 'sum'.*; 4 times.*origin"
}

// launch flag global 8 local 4
//   out: int[8] = 0
kernel void flag(global int *out) {
    bool found;
    if (get_global_id(0) != 5)
        found = true;
    if (found) // want `uninitialized: a branch depends .*'found'.*; 1 times from \(5\)`
        out[get_global_id(0)] = 1;
}

// launch loop_counter global 4 local 4
//   in: int[4] = 1
//   out: int[4]
kernel void loop_counter(global const int *in, global int *out) {
    int sum = 0;
    for (int i; i < 4; i++) // want "uninitialized: branch.*'i'"
        sum += 2;
    out[get_global_id(0)] = sum;
}

// launch index global 4 local 4
//   table: int[4] = i
//   out: int[4]
kernel void index(global const int *table, global int *out) {
    int at;
    if (get_global_id(0) > 0)
        at = 1;
    int value = table[at - 1]; // want "uninitialized: the address in __global argument 'table'.*'at'"
    out[get_global_id(0)] = value;
}

// launch pointer global 4 local 4
//   a: int[4] = i
//   out: int[4]
kernel void pointer(global const int *a, global int *out) {
    global const int *p;
    if (get_global_id(0) > 0)
        p = a;
    int value = *p; // want "uninitialized: 'p'"
    out[get_global_id(0)] = value;
}

// launch divisor global 4 local 4
//   out: int[4]
kernel void divisor(global int *out) {
    int count;
    if (get_global_id(0) > 0)
        count = 2;
    int mean = 10 / count;
    out[get_global_id(0)] = mean; // want "uninitialized: 'count'"
}

// launch switch_without_default global 4 local 4
//   out: int[4]
kernel void switch_without_default(global int *out) {
    int g = get_global_id(0), cost;
    switch (g) {
    case 0: cost = 3; break;
    case 1: cost = 5; break;
    case 2: cost = 9; break;
    }
    switch (cost) { // want `uninitialized: branch.*'cost'.*from \(3\)`
    case 3: out[g] = 1; break;
    case 5: out[g] = 2; break;
    default: out[g] = 3;
    }
}

// launch running_minimum global 4 local 4
//   in: float[4] = i + 1
//   out: float[4]
kernel void running_minimum(global const float *in, global float *out) {
    float least;
    for (int i = 0; i < 4; i++)
        least = fmin(least, in[i]);
    out[get_global_id(0)] = least; // want "uninitialized: 'least'"
}

// launch counts global 4 local 4
//   in: int[8] = i
//   out: int[4]
kernel void counts(global const int *in, global int *out) {
    int seen[4];
    for (int i = 0; i < 8; i++)
        seen[in[i] % 4]++;
    out[get_global_id(0)] = seen[get_global_id(0)]; // want "uninitialized: private array 'seen'"
}

// launch cleared_in_part global 8 local 8
//   out: int[8]
kernel void cleared_in_part(global int *out) {
    int w[8];
    for (int i = 0; i < 7; i++)
        w[i] = i;
    out[get_global_id(0)] = w[get_global_id(0)]; // want `uninitialized: 'w'.*; 1 times from \(7\)`
}

// launch no_terminator global 2 local 2
//   out: int[2]
kernel void no_terminator(global int *out) {
    char word[8];
    for (int i = 0; i < 4 + get_global_id(0); i++)
        word[i] = 'a';
    int length = 0;
    while (word[length]) // want "uninitialized: branch.*'word'"
        length++;
    out[get_global_id(0)] = length;
}

// A variable in a loop's body starts anew in each round.
// launch loop_scope global 4 local 4
//   out: int[8]
kernel void loop_scope(global int *out) {
    for (int i = 0; i < 2; i++) {
        int carried, array[4];
        if (i == 0)
            carried = array[get_global_id(0)] = 1;
        out[get_global_id(0)] = carried;                     // want "uninitialized: 'carried'.*; 4 times"
        out[4 + get_global_id(0)] = array[get_global_id(0)]; // want "uninitialized: 'array'.*; 4 times"
    }
}

int sign_of(int x) {
    if (x > 0)
        return 1;
    else if (x < 0)
        return -1;
}

// launch missing_return global 4 local 4
//   out: int[4]
kernel void missing_return(global int *out) {
    out[get_global_id(0)] = sign_of(get_global_id(0) - 2); // want `uninitialized: without returning a value; 1 times from \(2\)`
}

bool intersect(float x, float *distance) {
    if (x < 2)
        return false;
    *distance = x;
    return true;
}

// launch result_not_tested global 4 local 4
//   out: float[4]
kernel void result_not_tested(global float *out) {
    float distance;
    intersect(get_global_id(0), &distance);
    out[get_global_id(0)] = sqrt(distance); // want "uninitialized: 'distance'.*; 2 times"
}

// launch result_tested global 4 local 4
//   out: float[4]
//   expect out = 0, 0, 1, 0
kernel void result_tested(global float *out) {
    float distance;
    out[get_global_id(0)] = intersect(get_global_id(0), &distance) && distance < 3;
}

// launch printed global 1 local 1
//   output "0\n"
kernel void printed(void) {
    int total;
    printf("%d\n", total); // want "uninitialized: printed.*'total'"
}

// launch added_atomically global 4 local 4
//   total: int[1] = 0
kernel void added_atomically(global int *total) {
    int own;
    atomic_add(total, own); // want "uninitialized: 'own'"
}

// launch to_half global 4 local 4
//   out: ushort[4]
kernel void to_half(global half *out) {
    float x;
    vstore_half(x, get_global_id(0), out); // want "uninitialized: 'x'"
}

// launch in_a_chosen_value global 4 local 4
//   out: int[4]
kernel void in_a_chosen_value(global int *out) {
    int limit;
    out[get_global_id(0)] = limit > 2 ? 7 : 9; // want "uninitialized: 'limit'"
}

// launch added_to_large_values global 4 local 4
//   out: int[4]
kernel void added_to_large_values(global int *out) {
    uchar digit;
    int sum = digit + 200;
    out[get_global_id(0)] = sum >> 8; // want "uninitialized: 'digit'"
}

// launch scaled_and_shifted global 4 local 4
//   out: int[4]
kernel void scaled_and_shifted(global int *out) {
    uchar red;
    out[get_global_id(0)] = (77 * red + 150 * get_global_id(0)) >> 8; // want "uninitialized: 'red'"
}

// launch each_work_item_has_its_own global 64 local 4
//   out: int[64]
kernel void each_work_item_has_its_own(global int *out) {
    int g = get_global_id(0), own[4];
    if (g < 60)
        own[g % 4] = 1;
    out[g] = own[g % 4]; // want `uninitialized: 'own'.*; 4 times from \(60\)`
}
