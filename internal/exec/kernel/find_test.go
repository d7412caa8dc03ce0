package kernel_test

import (
	"encoding/binary"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestTheHostIsAskedOnceAboutEachPointer(t *testing.T) {
	const source = `kernel void k(global const ulong *pointers, global int *out) {
		int i = get_global_id(0), sum = 0;
		for (int j = 0; j < 301; j++)
			sum += *(global int *)pointers[(i + j) % 301];
		out[i] = sum;
	}`
	const blocks, items, stray = 300, 64, 1 << 40
	views := map[uint64]*memory.View{}
	pointers := binary.LittleEndian.AppendUint64(nil, stray)
	for n := range uint32(blocks) {
		block := workload.Arg{Kind: workload.Buffer, Size: 4, Data: binary.LittleEndian.AppendUint32(nil, n)}
		view := writtenLaunch(t, workload.Launch{Args: []workload.Arg{block}}).Args[0].Buffer
		views[view.Allocation.Address()] = view
		pointers = binary.LittleEndian.AppendUint64(pointers, view.Allocation.Address())
	}
	args := []workload.Arg{
		{Kind: workload.Buffer, Size: len(pointers), Data: pointers},
		{Kind: workload.Buffer, Size: 4 * items},
	}
	launch := writtenLaunch(t, workload.Launch{Global: []int{items}, Local: []int{items}, Args: args})
	asked := 0
	launch.Find = func(address uint64) *memory.View {
		asked++
		return views[address]
	}

	k := loadShowingPlans(t, kerneltest.Compile(t, source, ""), options.JIT, llvm.Host(), new(string))
	result, err := k.Run(launch)
	if err != nil {
		t.Fatal(err)
	}
	if f := result.Findings; len(f) != 1 || f[0].Kind != finding.OutOfBounds || f[0].Count != items {
		t.Errorf("the findings are %+v", f)
	}
	if sum := binary.LittleEndian.Uint32(launch.Args[1].Buffer.Allocation.Bytes()); sum != blocks*(blocks-1)/2 {
		t.Errorf("the sum is %d", sum)
	}
	if asked != blocks+1 {
		t.Errorf("the host was asked %d times about %d pointers", asked, blocks+1)
	}
}
