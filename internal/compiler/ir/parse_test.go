package ir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

const pointerText = `func k() {
  var @out global align 4 param 0 buffer at "/a b/k.cl":1:24 in k
  var @i private size 4 align 4
  var @i#1 private size 24 align 8
  var @table constant size 16 align 8 data 00ff link 8 @#1 2
  var @#1 constant size 4 align 1
b0:
  v0:ptr = addr[@out]
  begin[@i]
  v1:ptr = addr[@i#1]
  v2:ptr = addr[@table]
  v3:ptr = narrow[16 keys offset 4] v1
  v4:ptr = access[volatile write private size 16 align 4] v3 at k.cl:3:5 in inner at k.cl:9:1 in k
  v5:ptr = ptradd v4, 12
  store[padding] v5, -0:f32
  fill[16] v4, -1:i8
  v6:ptr = access[read constant size 16 align 8] v2
  copy[16] v4, v6
  v7:ptr = access[read write atomic global size 4 align 4] v0
  v8:i32 = atomic[cmpxchg acqrel] v7, 1, 0
  fence 1
  fence[release] 2
  v9:tuple = call[pick] v8, null
  v10:f64 = extract[0] v9
  v11:f64 = fma v10, +Inf, 0x7ff8000000000001
  notify[printf "%f\n"] true, v11, 1e+100:f64
  return
}

func pick(i32, ptr) (f64) {
b0:
  v0:i32 = argument[0]
  v1:i32 = undef[@i]
  v2:i32 = undef
  v3:i32 = add[signed] v0, 0x7fffffff
  v4:i1 = slt -1, v3
  v5:i1 = eq 1:i8, 2:i8
  v6:f32 = select v4, 0.1, 1
  v7:tuple = call[_Z3sinf] v6
  return 2:f64
}

func _Z3sinf(f32) (f32)
`

const objectText = `func k() {
  object @n constant size 8 align 8 param 0 value
  object @tile local align 4 param 1 local
  object @p private size 8 align 8
  object @p.origins private size 4 align 4 shadow @p origins 4 per 8
b0:
  v0:obj = info[origins] @p
  clear @p.origins
  jump b1
b1:
  v1:i64 = phi b0: 0, b2: v5
  v2:obj = phi b0: @none, b2: @tile
  v3:i64 = read @n, 0, true
  v4:i1 = ult v1, v3
  branch v4, b2, b3
b2:
  touch[write local size 4 align 4] v2, v1, v4, 0, 16
  write v2, v1, v4, 7:i32
  notify[bounds write local size 4 align 4] v4, v2
  v5:i64 = update[add] v2, v1, v4, 1, 0
  barrier 3
  jump b1
b3:
  v6:obj = find v1
  return
}
`

func TestTextRoundTrips(t *testing.T) {
	for _, text := range []string{pointerText, objectText} {
		for _, saved := range []string{text, "\ufeff// a comment\n" + strings.ReplaceAll(text, "\n", "\r\n")} {
			got := ir.Format{Positions: true}.Text(irtest.Parse(t, saved)...)
			if d := cmp.Diff(text, got); d != "" {
				t.Error(d)
			}
		}
	}
}

func TestOneFunctionPrintsWithWhatItNeeds(t *testing.T) {
	for _, f := range irtest.Parse(t, pointerText) {
		text := f.String()
		if d := cmp.Diff(text, irtest.Parse(t, text)[0].String()); d != "" {
			t.Error(d)
		}
	}
}

func TestTextIgnoresTheOrderOfPredecessors(t *testing.T) {
	f := irtest.Parse(t, objectText)[0]
	loop := f.Blocks[1]
	slices.Reverse(loop.Preds)
	for _, phi := range loop.Phis() {
		slices.Reverse(phi.Args)
	}
	if d := cmp.Diff(objectText, f.String()); d != "" {
		t.Error(d)
	}
}

func TestValueString(t *testing.T) {
	f := &ir.Function{}
	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	sum := b.OpConst(ir.Add, b.EmitInt(ir.GlobalID, ir.I64, 1), 4)
	if got, want := sum.String()+"; "+sum.Args[1].String(), "v2:i64 = add v0, 4; 4:i64"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseNamesTheLine(t *testing.T) {
	for instruction, want := range map[string]string{
		"x:i32 = frob 1":            `line 3: expected an operation, found "frob"`,
		"x:i33 = undef":             `line 3: expected a type, found "i33"`,
		"x = undef":                 `line 3: expected ":", found "="`,
		"x:i8 = add y, 1":           "line 3: y is neither a value nor a number of type i8",
		"x:i8 = add 256, 1":         "line 3: 256 is neither a value nor a number of type i8",
		"x:i8 = add 1 1":            `line 3: expected the end of the line, found "1"`,
		"x:i8 = add 1,":             "line 3: expected an operand at the end of the line",
		"x:i8 = undef\nx:i8 = phi":  "line 4: x is defined twice",
		"x:i8 = phi b0: 1":          "line 3: the phi must name each of its block's 0 predecessors once",
		"jump b7":                   "line 3: unknown block b7",
		"clear @x":                  "line 3: @x is not an object of this function",
		"begin[@x]":                 "line 3: unknown object @x",
		"x:tuple = call[g]":         "line 3: unknown function g",
		"object @x shared":          `line 3: expected an address space, found "shared"`,
		`notify[printf "open] true`: `line 3: cannot read "\"open] true"`,
		"}\nfunc f() {":             "line 4: function f is defined twice",
	} {
		_, err := ir.Parse("func f() {\nb0:\n" + instruction + "\nreturn\n}")
		if err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", instruction, err, want)
		}
	}
}

// FuzzParse checks that no text makes the parser, verifier or printer panic, and that what verifies round-trips.
func FuzzParse(f *testing.F) {
	f.Add(pointerText)
	f.Add(objectText)
	f.Fuzz(func(t *testing.T, text string) {
		functions, err := ir.Parse(text)
		if err != nil || len(functions) == 0 {
			return
		}
		printed := ir.Format{Positions: true}.Text(functions...)
		if slices.ContainsFunc(functions, func(f *ir.Function) bool { return ir.Verify(f) != nil }) {
			return
		}
		if d := cmp.Diff(printed, (ir.Format{Positions: true}).Text(irtest.Parse(t, printed)...)); d != "" {
			t.Error(d)
		}
	})
}
