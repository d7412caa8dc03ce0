// launch block_hash global 8 local 4
//   digests: uint[8]
//   blocks: uint[128] = i * 2654435761
typedef struct { uint a, b, c, d; } State;

void stir(State *s, uint word) {
    uint mixed = rotate(s->a + bitselect(s->d, s->c, s->b) + word, 7u) + s->b;
    *s = (State){s->d, mixed, s->b, rotate(s->c, 30u)};
}

// Integer work on a private array and a private struct, as password hashes do.
kernel void block_hash(global uint *digests, global const uint *blocks) {
    size_t id = get_global_id(0);
    uint w[64];
    for (int i = 0; i < 16; i++)
        w[i] = blocks[id * 16 + i];
    for (int i = 16; i < 64; i++)
        w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u);
    State s = {1, 2, 3, 4};
    for (int i = 0; i < 64; i++)
        stir(&s, w[i]);
    digests[id] = s.a ^ s.b ^ s.c ^ s.d;
}
