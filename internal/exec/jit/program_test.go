package jit

import (
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir/irtest"
)

func compileEmpty(t *testing.T, options Options) *Program {
	t.Helper()
	f := irtest.Parse(t, "func f() {\nentry:\nid:i64 = globalid[0]\nlast:i1 = eq id, 1000\nnotify[last] last\nreturn\n}")[0]
	options.Local, options.MaxGroups = [3]uint64{1, 1, 1}, MaxLanes
	p, err := Compile(f, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Release)
	return p
}

// What a runner compiles, a time limit counts as the kernel's.
func TestRunnersCompileNothing(t *testing.T) {
	for groups, pieces := range map[uint64]int{256: 1, 257: 2} {
		p := compileEmpty(t, Options{})
		launch := &engine.Launch{Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{groups, 1, 1}, Local: [3]uint64{1, 1, 1}}, Stop: new(engine.Stop)}
		if err := p.Prepare(&launch.Grid, 0); err != nil {
			t.Fatal(err)
		}
		prepared := len(p.linked)
		runner, err := p.Start(launch, nil)
		if err != nil {
			t.Fatal(err)
		}
		runner.Run(0, groups)
		if runner.Close(); prepared != pieces || len(p.linked) != pieces {
			t.Errorf("%d groups have %d pieces of code before they run, and %d after", groups, prepared, len(p.linked))
		}
	}
}

func TestUnoptimisedCodeKnowsItsFrame(t *testing.T) {
	if p := compileEmpty(t, Options{Unoptimised: "why", Lanes: 2}); p.Unoptimised() != "why" || p.main.stack == 0 || p.main.stack > modestStack {
		t.Errorf("the code is unoptimised as %q, and has a frame of %d bytes", p.Unoptimised(), p.main.stack)
	}
}
