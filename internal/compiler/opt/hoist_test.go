package opt_test

import (
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/opt"
)

func TestHoistRepeatableLeavesWhatMayChangeOrFail(t *testing.T) {
	f := irtest.Parse(t, `func k() {
  object @buffer global align 4 param 0 buffer
  object @n constant size 4 align 4 param 1 value
entry:
  id:i64 = globalid[0]
  jump loop
loop:
  i:i32 = phi entry: 0, loop: next
  fixed:i32 = read @n, 0, true
  twice:i32 = add fixed, fixed
  beyond:i32 = read @n, 4, true
  chosen:i32 = read @n, id, true
  changing:i32 = read @buffer, 0, true
  next:i32 = add i, 1
  notify[all] true, beyond, chosen, changing
  more:i1 = ult next, twice
  branch more, loop, done
done:
  return
}`)[0]
	opt.HoistRepeatable(f)
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	before := f.Blocks[0].Values
	if len(before) != 4 || before[1].Op != ir.Read || before[2].Op != ir.Add {
		t.Errorf("only the first read and its sum should have left the loop:\n%v", f)
	}
}
