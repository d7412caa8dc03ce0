package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"clinic/internal/exec/kernel/kerneltest"
)

// TestTangledKernels has short kernels in which the ways from an access to the values that
// decide it are countless. A prover that follows them all does not end.
func TestTangledKernels(t *testing.T) {
	var conditions, limits strings.Builder
	conditions.WriteString("bool t0 = in[g] >= 0, t1 = in[g + 1] >= 0;\n")
	for i := 2; i <= 60; i++ {
		fmt.Fprintf(&conditions, "bool t%d = t%d && t%d && in[%[1]d] >= 0;\n", i, i-1, i-2)
	}
	for i := range 24 {
		fmt.Fprintf(&limits, "int a%d = in[%[1]d];\nif (i > a%[1]d) break;\n", i)
		for j := range i {
			fmt.Fprintf(&limits, "if (a%d != a%d) break;\n", i, j)
		}
	}
	for name, body := range map[string]string{
		"conditions": conditions.String() + "if (t60) out[g] = 1;",
		"limits":     "for (int i = g; i < 4; i += 4) {\n" + limits.String() + "out[i] = 1;\n}",
		"sums":       "long a = g;\n" + strings.Repeat("a += a;\n", 30) + "out[a - ((long)g << 30) + g] = 1;",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kerneltest.Check(t, `// launch k global 4 local 4
//   out: int[4] = 0
//   in: int[64] = 9
//   expect out[0:4] = 1
kernel void k(global int *out, global const int *in) {
int g = get_global_id(0);
`+body+"\n}\n")
		})
	}
}
