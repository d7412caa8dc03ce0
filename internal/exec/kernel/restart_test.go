package kernel_test

import (
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

// The number of rounds is in memory, so that the prover cannot know it.
const roundsFromMemory = `global uint launches;
kernel void k(global uint *data) {
    uint before = data[1]++ + launches++;
    printf("once");
    data[4] = 0;
    uint x = 1;
    for (uint round = 0; round < data[0]; round++)
        x = x * 3 + 1;
    data[2] = before;
    data[3] = x;
}`

func TestOnlyALongGroupStartsAgainAsMachineCode(t *testing.T) {
	code := kerneltest.Compile(t, roundsFromMemory, "-cl-std=CL2.0")
	for _, rounds := range []uint32{1 << 24, 0} {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		plan := ""
		k := loadShowingPlans(t, code, options.Auto, llvm.Host(), &plan)
		data := []uint32{rounds, 10, 0, 0}
		result, err := k.Run(over(data, 1, 1))
		if err != nil {
			t.Fatal(err)
		}
		if isCompiled := plan != ""; isCompiled != (rounds > 0) {
			t.Errorf("with %d rounds, the plan is %q", rounds, plan)
		}
		foundOnce := len(result.Findings) == 1 && result.Findings[0].Count == 1
		if data[1] != 11 || data[2] != 10 || string(result.Output) != "once" || !foundOnce || result.Stopped {
			t.Errorf("with %d rounds, the data are %v and the result is %+v", rounds, data, result)
		}
	}
}

// The second attempt must meet neither the stamps of the first, nor its marks of what is written.
func TestARestartLeavesNoRecords(t *testing.T) {
	testshort.Skip(t, "it runs a long loop with every check")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	code := kerneltest.Compile(t, `kernel void k(global uint *data, global uint *fresh) {
    uint i = get_global_id(0), x = i;
    if (i == 0 && fresh[0])
        x++;
    fresh[i] = 1;
    data[2 + (i ^ data[1])] = 1;
    for (uint round = 0; i == 0 && round < data[0]; round++)
        x = x * 3 + 1;
    data[2 + (i ^ data[1])] += x;
}`, "")
	k := loadShowingPlans(t, code, options.Auto, llvm.Host(), new(string))
	data := make([]uint32, 2+64)
	data[0] = 1 << 24
	data[1] = 5
	launch := over(data, 64, 64)
	fresh := memory.Reserve(4*64, false)
	defer fresh.Free()
	launch.Args = append(launch.Args, kernel.Arg{Buffer: &memory.View{Allocation: fresh, Size: fresh.Size()}})
	result, err := k.Run(launch)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Findings) != 1 || result.Findings[0].Kind != finding.Uninitialized {
		t.Errorf("the findings are %+v", result.Findings)
	}
}
