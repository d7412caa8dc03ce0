package opt_test

import (
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/opt"
)

func TestALibraryFunctionIsInlinedOnlyAsFarAsItsConstantsLead(t *testing.T) {
	f := irtest.Parse(t, `func k() {
entry:
  id:i64 = globalid[0]
  first:tuple = call[choose] 1:i64, id
  x:i64 = extract[0] first
  second:tuple = call[choose] 2:i64, x
  y:i64 = extract[0] second
  notify[result] true, y
  return
}
func choose(i64, i64) (i64) {
entry:
  which:i64 = argument[0]
  x:i64 = argument[1]
  isFirst:i1 = eq which, 1
  branch isFirst, first, second
first:
  square:i64 = mul x, x
  return square
second:
  twice:i64 = add x, x
  return twice
}`)[0]
	inlined, err := opt.InlineLibrary(f, nil)
	if err != nil {
		t.Fatal(err)
	}
	if inlined.Has(ir.Branch) || !inlined.Has(ir.Mul) || !inlined.Has(ir.Add) {
		t.Errorf("the result is\n%v", inlined)
	}
}
