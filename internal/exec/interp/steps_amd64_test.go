package interp

import (
	"testing"

	"clinic/internal/compiler/ir"
)

// The other tests reach these routines only on a processor without AVX-512.
func TestRoutinesForAVX2(t *testing.T) {
	if !hasRoutines {
		t.Skip("this processor has no routines")
	}
	run := func(w *wavefront, in *instruction, lanes mask) (done bool) {
		steps := []step{w.stepFor(in), {}}
		return runStepsAVX2(&steps[0], &w.words[0], lanes) == 1
	}
	tested := map[routine]bool{}
	for v := range arithmeticValues {
		compareWithEvaluator(t, v, func(w *wavefront, in *instruction, lanes mask) {
			if run(w, in, lanes) {
				tested[routineFor(v)] = true
			} else {
				w.arithmetic(in, lanes)
			}
		})
	}
	if want := 59; len(tested) != want {
		t.Errorf("%d routines have run, want %d", len(tested), want)
	}

	w := newWavefront(&runner{program: &program{width: MaxWidth, registers: 1}})
	w.vector(0)[41] = 1
	notify := instruction{value: &ir.Value{Op: ir.Notify, Args: []*ir.Value{{Type: ir.I1}}}, args: []register{0}}
	for lanes, skips := range map[mask]bool{1 << 41: false, 1<<41 | 1: false, ^mask(1 << 41): true} {
		if run(w, &notify, lanes) != skips {
			t.Errorf("for the lanes %#x, skipping the notice should be %v", lanes, skips)
		}
	}
}
