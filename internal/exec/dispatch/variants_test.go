package dispatch

import (
	"testing"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
)

func TestWhenAStandInIsReplaced(t *testing.T) {
	f := irtest.Parse(t, "func k() {\nb0:\n  return\n}")[0]
	price := timeToCompile(f.Size())
	for name, c := range map[string]struct {
		surplus     prove.Surplus
		interpreted bool
		spent, next time.Duration
		due         bool
	}{
		"stamps, at first":            {surplus: prove.Stamps, spent: price / 10},
		"stamps, later":               {surplus: prove.Stamps, spent: price / 5, due: true},
		"stamps, before a long one":   {surplus: prove.Stamps, next: price, due: true},
		"shadows":                     {surplus: prove.Shadows, spent: price / 5},
		"shadows, in the interpreter": {surplus: prove.Shadows, interpreted: true, spent: price / 5, due: true},
		"tests":                       {surplus: prove.Tests, spent: price},
		"tests, in the interpreter":   {surplus: prove.Tests, interpreted: true, spent: price},
		"tests, much later":           {surplus: prove.Tests, spent: 5 * price, due: true},
	} {
		d := &Dispatcher{settings: Settings{Engine: options.Auto}}
		standIn := &code{f: f, perOperation: 1}
		if !c.interpreted {
			standIn.machine = &jit.Program{}
		}
		w := &wish{spent: c.spent, standIn: standIn, surplus: c.surplus}
		if due := d.isDue(w, standIn, float64(c.next)); due != c.due {
			t.Errorf("%s: due is %v", name, due)
		}
	}
}
