package builtins_test

import (
	"testing"

	"clinic/internal/exec/kernel/kerneltest"
)

func TestAsyncCopies(t *testing.T) {
	t.Parallel()
	kerneltest.Check(t, `
// launch gather global 3,2 local 3,2
//   in: int[40] = i
//   out: int[40] = -1
//   expect out[0:20] = 2 * i
//   expect out[20:26] = 0, -1, -1, 2, -1, -1
kernel void gather(global const int *in, global int *out) {
    local int stage[20];
    event_t events[2];
    events[0] = async_work_group_strided_copy(stage, in, 13, 2, 0);
    events[0] = async_work_group_strided_copy(stage + 13, in + 26, 7, 2, events[0]);
    wait_group_events(1, events);
    events[0] = async_work_group_copy(out, stage, 20, 0);
    events[1] = async_work_group_strided_copy(out + 20, stage, 2, 3, 0);
    wait_group_events(2, events);
}

// launch triples global 2 local 2
//   in: int[12] = i
//   out: int[2]
//   expect out[0:2] = 6, 10
kernel void triples(global const int3 *in, global int *out) {
    local int3 stage[3];
    prefetch(in, 100);
    event_t copied = async_work_group_copy(stage, in, 3, 0);
    wait_group_events(1, &copied);
    out[get_local_id(0)] = stage[get_local_id(0) + 1].z;
}
`)
}

func TestVectorData(t *testing.T) {
	t.Parallel()
	checkOutputs(t, `constant int ints[] = {0, 1, 2, 3, 4, 5, 6};
constant ushort halves[8] __attribute__((aligned(8))) = {0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 1};
int stored(void) { int a[7] = {0}; vstore3((int3)(1, 2, 3), 1, a); return a[2] + 10 * a[3] + 100 * a[5] + 1000 * a[6]; }`, [][2]string{
		{`"%v3hld %v2hld %d", vload3(one, ints), vload2(2, ints + 1), stored()`, "3,4,5 5,6 310"},
		{`"%v3hlg %v3hlg", vload_half3(1, (constant half *)halves), vloada_half3(1, (constant half *)halves)`, "3,4,5 4,5,6"},
		{`"%a", vload_half(7, (constant half *)halves)`, "0x1p-24"},
	})
}
