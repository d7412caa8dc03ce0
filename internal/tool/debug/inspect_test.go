package debug_test

import (
	"fmt"
	"testing"

	"clinic/internal/tool/debug/api"
)

const shapes = `
// launch shapes global 8 local 4
//   in: float[8] = i / 2.0
//   scratch: int[4]
//   picture: uchar[24] image=3,2,1 = i
//   nothing: null
typedef struct { int id; float2 at; char tag[2]; } Cell;
constant int primes[3] = {2, 3, 5};
constant float scale = 2.5f;
constant sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
Cell make(int id, int *counter) {
    Cell made;
    made.id = id;
    made.at.y = ++*counter;
    return made;
}
kernel void shapes(global const float *in, local int *scratch, read_only image2d_t picture, global int *nothing) {
    int id = get_local_id(0), count = 6, unset, table[4];
    bool odd = id & 1;
    float4 v = (float4)(in[id], 1, 2, 3) + read_imagef(picture, sampler, (int2)(0, 0)).x;
    global const float *p = in + 3;
    table[id] = scratch[id] = primes[id % 3];
    int copy = unset;
    Cell cell = make(id, &count);
    {
        long id = -9;
        count += id;
    }
}`

func TestArgumentsKeepTheirOrder(t *testing.T) {
	const source = `
// launch k global 1 local 1
//   out: int[1]
typedef struct { int n; } Box;
int add(int first, Box second, int third) {
    return first + second.n + third;
}
kernel void k(global int *out) { *out = add(1, (Box){2}, 3); }`
	r := start(t, source, breakAt(source, "return first", only(0)))
	r.move(api.Continue, api.AtBreakpoint, 0, "return first")
	r.equal(listed(r.scope(0, api.Arguments)), "int first = 1; Box second = {n = 2}; int third = 3")
}

func TestValuesByTypeAndScope(t *testing.T) {
	r := start(t, shapes, breakAt(shapes, "return made", only(5)))
	r.move(api.Continue, api.AtBreakpoint, 5, "return made")
	r.equal(listed(r.scope(0, api.Arguments)), "int id = 1; __private int * counter = &count")
	r.equal(listed(r.scope(0, api.Locals)), "Cell made = {id = 1, at = (<uninitialised>, 7), tag = {<uninitialised>, <uninitialised>}}")
	r.equal(listed(r.scope(1, api.Arguments)), "__global float * in = &in[0]; __local int * scratch = &scratch[0]; "+
		"image2d_t picture = 3x2, CL_RGBA, CL_UNORM_INT8; __global int * nothing = NULL")
	r.equal(listed(r.scope(0, api.LocalMemory)), "int[4] scratch = {2, 3, 5, 2}")
	r.equal(listed(r.scope(0, api.Program)), "int[3] primes = {2, 3, 5}")
	r.equal(listed(r.scope(0, api.IDs)), "size_t get_global_id(0) = 5; size_t get_local_id(0) = 1; size_t get_group_id(0) = 1")
	r.configure(breakAt(shapes, "count += id", only(5)))
	r.move(api.Continue, api.AtBreakpoint, 5, "count += id")
	r.equal(listed(r.scope(0, api.Locals)[:8]), "long id = -9; int id = 1; int count = 7; int unset = <uninitialised>; "+
		"int[4] table = {<uninitialised>, 3, <uninitialised>, <uninitialised>}; bool odd = true; float4 v = (0.5, 1, 2, 3); __global float * p = &in[3]")
	r.expect(
		"id", "-9", "copy + 1", "<uninitialised>", "in[copy]", "error: uninitialised", "cell.at.y * 2", "14", "(&cell)->id", "1",
		"&cell.tag[1]", "&cell.tag[1]", "v.wzyx.lo", "(3, 2)", "p[-1]", "1", "p - in", "3", "*p@2", "{1.5, 2}", "p + 9", "&in[12]",
		"*nothing", "error: null", "picture[1][2]", "(20, 21, 22, 23)", "sizeof(Cell)", "24", "((Cell *)&cell)->at.y", "7",
		"get_global_id(0) + get_num_groups(0)", "7", "*(__global int *)p", "1069547520", "scale * 2", "5", "scale = 1", "error: constant",
		"get_image_width(picture)", "3", "get_image_height(picture)", "2", "get_image_depth(picture)", "error: no such size",
	)
	r.equal(listed(r.children("cell", 0, 2)), "int id = 1; float2 at = (<uninitialised>, 7)")
	r.equal(listed(r.children("p", 3, 9)), "float [3] = 3; float [4] = 3.5")
	r.equal(r.children("p + 1", 1, 1)[0].Expression, "(p + 1)[1]")
	table := must(r, func() (api.Variable, error) { return r.Evaluate(r.expression("table")) })
	memory := must(r, func() (api.Memory, error) {
		return r.ReadMemory(api.MemoryRequest{Item: api.ID{5}, Address: table.Address + 7, Size: 100})
	})
	r.equal(fmt.Sprint(len(memory.Bytes), memory.Uninitialised[:2]), "9 [false true]")
}

func TestSetVariables(t *testing.T) {
	const source = `
// launch set global 128 local 32
//   in: int[128] = i
//   out: int[128]
//   expect out[39:42] = 39 + 4 + 1, 1000 + 50 + 5 + 20 + 7, 41 + 4 + 1
//   expect in[3:4] = 1000
kernel void set(global const int *in, global int *out) {
    int i = get_global_id(0), four = 4, unset, table[2] = {0, 0};
    int2 v = (int2)(1, 0);
    global const int *p = in + i;
    if (i != 40) unset = 0;
    out[i] = *p + four + v.x + v.y + table[i & 1] + unset - (i == 40);
}`
	r := start(t, source, breakAt(source, "out[i] =", only(40)))
	r.move(api.Continue, api.AtBreakpoint, 40, "out[i]")
	r.expect(
		"four = 50", "50", "v.y += 5", "5", "table[0] = 20.9", "20", "p = in + 3", "&in[3]", "*p = 1000", "1000",
		"p = out", "error: within the buffer", "i + 1 = 2", "error: only a variable", "four = 1 / 0", "error: division", "four", "50",
	)
	unset := r.scope(0, api.Locals)[2]
	r.equal(must(r, func() (api.Variable, error) { return r.Set(api.Assignment{Target: unset.Ref, Value: "v.x + 6"}) }).Value, "7")
	r.move(api.StepOver, api.Stepped, 40, "}")
	r.expect("out[i]", "1082")

	// The assignments are a part of the history, also for a replay from the launch's start.
	r.focus(100, "int i")
	r.move(api.ReverseContinue, api.AtBreakpoint, 40, "out[i]")
	r.expect("four", "50", "out[i]", "<uninitialised>")
}

func TestGoingBackUndoesAnAssignment(t *testing.T) {
	r := start(t, mirror, breakAt(mirror, "int sum", only(70)))
	r.move(api.Continue, api.AtBreakpoint, 70, "int sum")
	r.expect("in[200] = 0", "0", "tile[57] = 0", "0")
	r.move(api.ReverseStepOver, api.Stepped, 70, "barrier")
	r.expect("in[200]", "200")
}

func TestAcrossTheGroup(t *testing.T) {
	r := start(t, mirror, breakAt(mirror, "sum += k", api.Filter{Item: &api.ID{100}, Condition: "k == 2"}))
	r.move(api.Continue, api.AtBreakpoint, 100, "sum += k")
	across := func(text string) string {
		values := must(r, func() ([]api.ItemValue, error) { return r.EvaluateGroup(r.expression(text)) })
		return fmt.Sprint(len(values), values[0], values[63])
	}
	r.equal(across("sum"), "64 {[64 0 0] 257  } {[127 0 0] 129  }")
	r.equal(across("k"), "64 {[64 0 0] 2  earlier} {[127 0 0] 2  }")
	r.configure(breakAt(mirror, "return doubled", only(128)))
	r.move(api.Continue, api.AtBreakpoint, 128, "return")
	r.equal(across("doubled"), "64 {[128 0 0] 256  } {[191 0 0] 382  later}")
	r.expect("tile[63]", "<uninitialised>")
}

func TestRaggedGridWithAnOffset(t *testing.T) {
	const source = `
// build -cl-std=CL3.0
// launch ragged global 5,3 local 4,2 offset 10,20
//   out: int[15]
kernel void ragged(global int *out) {
    out[get_global_linear_id()] = get_local_size(0);
}`
	r := start(t, source, breakAt(source, "out[get", api.Filter{Item: &api.ID{14, 22}}))
	r.move(api.Continue, api.AtBreakpoint, 14, "out[")
	r.equal(fmt.Sprint(r.stop.Group, len(must(r, r.WorkItems))), "[1 1 0] 1")
	r.move(api.StepOver, api.Stepped, 14, "}")
	r.expect("out[get_global_linear_id()] == get_local_size(0)", "1", "out[14]", "1")
}

func TestEnumerators(t *testing.T) {
	const source = `
// launch paint global 4096 local 64
//   out: int[4096]
typedef enum { RED, GREEN = 5, BLUE } Colour;
enum { BELOW = -3, LAST = 4095 };
enum Wide { HIGH = 0x80000000u };
int other(void) { enum { TWICE = 1 }; return TWICE; }
kernel void paint(global int *out) {
    enum { TWICE = 2 };
    int i = get_global_id(0);
    Colour c = i == LAST ? GREEN : RED, odd = 3;
    enum Wide w = HIGH;
    out[i] = c + odd + BELOW + (w > 0) + TWICE + other();
}`
	r := start(t, source, breakAt(source, "out[i] =", api.Filter{Condition: "c == GREEN"}))
	r.move(api.Continue, api.AtBreakpoint, 4095, "out[i] =")
	r.expect(
		"c", "GREEN", "odd", "3", "c + 1", "6", "BLUE", "6", "BELOW * 2", "-6", "RED - 1", "-1", "w", "HIGH", "HIGH", "2147483648",
		"(Colour)6", "BLUE", "c = BLUE", "BLUE", "RED = 1", "error: constant", "TWICE", "error: several",
	)
}

func TestResultsOfCalls(t *testing.T) {
	const source = `
// launch calls global 4 local 4
//   out: int[4]
typedef struct { int id; float2 at; } Cell;
Cell make(int id) { Cell c; c.id = id; return c; }
int3 triple(int i) { int3 t; t.xy = (int2)(i, -i); return t; }
global int *at(global int *out, int i) { return out + i; }
int *same(int *p) { return p; }
bool isOdd(int i) { if (i & 1) return true; return false; }
void nothing(void) {}
kernel void calls(global int *out) {
    int i = get_global_id(0);
    Cell cell = make(i);
    int3 t = triple(i);
    global int *p = at(out, i);
    int *q = same(&i);
    bool odd = isOdd(*q);
    nothing();
    *p = cell.id + t.y + odd;
}`
	r := start(t, source, breakAt(source, "Cell cell", only(3)))
	r.move(api.Continue, api.AtBreakpoint, 3, "Cell cell")
	r.configure(api.Config{})
	for _, call := range []struct{ callee, line, result string }{
		{"Cell make", "Cell cell", "{id = 3, at = (<uninitialised>, <uninitialised>)}"},
		{"int3 triple", "int3 t = ", "(3, -3, <uninitialised>)"},
		{"int *at", "int *p = at", "&out[3]"},
		{"int *same", "int *q", "&i"},
		{"bool isOdd", "bool odd", "true"},
		{"void nothing", "nothing();", "error: no function"},
	} {
		r.expect(api.Result, "error: no function")
		r.move(api.StepInto, api.Stepped, 3, call.callee)
		r.move(api.StepOut, api.Stepped, 3, call.line)
		r.expect(api.Result, call.result)
		r.resume(api.StepOver)
	}
}
