package ir_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

func wantRejected(t *testing.T, f *ir.Function, want string) {
	t.Helper()
	if err := ir.Verify(f); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q\n%v", err, want, f)
	}
}

func TestVerifyRejectsText(t *testing.T) {
	const access = "p:ptr = access[read global size 8 align 4] null; "
	for body, want := range map[string]string{
		"x:i32 = add 1":                                   "f: b0: v0:i32 = add 1: has 1 arguments, not 2",
		"x:i32 = add 1, 2:i8":                             "has arguments (i32, i8), not (i32, i32)",
		"x:f32 = add 1, 2":                                "needs integers",
		"x:i32 = fneg 1":                                  "needs floats",
		"x:i8 = eq 1, 2":                                  "has type i8, not i1",
		"x:i1 = eq null, null":                            "needs integers or objects",
		"x:i64 = trunc 1:i8":                              "cannot convert",
		"x:i64 = bitcast null":                            "cannot convert",
		"x:i64 = globalid[3]":                             "no such dimension",
		"x:i64 = argument[0]":                             "chooses number 0 of ()",
		"x:i64 = extract[0] 1":                            "needs a call",
		"x:ptr = addr":                                    "has an Aux of type <nil>, not *ir.Object",
		"x:i8 = add x, 1":                                 "argument 1 is used before its definition",
		"x:i8 = undef; y:i8 = phi":                        "is a phi after the block's start",
		"return":                                          "terminator before the block's end",
		"return 1; b1:":                                   "has arguments (i64), not ()",
		"x:i8 = undef; b1:":                               "b0: the block has no terminator",
		"jump b0; b1:":                                    "the entry has a predecessor",
		"branch true, b1; b1:":                            "a branch with 1 successors",
		"branch true, b1, b1; b1:":                        "two edges join it with b1",
		"x:obj = find 0; y:i64 = ptrtoint null":           "mixes the pointer form with the object form",
		"x:i1 = read @none, 0, true":                      "cannot be in memory",
		"clear @none":                                     "constant private object",
		"x:i32 = load null":                               "not based on an access",
		access + "q:ptr = ptradd p, 6; x:i32 = load q":    "beyond its access of 8 bytes",
		access + "q:ptr = ptradd p, -4; x:i32 = load q":   "beyond its access of 8 bytes",
		access + "store p, 1":                             "another mode",
		"p:ptr = access[read global size 8 align 3] null": "power of two",
		"branch true, b1, b2; b1:; x:i1 = undef; jump b2; b2:; notify[n] x":             "does not dominate",
		"branch true, b1, b2; b1:; x:i1 = undef; jump b2; b2:; y:i1 = phi b0: x, b1: x": "argument 1 does not dominate",
	} {
		functions, err := ir.Parse("func f() {\nb0:\n" + strings.ReplaceAll(body, "; ", "\n") + "\nreturn\n}")
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		wantRejected(t, functions[0], want)
	}
}

// Passes can break a function in ways that no text can.
func TestVerifyRejectsDamage(t *testing.T) {
	for want, damage := range map[string]func(loop *ir.Block){
		"does not know of their edge":         func(b *ir.Block) { b.Preds = b.Preds[:1] },
		"an edge leaves the function":         func(b *ir.Block) { b.Succs[1] = &ir.Block{} },
		"has 1 arguments, not 2":              func(b *ir.Block) { b.Values[0].Args = b.Values[0].Args[:1] },
		"is in no block of the function":      func(b *ir.Block) { b.Values = b.Values[1:] },
		"names another block":                 func(b *ir.Block) { b.Values[2].Block = nil },
		"appears twice":                       func(b *ir.Block) { b.Values[3] = b.Values[2] },
		"argument 1 is nil":                   func(b *ir.Block) { b.Values[3].Args[0] = nil },
		"stray Int":                           func(b *ir.Block) { b.Values[3].Int = 1 },
		"not one of the function's constants": func(b *ir.Block) { b.Values[3].Args[0] = new(ir.Function).Const(ir.I64, 0) },
	} {
		f := irtest.Parse(t, objectText)[0]
		damage(f.Blocks[1])
		wantRejected(t, f, want)
	}
}
