package expr_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

var (
	intType   = &ir.DataType{Kind: ir.SignedData, Name: "int", Size: 4}
	floatType = &ir.DataType{Kind: ir.FloatData, Name: "float", Size: 4}
	float3    = &ir.DataType{Kind: ir.VectorData, Name: "float3", Size: 16, Element: floatType, Count: 3}
	pair      = &ir.DataType{Kind: ir.StructData, Name: "Pair", Size: 8, Members: []ir.Member{{Name: "a", Type: intType}, {Name: "b", Offset: 4, Type: intType}}}
)

type scope map[string]*expr.Block

func newScope() scope {
	s := scope{}
	add := func(name string, t *ir.DataType, words ...uint32) {
		data := make([]byte, t.Size)
		_, _ = binary.Encode(data, binary.LittleEndian, words) // they fit
		s[name] = &expr.Block{Name: name, Address: uint64(len(s)+1) << 32, Type: t, Bytes: data}
	}
	add("n", intType, 7)
	add("v", float3, math.Float32bits(1), math.Float32bits(-2), math.Float32bits(0.5))
	add("a", expr.ArrayOf(intType, 16), 10, 20, 30)
	add("s", pair, 1, 2)
	add("u", intType)
	s["u"].Written = make([]byte, 4)
	return s
}

func (s scope) Variable(name string) (expr.Value, error) {
	if block := s[name]; block != nil {
		return expr.Place(block, 0, block.Type), nil
	}
	return expr.Value{}, fmt.Errorf("%w '%s'", expr.ErrUnknown, name)
}

func (scope) Type(name string) *ir.DataType { return map[string]*ir.DataType{"Pair": pair}[name] }

func (s scope) Block(address uint64) *expr.Block {
	for _, block := range s {
		if block.Address>>32 == address>>32 {
			return block
		}
	}
	return nil
}

func (scope) Store(to *expr.Block, writes []expr.Write) error {
	for _, write := range writes {
		copy(to.Bytes[write.Offset:], write.Bytes)
	}
	return nil
}

func (scope) Builtin(name string, _ []string) (expr.Builtin, error) {
	return nil, fmt.Errorf("cannot call '%s'", name)
}

func (scope) Grid() *engine.Grid {
	return &engine.Grid{Dimensions: 2, Offset: [3]uint64{100}, Global: [3]uint64{10, 4, 1}, Local: [3]uint64{4, 2, 1}}
}

func (scope) Item() engine.Item { return engine.Item{Group: 5, Local: 5} }

func (scope) SubGroupSize() uint64 { return 4 }

func show(text string) (string, error) {
	e, err := expr.Parse(text)
	if err != nil {
		return "", err
	}
	s := newScope()
	if f := (&ir.Function{}); !e.Assigns() {
		expr.NewCompiler(&ir.Builder{Func: f, Block: f.NewBlock()}).Compile(e, s)
	}
	v, err := e.Evaluate(s)
	if err != nil {
		return "", err
	}
	view, err := v.Show(s, api.Natural)
	for i := range min(view.Named+view.Indexed, 4) {
		if part, _, _, err := v.Part(s, i); err == nil {
			_, _ = part.Show(s, "x") // it may lie outside, but must not panic
		}
	}
	return view.Type + " " + view.Text, err
}

var values = map[string]string{
	"1 + 2 * 3 - 4 / 3": "int 6", "-7 / 2": "int -3", "-7 % 4": "int -3", "-1 < 1u": "int 0", "-1L < 1u": "int 1", "1 << 33": "int 2",
	"-8 >> 1ul": "int -4", "0xffffffff": "uint 4294967295", "4294967295": "long 4294967295", "010 | 'a'": "int 105", "~0u ^ 1": "uint 4294967294",
	"(char)200": "char -56", "(unsigned char)-1 + (uchar)1": "int 256", "(bool)0.5f": "bool true", "(int)-2.9": "int -2",
	"1 / 3.0f": "float 0.33333334", "1e-3": "double 0.001", "0x1p4f": "float 16", "(half)0.1f": "half 0.099975586", "-1.0f / 0": "float -inf",
	"n > 5 ? 1 : 2.5f": "float 1", "n && 0 || !n": "int 0", "0 && a[99]": "int 0", "NAN != NAN": "int 1", "INT_MIN": "int -2147483648",
	"v": "float3 (1, -2, 0.5)", "v.zyx * 2": "float3 (1, -4, 2)", "v.s01 < 0": "int2 (0, -1)", "v.hi.x + v[1] + v.r": "float -0.5",
	"(int4)(1, (int2)(2, 3), n).odd": "int2 (2, 7)", "(uchar2)(255) + 2": "uchar2 (1, 1)", "convert_int3(-v)": "int3 (-1, 2, 0)",
	"as_uint(v.x)": "uint 1065353216", "as_uchar4(258)": "uchar4 (2, 1, 0, 0)", "dot(v, v)": "float 5.25", "any(v < 0) + all(v < 0)": "int 1",
	"clamp(n, 0, 5)": "int 5", "abs(-n)": "uint 7", "clz((uchar)1)": "uchar 7", "isnan(sqrt(v.y))": "int 1", "length((float2)(3, 4))": "float 5",
	"a": "int[16] {10, 20, 30, 0 <repeats 13 times>}", "a[15]@3": "int[3] {0, <out of bounds>, <out of bounds>}", "*(1 + a)": "int 20",
	"&a[16] - a": "long 16", "(char *)a + 5": "__private char * (char *)&a[1] + 1", "&s.b": "__private int * &s.b",
	"*(Pair *)a": "Pair {a = 10, b = 20}", "sizeof(Pair) + sizeof a + sizeof(float3)": "size_t 88",
	"u * 0": "int <uninitialised>", "n += 3": "int 10", "v.zx = (float2)(8, 9)": "float2 (8, 9)",
	"get_global_id(0)": "size_t 109", "get_local_size(0)": "size_t 2", "get_global_linear_id()": "size_t 39",
	"get_num_groups(7) + get_work_dim() + get_sub_group_id()": "size_t 4",
}

var mistakes = map[string]string{
	"": "empty", "1 +": "ends where a value", "(n": "')'", "n n": `expected an operator, not "n"`, "n++": "expected", "09": "not a valid constant",
	"m": "no variable 'm'", "v.w": "no components 'w'", "s.c": "no member 'c'", "n[0]": "no elements", "*n": "no pointer", "n / 0": "division by zero",
	"a[16]": "out of bounds", "a[u]": "uninitialised", "v + v.xy": "do not mix", "v % 2": "not defined for float3", "(int3)v": "convert_int3",
	"(float4)(1, 2)": "has 4 components", "(Other)n": "no type 'Other'", "sin(1)": "cannot call 'sin'", "min(1)": "takes 2", "&1": "address",
	"s = 1": "as a whole", "n = u": "uninitialised", "*(int *)8": "in no object", "1@2": "in memory", strings.Repeat("(", 5000): "longer",
}

func TestValues(t *testing.T) {
	for text, want := range values {
		if got, err := show(text); got != want {
			t.Errorf("%s is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		if got, err := show(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s gives %q (%v), want an error with %q", text, got, err, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, table := range []map[string]string{values, mistakes} {
		for text := range table {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := show(text); err == nil && len(got) < 3 {
			t.Errorf("%q gives neither a value nor an error", text)
		}
	})
}
