package opt

import (
	"fmt"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

// Each pass takes the time of the whole function.
func TestOnePassDecidesAChainOfBranches(t *testing.T) {
	text := "func f() {\non0:\nx0:i64 = add 0, 0"
	for i := range 20 {
		text += fmt.Sprintf(`
  c%[1]d:i1 = eq x%[1]d, %[1]d
  branch c%[1]d, step%[1]d, on%[2]d
step%[1]d:
  y%[1]d:i64 = add x%[1]d, 1
  jump on%[2]d
on%[2]d:
  x%[2]d:i64 = phi on%[1]d: x%[1]d, step%[1]d: y%[1]d`, i, i+1)
	}
	f := irtest.Parse(t, text+"\nnotify[last] true, x20\nreturn\n}")[0]
	numberValues(f)
	for v := range f.Values {
		if v.Op == ir.Notify && !v.Args[1].IsConst(20) {
			t.Errorf("the last value is %v", v.Args[1])
		}
	}
}
