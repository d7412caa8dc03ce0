package transform_test

import (
	"strings"
	"testing"

	"clinic/internal/ir"
	"clinic/internal/ir/irtest"
	"clinic/internal/ir/transform"
)

func TestInline(t *testing.T) {
	irtest.Run(t, "testdata/inline", func(f *ir.Function) {
		inlined, err := transform.Inline(f)
		if err != nil {
			t.Fatal(err)
		}
		*f = *inlined
	})
}

func TestInlineRefusesRecursion(t *testing.T) {
	f := irtest.Parse(t, `func k() {
entry:
  t:tuple = call[k] at k.cl:3:5 in k
  return
}`)[0]
	if _, err := transform.Inline(f); err == nil || !strings.HasPrefix(err.Error(), "k.cl:3:5: error: 'k' calls itself") {
		t.Errorf("got %v", err)
	}
}

func TestLift(t *testing.T) { irtest.Run(t, "testdata/lift", transform.Lift) }

func TestResolve(t *testing.T) {
	irtest.Run(t, "testdata/resolve", func(f *ir.Function) {
		transform.Resolve(f)
		transform.RemoveDeadCode(f)
	})
}

func TestSimplify(t *testing.T) { irtest.Run(t, "testdata/simplify", transform.Simplify) }
