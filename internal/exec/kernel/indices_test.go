package kernel_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/exec/kernel/kerneltest"
)

var indexPrograms = flag.Uint64("mutation.indices", 24, "how many programs with random indices to run")

// An indexer writes kernels whose accesses are apart, inside their arrays, or to written bytes, only just or not quite.
type indexer struct{ *rand.Rand }

func (r indexer) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

// index is most often a number in a mixed radix, with one digit for the work-item and one for the loop.
func (r indexer) index(id string) string {
	factor, term := r.pick("1", "1", "2", "3", "4", "4", "8", "n"), r.pick("0", "0", "1", "3", "i", "i", "i", "-i", "2 * i", "n", "n * i", "16 * i", "y")
	sum := fmt.Sprintf("%s * %s + %s", factor, id, term)
	return fmt.Sprintf(r.pick("%s", "%s", "%s", "%s", "%s + 16 * y", "%s + 64 * y", "200 - (%s)", "(uchar)(%s)", "(%s) & ~1", "(%s) << 1", "min((int)(%s), 30)"), sum)
}

func (r indexer) guard(id string) string {
	if r.IntN(2) == 0 {
		return "1"
	}
	return r.pick(id, id, id, "l", "y", "w", "i") + r.pick(" < ", " < ", " <= ", " == ", " >= ", " != ") + r.pick("0", "1", "3", "37", "i", "i", "n")
}

func (r indexer) kernel(name string) string {
	var text strings.Builder
	size, rows := 1+r.IntN(8), 1+r.IntN(5)/4
	for range 3 {
		fmt.Fprintf(&text, "// launch %s global %d,%d local %d,%d offset %d,0\n", name, size*[]int{1, 2, 3, 40}[r.IntN(4)], rows, size, rows, r.IntN(4)/3)
		fmt.Fprintf(&text, "//   buffer: int[%s] = i\n//   scratch: int[%[1]s]\n//   n: int = %d\n//   count: int[1] = 0\n", r.pick("32", "64", "256", "256"), r.IntN(9))
	}
	array, id, fence := "buffer", r.pick("g", "g", "(g / 4 * 4 + g % 4)", "(g / 3 * n + g % 3)", "((g >> 1) * 3 + (g & 3))", "w", "(w * get_local_size(0) + l)"), "CLK_GLOBAL_MEM_FENCE"
	if r.IntN(2) == 0 {
		array, id, fence = "scratch", r.pick("l", "l", "g"), "CLK_LOCAL_MEM_FENCE"
	}
	barrier := func() string { return r.pick("", "barrier("+fence+");") }
	written, guard := r.index(id), r.guard(id)
	read := r.pick(written, "("+written+") + "+r.pick("1", "i", "n"), r.index(id))
	fmt.Fprintf(&text, `kernel void %s(global int *buffer, local int *scratch, int n, global int *count) {
    %s g = get_global_id(0), l = get_local_id(0), w = get_group_id(0), y = get_global_id(1);
    for (int j = 0; j < 32 && l == 0 && y == 0; j++)
        if (%[13]s)
            scratch[j] = j;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (%[3]s %s) {
        %s
        if (%s) {
            if (%s[%s] == -1)
                atomic_inc(count);
            %s
        }
        %s
        if (%s)
            %[7]s[%[12]s] = g + 100 * y;
    }
}
`, name, r.pick("int", "uint", "size_t", "short"), r.pick("int", "uint"),
		r.pick("i = 0; i < 1; i++", "i = 0; i < 4; i++", "i = 0; i < n; i += 2", "i = n; i > 0; i /= 2", "i = 4; i > 0; i >>= 1", "i = 1; i <= n; i *= 2", "i = 3; i != 0; i--"),
		barrier(), guard, array, read, r.pick("", array+"["+written+"] = g + 100 * y;"), barrier(),
		r.pick("0", guard, r.guard(id)), written,
		r.pick("1", "j < 8 * n", "j < 16", "j % 2 == 0", "w < 37", "j + w < 50", "buffer[0] == 0"))
	return text.String()
}

// walker writes a kernel in which each work-item walks over a range of its own, or not quite.
func (r indexer) walker(name string) string {
	var text strings.Builder
	for range 3 {
		size := 1 << r.IntN(4)
		fmt.Fprintf(&text, "// launch %s global %d local %d\n", name, size*(1+r.IntN(4)), size)
		fmt.Fprintf(&text, "//   buffer: int[%s] = i %% 7\n//   n: int = %d\n//   count: int[1] = 0\n", r.pick("64", "512", "512"), 1<<r.IntN(4))
	}
	limit := "start + " + r.pick("n", "n", "n + 1", "n - 1", "2 * n")
	end := r.pick(limit, "min((int)("+limit+"), 40)", "max((int)("+limit+"), 6)", limit+" > 40 ? 40 : "+limit, limit+" > 9 ? "+limit+" : 9")
	loop := r.pick(
		"i = start; i < end; i++", "i = start; i <= end; i += 2", "i = start; i < end && i < 50; i++", "i = start; i < end || i < 3; i++",
		"i = start; i < end; i += 1 + (i & 1)", "i = start; i < end; i += i % 3 ? 1 : 2", "i = end; i > start; i--", "i = end + 1; i > start && i > 2; i -= 2",
		"i = g; i < 60; i += get_global_size(0)", "i = g; i < 60; i += get_local_size(0)", "i = g; i < 60; i += get_global_size(0) + 1",
		"i = g; i == g && (g ^ n) > g; i++", "i = g; i == g && (g ^ n) < g; i++", "i = g; i == g && (g ^ 3) > g; i++")
	fmt.Fprintf(&text, `kernel void %s(global int *buffer, int n, global int *count) {
    %s g = get_global_id(0), start = g * %s, end = %s, i;
    int mirror = get_group_id(0) * get_local_size(0) + %s - get_local_id(0);
    if (%s && buffer[mirror] == -1)
        atomic_inc(count);
    barrier(%s);
    buffer[%s] = g;
    for (%s) {
        buffer[i] = g + 100;
        buffer[%s] = g + 200;
    }
}
`, name, r.pick("int", "int", "uint", "size_t"), r.pick("n", "n", "2 * n"), end, r.pick("get_local_size(0) - 1", "get_local_size(0)"), r.pick("0", "0", "1"),
		r.pick("CLK_GLOBAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"), r.pick("g + 400", "g + 400", "g"), loop, r.pick("i", "i", "i ^ n", "g ^ n", "i + 1"))
	return text.String()
}

// TestRandomIndices looks for a proof that removes a check which would have failed.
func TestRandomIndices(t *testing.T) {
	for seed := *mutationSeed; seed < *mutationSeed+sampled(*indexPrograms); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, source := indexer{rand.New(rand.NewPCG(seed, 0))}, "// flags --checks bounds,races,uninit\n"
			for i := range 4 {
				source += r.kernel(fmt.Sprint("k", i)) + r.walker(fmt.Sprint("w", i))
			}
			counts := map[finding.Kind]int{}
			for _, f := range kerneltest.Compare(t, source, target(seed)) {
				counts[f.Kind]++
			}
			t.Logf("found %v in\n%s", counts, source)
		})
	}
}
