package prove

import (
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

func TestSurplusOfWiderFacts(t *testing.T) {
	const (
		unwritten = "flag:i64 = info[unwritten] @out; some:i1 = ne flag, 0; "
		rows      = "to:i64 = add word, 32; r:i1 = READS @out, to, true; w:i1 = WRITES @out, word, true; "
	)
	racy := unrolled("t#:i1 = WRITES @tile, 0, true", 8)
	leaveUnwritten := func(l *engine.Launch) { l.Objects[outObject].Fields[ir.FieldUnwritten] = 1 }
	for name, c := range map[string]struct {
		body string
		to   change
		want Surplus
	}{
		"nothing":                {"bad:i1 = ult 100, g", setGlobal(12), NoSurplus},
		"a test":                 {"bad:i1 = ult 7, g", setGlobal(12), Tests},
		"a shadow":               {unwritten, leaveUnwritten, Shadows},
		"a shadow beside stamps": {racy + unwritten, leaveUnwritten, Tests},
		"stamps":                 {rows, setGlobal(12), Stamps},
		"stamps beside many":     {racy + rows, setGlobal(12), Shadows},
		"lockstep": {readArgument + "own:i64 = mul l, 4; other:i64 = add own, n; write @tile, own, true, 1:i32; " +
			"r:i32 = read @tile, other, true", setArgument(4), Stamps},
	} {
		r := newTrial(t, declarations+c.body)
		narrow, wide := r.Prove(r.launch), r.Prove(r.changed(c.to))
		if got := r.Surplus(wide, narrow); got != c.want || !wide.Covers(narrow) {
			t.Errorf("%s: the surplus is %d, want %d; covered: %v", name, got, c.want, wide.Covers(narrow))
		}
	}
}
