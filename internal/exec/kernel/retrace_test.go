package kernel_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/memory"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
)

func TestRetraceFindsWhatCanStillBeKnown(t *testing.T) {
	words := func(first, end uint64) []memory.Range { return []memory.Range{{Start: 4 * first, End: 4 * end}} }
	for _, c := range []struct {
		body      string
		indexLost bool
		whole     bool
		want      kernel.Footprint // of p
	}{
		{"p[i + 4] = p[i];", true, true, kernel.Footprint{Read: words(0, 4), Written: words(4, 8)}},
		{"int j[] = {8, 9, 10, 11}; p[j[i]] = 1;", true, true, kernel.Footprint{Written: words(8, 12)}},
		{"p[i + 14] = 1;", true, true, kernel.Footprint{Written: words(14, 16)}},
		{"p[index[i]] = 1;", false, true, kernel.Footprint{Written: words(2, 6)}},
		{"p[index[i]] = 1; p[i + 8] = 1;", true, false, kernel.Footprint{Written: words(8, 12)}},
		{"if (p[i] == 0) p[i] = 1;", false, false, kernel.Footprint{Read: words(0, 4)}},
		{"while (p[i] < 3) p[i]++; p[i + 4] = 1;", false, false, kernel.Footprint{Written: words(4, 8)}},
		{"p[4 + atomic_inc(p)] = 1;", false, false, kernel.Footprint{Read: words(0, 1), Written: words(0, 1)}},
		{"local int t[4]; t[i] = i + 1; barrier(1); p[t[3 - i]] = 1;", false, false, kernel.Footprint{}},
	} {
		source := "kernel void k(global int *p, global int *index) { int i = get_global_id(0); " + c.body + " }"
		onEachEngine(t, source, func(t *testing.T, k *kernel.Kernel) {
			t.Helper()
			p := make([]uint32, 16)
			launch := over(p, 4, 4)
			launch.Args = append(launch.Args, over([]uint32{5, 4, 3, 2}, 1, 1).Args...)
			lost := func(param int) bool { return param == 1 && c.indexLost }
			got, err := k.Retrace(launch, lost)
			if err != nil {
				t.Fatal(err)
			}
			if difference := cmp.Diff(c.want, got[0]); difference != "" || k.CanRetrace(launch, lost) != c.whole {
				t.Errorf("%s: want the whole footprint: %t; -want +got:\n%s", c.body, c.whole, difference)
			}
			if slices.Max(p) != 0 {
				t.Errorf("%s: the buffer has changed to %v", c.body, p)
			}
		})
	}
}

func TestRetraceAgreesWithTheRecordOfRandomKernels(t *testing.T) {
	testshort.Skip(t, "it runs each of many kernels four times")
	for seed := *firstSeed; seed < *firstSeed+*programs/6; seed++ {
		kerneltest.CompareDebugged(t, random.Source(seed, kernelsPerProgram), runAndRetrace)()
	}
}

func runAndRetrace(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
	launch.WantFootprints = true
	result, err := k.Run(launch)
	retraced, retraceErr := k.Retrace(launch, k.Writes)
	extents, extentsErr := k.Extents(launch, k.Writes)
	if err := errors.Join(err, retraceErr, extentsErr); err != nil {
		return result, err
	}
	for i, recorded := range result.Footprints {
		isPart := covers(recorded.Read, retraced[i].Read) && covers(recorded.Written, retraced[i].Written)
		if !isPart || k.CanRetrace(launch, k.Writes) && !cmp.Equal(recorded, retraced[i]) {
			return result, fmt.Errorf("argument %d: recorded %v, but retraced %v", i, recorded, retraced[i])
		}
		if !covers(extents[i].Read, retraced[i].Read) || !covers(extents[i].Written, retraced[i].Written) {
			return result, fmt.Errorf("argument %d: retraced %v, beyond the extents %v", i, retraced[i], extents[i])
		}
	}
	result.Footprints = nil
	return result, nil
}

func covers(ranges, parts []memory.Range) bool {
	return !slices.ContainsFunc(parts, func(part memory.Range) bool {
		return !slices.ContainsFunc(ranges, func(r memory.Range) bool { return r.Contains(part) })
	})
}
