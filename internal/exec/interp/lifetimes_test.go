package interp

import (
	"fmt"
	"testing"

	"clinic/internal/compiler/ir/irtest"
)

// The contract's tests show that no register is reused too early.
func TestValuesOfDifferentBlocksShareRegisters(t *testing.T) {
	const conditionals = 100
	text := "func k() {\non0:\nx0:i64 = localid[0]"
	for i := range conditionals {
		text += fmt.Sprintf(`
  c%[1]d:i1 = eq x%[1]d, 3
  branch c%[1]d, step%[1]d, on%[2]d
step%[1]d:
  y%[1]d:i64 = add x%[1]d, 1
  jump on%[2]d
on%[2]d:
  x%[2]d:i64 = phi on%[1]d: x%[1]d, step%[1]d: y%[1]d`, i, i+1)
	}
	compiled, err := Compile(irtest.Parse(t, text+"\nreturn\n}")[0], 32)
	if err != nil {
		t.Fatal(err)
	}
	if registers := compiled.(*program).registers; registers > 8 {
		t.Errorf("%d conditionals in a row take %d registers", conditionals, registers)
	}
}
