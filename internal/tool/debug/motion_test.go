package debug_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clinic/internal/core/options"
	"clinic/internal/tool/debug/api"
)

const mirror = `
// launch mirror global 512 local 64
//   in: int[512] = i
//   out: int[512]
//   expect out[0:512] = 2 * (i - i % 64 + 63 - i % 64) + 3
int twice(int x) {
    int doubled = 2 * x;

    return doubled;
}
kernel void mirror(global const int *in, global int *out) {
    local int tile[64];
    int id = get_local_id(0);
    tile[id] = twice(in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = tile[63 - id];
    for (int k = 0; k < 3; k++)
        sum += k;
    out[get_global_id(0)] = sum;
}`

func TestStepsForwardsAndBackwards(t *testing.T) {
	r := start(t, mirror, api.Config{Breakpoints: []api.Breakpoint{{ID: 1, Function: "mirror", Filter: only(130)}}})
	r.move(api.Continue, api.AtBreakpoint, 130, "int id")
	r.equal(r.stop.Group, "[2 0 0]")
	r.move(api.StepOver, api.Stepped, 130, "tile[id] =")
	r.move(api.StepInto, api.Stepped, 130, "int doubled")
	stack := must(r, func() ([]api.Frame, error) { return r.Stack(api.ID{130}) })
	r.equal(fmt.Sprint(len(stack), stack[0].Function, stack[1].Function, stack[1].Line), fmt.Sprint(2, "twice", "mirror", lineOf(mirror, "tile[id] =")))
	r.move(api.StepOver, api.Stepped, 130, "return doubled")
	r.expect("doubled", "260", "id", "error: no variable 'id'")
	r.move(api.StepOut, api.Stepped, 130, "tile[id] =")
	r.move(api.StepOver, api.Stepped, 130, "barrier")
	r.expect("tile[id]", "260", "tile[61]", "<uninitialised>")
	r.move(api.StepOver, api.Stepped, 130, "int sum")
	r.expect("tile[61]", "378")
	for _, line := range []string{"for", "sum += k", "for", "sum += k", "for", "sum += k", "for", "out["} {
		r.move(api.StepOver, api.Stepped, 130, line)
	}
	r.expect("sum", "381", "k", "error: not in scope")
	r.move(api.ReverseStepOver, api.Stepped, 130, "for")
	r.move(api.ReverseStepOver, api.Stepped, 130, "sum += k")
	r.expect("sum", "379", "k", "2")
	for _, line := range []string{"for", "sum += k", "for", "sum += k", "for", "int sum", "barrier"} {
		r.move(api.ReverseStepOver, api.Stepped, 130, line)
	}
	r.expect("tile[61]", "<uninitialised>")
	r.move(api.ReverseStepInto, api.Stepped, 130, "return doubled")
	r.move(api.ReverseStepOut, api.Stepped, 130, "tile[id] =")
	r.move(api.ReverseStepInto, api.Stepped, 130, "int id")
	r.move(api.ReverseStepInto, api.HistoryStart, 130, "int id")
	r.move(api.StepOut, api.ItemEnded, 130, "")
	r.expect("out[130]", "381", "sum", "381")
	if _, err := r.Resume(api.StepOver); err == nil {
		t.Error("a work-item that has ended can step")
	}
	r.move(api.ReverseStepOver, api.Stepped, 130, "}")
}

func TestFocus(t *testing.T) {
	r := start(t, mirror, breakAt(mirror, "int sum", only(64)))
	r.move(api.Continue, api.AtBreakpoint, 64, "int sum")
	r.focus(127, "barrier")
	r.move(api.StepOver, api.Stepped, 127, "int sum")
	r.move(api.StepOver, api.Stepped, 127, "for")
	r.expect("sum", "128")
	r.focus(500, "int id")
	r.expect("out[447]", "771", "out[448]", "<uninitialised>")
	items := must(r, r.WorkItems)
	r.equal([]any{len(items), items[0].State, items[52].State, items[63].State}, "[64 at a barrier paused not started]")
	r.focus(3, "int id")
	r.expect("out[447]", "<uninitialised>")
	if _, err := r.Focus(api.ID{512}); err == nil || !strings.Contains(err.Error(), "from 0 to 511") {
		t.Errorf("focus outside the launch: %v", err)
	}
	r.move(api.Continue, api.AtBreakpoint, 64, "int sum")
}

func TestBreakpointFilters(t *testing.T) {
	for _, test := range []struct {
		filter api.Filter
		stops  string // work-item and k
	}{
		{api.Filter{Condition: "get_global_id(0) == 400 && k > 0"}, "400:1 400:2"},
		{api.Filter{Condition: "sum == 1001 || id == 64"}, "459:2"},
		{api.Filter{Condition: "in[get_global_id(0)] == 300 && k == 1"}, "300:1"},
		{api.Filter{Item: &api.ID{77}, Hits: "== 2"}, "77:1"},
		{api.Filter{Item: &api.ID{77}, Hits: "2"}, "77:1 77:2"},
		{api.Filter{Condition: "id == 0 && k == 0", Hits: "% 3"}, "128:0 320:0"},
		{api.Filter{Item: &api.ID{9999}}, ""},
	} {
		t.Run(test.filter.Condition+test.filter.Hits, func(t *testing.T) {
			o := options.Default()
			o.Engine = options.JIT
			r := startWith(t, mirror, breakAt(mirror, "sum += k", test.filter), o)
			var stops []string
			for r.resume(api.Continue); r.stop.Reason == api.AtBreakpoint; r.resume(api.Continue) {
				k := must(r, func() (api.Variable, error) { return r.Evaluate(r.expression("k")) })
				stops = append(stops, fmt.Sprintf("%d:%s", r.stop.Item.Global[0], k.Value))
			}
			r.equal(strings.Join(stops, " "), test.stops)
		})
	}
}

func TestBreakpointStatus(t *testing.T) {
	path, link := save(t, "mirror.cl", "// a heading\r\n"+strings.ReplaceAll(mirror, "\n", "\r\n")), filepath.Join(t.TempDir(), "link.cl")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	o, returns := options.Default(), lineOf(mirror, "return doubled")+1
	o.SourceDirs = []string{filepath.Dir(path)}
	r := startWith(t, mirror, api.Config{Breakpoints: []api.Breakpoint{
		{ID: 1, File: link, Line: returns - 1, Filter: api.Filter{Condition: "nothing > 1"}},
		{ID: 2, File: "other.cl", Line: returns},
		{ID: 3, Line: 2},
		{ID: 4, Function: "twice", Filter: api.Filter{Condition: "x = 1"}},
		{ID: 5, Function: "twice", Filter: api.Filter{Hits: "often"}},
	}}, o)
	r.resume(api.Continue)
	r.equal(r.stop.Notes, "[the condition of 1 cannot be evaluated: there is no variable 'nothing' in twice]")
	var got []string
	for _, status := range must(r, r.Breakpoints) {
		got = append(got, fmt.Sprint(status.Verified, status.Line, status.Problem != ""))
	}
	r.equal(got, fmt.Sprintf("[true %d false false 0 false false 0 false false 0 true false 0 true]", returns))
	r.equal(must(r, func() ([]string, error) { return r.Source(r.stop.Item.At.File) })[returns-1], "    return doubled;")
	for condition, problem := range map[string]string{"x > INT_MIN && tile[0] + in[0]": "", "x + sum": "there is no variable 'sum' at that place"} {
		statuses := must(r, func() ([]api.Status, error) {
			return r.Configure(api.Config{Breakpoints: []api.Breakpoint{{ID: 1, Function: "twice", Filter: api.Filter{Condition: condition}}}})
		})
		r.equal(statuses[0].Problem, problem)
	}
}

const scatter = `
// launch scatter global 4096 local 32
//   out: int[4096] = -1
//   expect out[17:18] = 7
//   output "17\n"
// then gather global 1 local 1
//   output "7\n"
kernel void scatter(global int *out) {
    int i = get_global_id(0);
    if (i == 17) printf("%d\n", i);
    else out[i == 1000 ? 17 : i] = i == 1000 ? 7 : i;
}
kernel void gather(global int *out) {
    printf("%d\n", out[17]);
}`

func TestWatchpoints(t *testing.T) {
	o := options.Default()
	o.Engine = options.JIT
	r := startWith(t, scatter, api.Config{Watchpoints: []api.Watchpoint{{ID: 1, Expression: "out[17]", Reads: true, Writes: true}}}, o)
	r.move(api.Continue, api.AtWatchpoint, 1000, "else out")
	r.equal(*r.stop.Access, "{out[17] true -1 7}")
	r.move(api.Continue, api.AtWatchpoint, 0, "out[17]")
	r.equal(*r.stop.Access, "{out[17] false 7 7}")
	r.end()
}

func TestAVectorIsWrittenOnce(t *testing.T) {
	const source = `
// launch fill global 256 local 64
//   out: float[1024]
kernel void fill(global float4 *out) {
    int i = get_global_id(0);
    out[i] = (float4)(i, 1, 2, 3);
}`
	r := start(t, source, api.Config{Watchpoints: []api.Watchpoint{
		{ID: 1, Expression: "out[70]", Writes: true}, {ID: 2, Expression: "out[200].y", Writes: true},
	}})
	r.move(api.Continue, api.AtWatchpoint, 70, "out[i]")
	r.equal(*r.stop.Access, "{out[70] true <uninitialised> (70, 1, 2, 3)}")
	r.move(api.Continue, api.AtWatchpoint, 200, "out[i]")
	r.equal(*r.stop.Access, "{out[200].y true <uninitialised> 1}")
	r.end()
}

func TestBackToTheWrite(t *testing.T) {
	o := options.Default()
	o.Engine = options.JIT
	r := startWith(t, scatter, breakAt(scatter, "int i =", only(4000)), o)
	r.move(api.Continue, api.AtBreakpoint, 4000, "int i")
	r.configure(r.watch("out[16]@2"))
	r.move(api.ReverseContinue, api.AtWatchpoint, 1000, "else out")
	r.equal(*r.stop.Access, "{out[17] true -1 7}")
	r.expect("out[17]", "-1", "out[999]", "999", "out[1001]", "-1", "out[3000]", "-1")
	r.move(api.ReverseContinue, api.AtWatchpoint, 16, "else out")
	r.move(api.ReverseContinue, api.HistoryStart, 0, "int i")
	r.move(api.Continue, api.AtWatchpoint, 16, "else out")
	r.move(api.Continue, api.AtWatchpoint, 1000, "else out")
	r.expect("out[17]", "7")
}

func TestLocalWatchpointAndReverseBreakpoint(t *testing.T) {
	r := start(t, mirror, breakAt(mirror, "out[get", only(200)))
	r.move(api.Continue, api.AtBreakpoint, 200, "out[")
	r.configure(r.watch("tile[63 - id]"))
	r.move(api.ReverseContinue, api.AtWatchpoint, 247, "tile[id] =")
	r.equal(*r.stop.Access, "{tile[63 - id] true <uninitialised> 494}")
	r.expect("tile[54]@2", "{492, <uninitialised>}")
	r.configure(breakAt(mirror, "return doubled", api.Filter{Condition: "x % 100 == 50"}))
	r.move(api.ReverseContinue, api.AtBreakpoint, 250, "return")
	r.move(api.ReverseContinue, api.AtBreakpoint, 150, "return")
	r.move(api.ReverseContinue, api.AtBreakpoint, 50, "return")
	r.move(api.Continue, api.AtBreakpoint, 150, "return")
}

const faulty = `
// launch faulty global 4096 local 64
//   in: int[4095] = i + 1
//   out: int[4096]
// then faulty global 4096 local 64
kernel void faulty(global const int *in, global int *out) {
    int i = get_global_id(0);
    int divisor = in[i]; // want "out-of-bounds: 1 times" "out-of-bounds: 1 times"
    out[i] = 100000 / divisor;
}`

func TestStopsOnceAtAFindingAndNotAtItsEcho(t *testing.T) {
	r := start(t, faulty, api.Config{Errors: true})
	r.move(api.Continue, api.AtFinding, 4095, "in[i]")
	r.equal(r.stop.Finding.Detail, "element 4095 is past the end: the valid elements are 0 to 4094 (16380 bytes)")
	r.expect("i", "4095", "in[i]", "error: out of bounds", "out[4031]", "24", "out[4095]", "<uninitialised>")
	r.move(api.ReverseStepOver, api.Stepped, 4095, "in[i]")
	r.move(api.Continue, api.AtFinding, 4095, "in[i]")
	r.end()
}

func TestSuppressedFindingsDoNotStop(t *testing.T) {
	o := options.Default()
	o.Suppressions = []string{save(t, "known", "version 1\nkind=out-of-bounds kernel=faulty\n")}
	startWith(t, faulty, api.Config{Errors: true}, o).end()
}

func TestRaceBetweenGroups(t *testing.T) {
	const source = `
// launch race global 4096 local 64
//   out: int[4096] = 0
kernel void race(global int *out) {
    int i = get_global_id(0);
    if (i == 3) out[0] = 1; // want "data-race: "
    if (i == 3000) out[1] = out[0]; // rival
}`
	o := options.Default()
	o.Engine = options.JIT
	r := startWith(t, source, api.Config{Errors: true}, o)
	r.move(api.Continue, api.AtFinding, 3000, "// rival")
	r.equal(r.stop.Finding.At.Line, fmt.Sprint(lineOf(source, "// want")))
	if len(r.stop.Notes) != 1 || !strings.Contains(r.stop.Notes[0], "work-item (3) at") {
		t.Errorf("notes: %q", r.stop.Notes)
	}
}

func TestTicketsComeInOneOrder(t *testing.T) {
	const source = `
// launch draw global 65536 local 64
//   next: int[1] = 0
//   out: int[60000]
kernel void draw(global int *next, global int *out) {
    int ticket = atomic_inc(next);
    out[ticket] = 1; // want "out-of-bounds: 5536 times"
}`
	r := start(t, source, api.Config{Errors: true})
	r.move(api.Continue, api.AtFinding, 60000, "out[ticket]")
	r.expect("ticket", "60000")
}

func TestInterruptAKernelThatSpins(t *testing.T) {
	const source = `
// launch spin global 1024 local 32
//   flag: int[1] = 0
//   out: int[1024]
//   expect out[0:1024] = i
kernel void spin(global volatile int *flag, global int *out) {
    int i = get_global_id(0);
    for (long n = 1; i == 700 && *flag == 0 && n; n++) {}
    out[i] = i;
}`
	o := options.Default()
	o.Timeout, o.Engine = 100*time.Millisecond, options.JIT
	r := startWith(t, source, api.Config{}, o)
	if err := r.Interrupt(); err != nil {
		t.Fatal(err)
	}
	r.move(api.Continue, api.Interrupted, 0, "int i")
	// The time limit may also strike a sound part of the launch, on a busy machine.
	for r.stop.Item.Global[0] != 700 && r.stop.Reason == api.Interrupted {
		r.resume(api.Continue)
	}
	r.expectStop(api.Interrupted, 700, "for (long")
	r.equal(r.stop.Notes, "[the launch has run for longer than --timeout allows]")
	r.expect("*flag = 1", "1")
}

func TestADeadlockStopsInItsLoop(t *testing.T) {
	const source = `
// launch spin global 1024 local 32
//   flag: int[1] = 0
//   out: int[1024]
//   expect out[0:1024] = i
kernel void spin(global volatile int *flag, global int *out) {
    int i = get_global_id(0);
    while (i == 700 && *flag == 0) {}
    out[i] = i;
}`
	r := start(t, source, api.Config{})
	r.move(api.Continue, api.Interrupted, 700, "while")
	r.equal(r.stop.Notes, "[the launch waits for ever here; unless you end the wait, it will end with a finding]")
	r.move(api.StepOver, api.Interrupted, 700, "while")
	r.expect("*flag = 1", "1")
	r.move(api.StepOver, api.Stepped, 700, "out[i]")
}

func TestSubGroupsMoveTogether(t *testing.T) {
	const source = `
// build -cl-std=CL3.0
// launch sum global 128 local 64
//   out: int[128]
//   expect out[0:32] = 496
kernel void sum(global int *out) {
    int own = get_sub_group_local_id();
    int total = sub_group_reduce_add(own);
    out[get_global_id(0)] = total;
}`
	r := start(t, source, breakAt(source, "int own", only(5)))
	r.move(api.Continue, api.AtBreakpoint, 5, "int own")
	r.move(api.StepOver, api.Stepped, 5, "int total")
	r.move(api.StepOver, api.Stepped, 5, "out[")
	r.expect("total", "496", "get_sub_group_local_id() == own", "1")
	r.move(api.ReverseStepOver, api.Stepped, 5, "int total")
	r.move(api.StepOver, api.Stepped, 5, "out[")
}

func TestGoingBackInALargeBuffer(t *testing.T) {
	const source = `
// launch rows global 256 local 64
//   out: int[300000] = i
//   fresh: int[300000]
//   row: int = 100
//   expect out[25600:25602] = 25601, 25602
//   expect out[7:8] = 7
kernel void rows(global int *out, global int *fresh, int row) {
    int at = row * 256 + get_global_id(0);
    out[at] += 1;
    fresh[at] = 1;
}`
	r := start(t, source, breakAt(source, "out[at] +=", only(200)))
	r.move(api.Continue, api.AtBreakpoint, 200, "out[at] +=")
	r.expect("out[25600]", "25601", "fresh[25600]", "1")
	r.focus(0, "int at")
	r.expect("out[25600]", "25600", "out[25791]", "25791", "fresh[25600]", "<uninitialised>")

	// An assignment takes the kernel where no launch could.
	r.move(api.Continue, api.AtBreakpoint, 200, "out[at] +=")
	r.expect("at = 7", "7")
	r.move(api.StepOver, api.Stepped, 200, "fresh[at]")
	r.expect("out[7]", "8")
	r.focus(0, "int at")
	r.expect("out[7]", "7")
}
