package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"clinic/internal/exec/kernel/kerneltest"
)

// TestRandomWalks compares the engines on loops in which each work-item goes through a range of its own,
// as the JIT reads ahead in those and writes late. The last ranges stick out of the buffers.
func TestRandomWalks(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+(sampled(*programs)+4)/5; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := "// flags --checks " + []string{"none", "bounds", "all"}[seed%3] + "\n"
			for i := range uint64(4) {
				source += walker{rand.New(rand.NewPCG(seed, i))}.kernel(fmt.Sprint("walk", i))
			}
			if kerneltest.Compare(t, source, target(seed)); t.Failed() {
				t.Log(source)
			}
		})
	}
}

type walker struct{ *rand.Rand }

func (w walker) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w walker) kernel(name string) string {
	const items, room = 128, 100
	element := w.pick("uchar", "ushort", "uint", "ulong")
	count := items*room - w.IntN(2)*w.IntN(2*room)
	out := w.pick("ELEMENT[COUNT] = i * 3", "ELEMENT[COUNT] = i * 3", "in")
	return strings.NewReplacer("ELEMENT", element, "COUNT", fmt.Sprint(count)).Replace(fmt.Sprintf(`
// launch %[1]s global %[2]d local %[3]s
//   in: ELEMENT[COUNT] = i * 7 %% 251
//   out: %[4]s
//   sums: ulong[%[2]d]
//   n: int = %[5]d
kernel void %[1]s(global ELEMENT *in, global ELEMENT *out, global ulong *sums, int n) {
    int id = get_global_id(0), start = id * %[6]d;
    ELEMENT x = id;
    if (%[7]s)
        for (int pass = 0; pass < %[8]s; pass++) {
%[9]s%[10]s        }
    sums[id] = x;
}
`, name, items, w.pick("128", "32", "8"), out, w.IntN(31), room, w.pick("1", "id % 5"), w.pick("1", "2", "id % 3"), w.loop(), w.loop()))
}

func (w walker) loop() string {
	stride := w.pick("1", "1", "2", "3")
	place := func() string { return fmt.Sprintf("[start + %s * i + %s]", stride, w.pick("0", "0", "0", "1", "2")) }
	text := fmt.Sprintf("for (%s i = 0; i < %s; i++) {\n", w.pick("int", "uint", "long"), w.pick("n", "id % 31", "12"))
	for range 1 + w.IntN(3) {
		text += w.pick("", "", "", "", "if (x % 4) ", "if (n & 1) ") + w.pick(
			"x = 3 * x + in"+place(), "x ^= in"+place(), "x += out"+place(), "out"+place()+" = x++", "out"+place()+" = x + i", "out"+place()+" += x",
			"if (x % 16 == 1) break", "if (x % 8 == 2) continue", "if (x % 64 == 3) return", "if (i == n - 3) break",
			"for (int j = 0; j < x % 3; j++) x += in[start + i + j]",
		) + ";\n"
	}
	return text + "}\n"
}
