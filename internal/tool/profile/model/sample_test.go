package model_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/dev/testshort"
	"clinic/internal/dev/validation"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model"
	"clinic/internal/tool/profile/model/sandbox"
)

// quick takes the smallest sample that is steady.
var quick = model.Effort{Most: 1e9, Group: 1e7}

func TestSampledCountersAreNearTheExactOnes(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, body := range map[string]string{
		"a last group that is cut short": "if (i < (1 << 17) - 5) out[i] = in[i];",
		"work that grows along the grid": "float x = 0; for (int k = 0; k < i >> 13; k++) x += in[k + l]; out[i] = x;",
		"blocks that many groups share":  "out[i] = in[get_group_id(0) % 24 * 64 + l];",
		"a gather":                       "out[i] = in[as_uint(in[i]) % 4096];",
	} {
		t.Run(name, func(t *testing.T) {
			c := trial{body: body, global: 1 << 17, in: noise, effort: quick}
			sampled := c.run(t).Kernel
			c.effort = model.Exact
			exact := c.run(t).Kernel
			expect(t, "the sample is marked as one", sampled.Sampled(), true)
			expect(t, "the exact count is not", exact.Sampled(), false)
			if deviation := validation.Deviation(&sampled.Counters, &exact.Counters); deviation > 0.05 {
				t.Errorf("a counter is off by %.0f%%:\n%+v\n%+v", 100*deviation, sampled.Counters, exact.Counters)
			}
		})
	}
}

func TestGroupsThatWaitForEarlierOnesAreSampledInOrder(t *testing.T) {
	k := trial{global: 1 << 16, effort: model.Effort{Most: 1e6, Group: 1e7}, body: `global int *turn = (global int *)out;
		if (l == 0) {
			while (atomic_add(turn, 0) != get_group_id(0)) {}
			atomic_inc(turn);
		}`}.run(t).Kernel
	expect(t, "atomic requests", k.AtomicRequests, 2*1024)
	expect(t, "notes", strings.Contains(strings.Join(k.Notes, ""), "depend on one another"), true)
}

func TestAGroupThatWaitsForALaterOneIsGivenUp(t *testing.T) {
	k := trial{global: 256, effort: model.Exact, body: `global int *arrived = (global int *)out;
		if (l == 0) {
			atomic_inc(arrived);
			while (atomic_add(arrived, 0) < get_num_groups(0)) {}
		}`}.run(t).Kernel
	expect(t, "notes", strings.Contains(strings.Join(k.Notes, ""), "waits for a later one"), true)
}

func TestAnEndlessGroupIsCutShort(t *testing.T) {
	k := trial{global: 64, effort: quick, body: "while (n > 0) out[i] += 1;"}.run(t).Kernel
	expect(t, "notes", strings.Contains(strings.Join(k.Notes, ""), "cut short"), true)
}

// The kernels that test the language and the checks must compute the same after the model has run them.
func TestTheModelLeavesNoTrace(t *testing.T) {
	paths, err := filepath.Glob("../../../exec/kernel/testdata/[bl]*/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no kernels: %v", err)
	}
	d := device.Default()
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			testshort.KeepOneIn(t, 4)
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			kerneltest.CompareForeign(t, string(source), func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
				program, err := model.Compile(k, sandbox.TraitsOf(launch), &d)
				if err != nil {
					return kernel.Result{}, err
				}
				result, err := program.Run(launch, model.Sampled, func(*ir.Pos) data.Place { return data.Place{} })
				if err != nil {
					return kernel.Result{}, err
				}
				expect(t, k.Name+" has a time", result.Kernel.Seconds > 0 && result.Kernel.Seconds < 1, true)
				return k.Run(launch)
			})
		})
	}
}
