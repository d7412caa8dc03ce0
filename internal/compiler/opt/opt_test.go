package opt_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/opt"
)

func TestInline(t *testing.T) {
	irtest.Run(t, "testdata/inline", func(f *ir.Function) {
		inlined, err := opt.Inline(f)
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
	if _, err := opt.Inline(f); err == nil || !strings.HasPrefix(err.Error(), "k.cl:3:5: error: 'k' calls itself") {
		t.Errorf("got %v", err)
	}
}

func TestLift(t *testing.T) { irtest.Run(t, "testdata/lift", opt.Lift) }

func TestResolve(t *testing.T) {
	irtest.Run(t, "testdata/resolve", func(f *ir.Function) {
		opt.Resolve(f)
		opt.RemoveDeadCode(f)
	})
}

func TestSimplify(t *testing.T) { irtest.Run(t, "testdata/simplify", opt.Simplify) }
