package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

const counters = `func k() {
  object @in global align 4 param 0 buffer
entry:
  n:i32 = read @in, 0, true
  jump header
header:
  i:i32 = phi entry: 0, latch: nexti
  j:i32 = phi entry: 0, latch: nextj
  k:i32 = phi entry: n, latch: nextk
  half:i32 = phi entry: 64, latch: nexthalf
  more:i1 = slt i, 30
  branch more, body, end
body:
  twice:i32 = add n, n
  index:i32 = sub n, i
  wide:i64 = sext index
  offset:i64 = shl wide, 2
  row:i32 = mul i, n
  square:i32 = mul i, i
  sum:i32 = add i, index
  x:i32 = read @in, offset, true
  skip:i1 = eq x, 0
  branch skip, back, check
back:
  less:i32 = sub k, 1
  jump check
check:
  merged:i32 = phi body: k, back: less
  spent:i1 = eq half, 0
  branch spent, end, latch
latch:
  nexti:i32 = add i, 3
  nextj:i32 = add n, j
  nextk:i32 = add merged, 4
  nexthalf:i32 = lshr half, 1
  jump header
end:
  return
}`

func parseLoop(t *testing.T) (sample, *ir.CFG, analysis.Loop) {
	t.Helper()
	s := parse(t, counters)
	cfg := ir.NewCFG(s.f)
	return s, cfg, analysis.NewLoop(cfg, cfg.Loops[0])
}

func TestInvariant(t *testing.T) {
	s, _, loop := parseLoop(t)
	expect(t, "invariant", s.list(loop.Invariant), "n twice")
	sometimes := func(v *ir.Value) bool { return loop.Defines(v) && !loop.InEveryRound(v.Block) }
	expect(t, "not in every round", s.list(sometimes), "less")
}

func TestInductionOf(t *testing.T) {
	s, cfg, _ := parseLoop(t)
	for name, want := range map[string]string{"i": "nexti;", "j": "nextj;", "k": "nextk;less nextk;", "half": "", "merged": ""} {
		induction, ok := analysis.InductionOf(cfg, s.values[name])
		got := ""
		for _, path := range induction.Paths {
			var names []string
			for _, increment := range path {
				names = append(names, s.names[increment.Operation])
			}
			got += strings.Join(names, " ") + ";"
		}
		expect(t, name, got, want)
		if ok != (want != "") || ok && induction.Start != s.values[name].Args[0] {
			t.Errorf("%s: %v, from %v", name, ok, induction.Start)
		}
	}
}

func TestSteps(t *testing.T) {
	s, _, loop := parseLoop(t)
	var steps []string
	for v := range loop.Values {
		if step, known := loop.ConstantStep(v); known {
			steps = append(steps, fmt.Sprint(s.names[v], "=", step))
		}
	}
	expect(t, "constant steps", strings.Join(steps, " "), "i=3 twice=0 index=-3 wide=-3 offset=-12 sum=0 nexti=3")

	inductions := loop.Inductions()
	found := func(v *ir.Value) bool { _, ok := inductions[v]; return ok }
	expect(t, "inductions", s.list(found), "i j index wide offset row nexti nextj")
	constant := func(v *ir.Value) bool { return inductions[v].Constant }
	expect(t, "of those, constant", s.list(constant), "i index wide offset nexti")
}

func TestTripCount(t *testing.T) {
	s, _, loop := parseLoop(t)
	for _, c := range []struct {
		condition string
		limit     int
		want      string
	}{{"more", 10, "10 true"}, {"more", 9, "0 false"}, {"spent", 100, "7 true"}, {"skip", 100, "0 false"}} {
		expect(t, c.condition, fmt.Sprint(loop.TripCount(s.values[c.condition].Block, c.limit)), c.want)
	}
	if !loop.EndsWithin(8) || loop.EndsWithin(7) {
		t.Error("the loop finishes exactly 7 rounds")
	}
}
