package interp_test

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/exec/enginetest"
	"clinic/internal/exec/interp"
)

func TestContract(t *testing.T) {
	for _, width := range []int{1, 7, 32, interp.MaxWidth} {
		t.Run(fmt.Sprint("width", width), func(t *testing.T) {
			enginetest.Run(t, func(f *ir.Function) (engine.Program, error) { return interp.Compile(f, width) })
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"func k() {\nb0:\nreturn\n}", 0, "1 to 64 lanes, not 0"},
		{"func k() {\nb0:\nreturn\n}", 65, "1 to 64 lanes, not 65"},
		{"func k()", 1, "k has no body"},
		{"func k() {\nb0:\nx:tuple = call[sin]\nreturn\n}\nfunc sin()", 1, "cannot run v0:tuple = call[sin]"},
		{"func k() {\nb0:\nx:ptr = inttoptr 1\nreturn\n}", 1, "cannot run v0:ptr = inttoptr 1"},
	} {
		if _, err := interp.Compile(irtest.Parse(t, c.text)[0], c.width); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// launcher returns a function that runs one group, with a work-item for each element of out.
func launcher(tb testing.TB, body string, width int, out []uint32) func() {
	tb.Helper()
	f := irtest.Parse(tb, "func k() {\nobject @out global\nentry:\nid:i64 = localid[0]\nown:i64 = mul id, 4"+body+"\n}")[0]
	program, err := interp.Compile(f, width)
	if err != nil {
		tb.Fatal(err)
	}
	size := [3]uint64{uint64(len(out)), 1, 1}
	launch := &engine.Launch{Grid: engine.Grid{Dimensions: 1, Global: size, Local: size}, Objects: make([]engine.Binding, 2)}
	launch.Objects[1].Memory, launch.Objects[1].Fields[ir.FieldSize] = unsafe.Pointer(&out[0]), 4*size[0]
	return func() {
		runner, err := program.Start(launch, nil)
		if err != nil {
			tb.Fatal(err)
		}
		defer runner.Close()
		runner.Run(0, 1)
	}
}

// After a loop that lanes leave one by one, all of a wavefront read the counter before any writes it.
const countWavefronts = `
  jump loop
loop:
  i:i64 = phi entry: 0, loop: next
  next:i64 = add i, 1
  more:i1 = ult i, id
  branch more, loop, done
done:
  seen:i32 = read @out, 0, true
  counted:i32 = add seen, 1
  write @out, 0, true, counted
  write @out, own, true, counted
  return`

func TestLanesReconvergeInLockstep(t *testing.T) {
	out := make([]uint32, 8)
	launcher(t, countWavefronts, 3, out)()
	if d := cmp.Diff([]uint32{3, 1, 1, 2, 2, 2, 3, 3}, out); d != "" {
		t.Error(d)
	}
}

func TestLaunchesReuseMemory(t *testing.T) {
	run := launcher(t, "\nbarrier 1"+strings.ReplaceAll(countWavefronts, "entry: 0", "entry: id"), 8, make([]uint32, 64))
	// A new runner makes some 50 allocations. The race detector has pools drop a quarter of what they get.
	if allocations := testing.AllocsPerRun(200, run); allocations > 25 {
		t.Errorf("%v allocations a launch", allocations)
	}
}

func TestUnguardedAccessPanics(t *testing.T) {
	out := make([]uint32, 2)
	defer func() {
		if recover() == nil || out[1] != 0 {
			t.Errorf("the write went through: %v", out)
		}
	}()
	launcher(t, "\nwrite @out, 1, true, -1:i32\nreturn", 1, out[:1])()
}

func BenchmarkLoop(b *testing.B) {
	run := launcher(b, `
  jump loop
loop:
  i:i32 = phi entry: 0, loop: next
  x:f32 = read @out, own, true
  y:f32 = fmul x, 0.5
  z:f32 = fadd y, 1
  write @out, own, true, z
  next:i32 = add i, 1
  more:i1 = ult next, 100
  branch more, loop, done
done:
  return`, interp.MaxWidth, make([]uint32, 256))
	for b.Loop() {
		run()
	}
}
