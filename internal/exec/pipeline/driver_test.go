package pipeline

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/core/fault"
)

func newUnit(t *testing.T) *unit {
	t.Helper()
	return unitOf(irtest.Parse(t, "func k() {\nb0:\n  x:i64 = localid[0]\n  y:i64 = add x, x\n  return\n}")[0])
}

var idle = pass{"idle", plain(func(*ir.Function) {}), nil}

func TestAPanicNamesThePassAndTheKernel(t *testing.T) {
	crash := pass{"crash", plain(func(*ir.Function) { panic("on purpose") }), nil}
	err := new(Driver).runStage([]pass{idle, crash}, newUnit(t))
	if err == nil || !strings.HasPrefix(err.Error(), "in pass crash on kernel 'k': panic: on purpose\n") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsForTheUserAreLeftAlone(t *testing.T) {
	want := fault.LimitError("too large")
	for _, run := range []func(*unit) error{func(*unit) error { return want }, func(*unit) error { panic(want) }} {
		err := new(Driver).runStage([]pass{{"refuse", run, nil}}, newUnit(t))
		if !errors.Is(err, want) || err.Error() != want.Error() {
			t.Errorf("got %v", err)
		}
	}
}

func TestVerifyingNamesThePassThatBrokeTheIR(t *testing.T) {
	dropDefinition := func(f *ir.Function) { f.Blocks[0].Values = f.Blocks[0].Values[1:] }
	passes := []pass{idle, {"break", plain(dropDefinition), nil}, idle}
	if err := new(Driver).runStage(passes, newUnit(t)); err != nil {
		t.Errorf("without verifying: %v", err)
	}
	err := (&Driver{Verify: true}).runStage(passes, newUnit(t))
	if err == nil || !strings.Contains(err.Error(), "after pass break on kernel 'k'") {
		t.Errorf("got %v", err)
	}
}

func TestPrintingAndTiming(t *testing.T) {
	passes := []pass{idle, {"other", idle.run, nil}, {"skipped", idle.run, func(*unit) bool { return false }}}
	const (
		printed = `; after pass \w+ on kernel 'k'\nfunc k\(\) \{\n[^;]*`
		timed   = `; +\d+\.\d{3} ms  pass \w+ on kernel 'k'\n`
	)
	for want, d := range map[string]Driver{
		"": {},
		strings.Replace(printed, `\w+`, "other", 1): {PrintAfter: []string{"other", "skipped"}},
		printed + printed: {PrintAfter: []string{All}},
		timed + timed:     {Time: true},
	} {
		var output strings.Builder
		d.Output = &output
		err := d.runStage(passes, newUnit(t))
		if err != nil || !regexp.MustCompile("^"+want+"$").MatchString(output.String()) {
			t.Errorf("%+v gives %v and\n%s", d, err, &output)
		}
	}
}

func TestAPlainDriverAllocatesNothing(t *testing.T) {
	d, u, passes := new(Driver), newUnit(t), []pass{idle, idle}
	if n := testing.AllocsPerRun(10, func() { _ = d.runStage(passes, u) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
