// As rounds.cl, for a kernel whose barrier is divergent. The race shows only if that is not checked.
// flags --checks races

// The work-items pass the barrier equally often, but not in each round.
// launch barrier_in_an_inner_loop global 2 local 2
kernel void barrier_in_an_inner_loop(void) {
    local int tile[32];
    int l = get_local_id(0);
    for (int s = 4; s > 0; s >>= 1) {
        int waits = 0;
        do
            barrier(CLK_LOCAL_MEM_FENCE);
        while (waits++ < (s == 1 + 3 * l));
        tile[2 - 2 * l + s] = l; // want "data-race: 'tile'"
    }
}
