package forms_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/image"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/options"
	"clinic/internal/tool/compare"
	"clinic/internal/tool/compare/forms"
	"clinic/internal/tool/sim/simtest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

const prelude = `typedef struct { char c; int n; } Cell; typedef union { Cell cell; short halves[4]; } Both;
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
kernel void k(global TYPE *out) { int i = get_global_id(0); local int t[8];
`

// form loads a body that starts on line 4.
func form(t *testing.T, name, typ, body, header string) *forms.Form {
	t.Helper()
	file, err := simtest.Load(t, options.Interp, "k.cl", strings.Replace(prelude, "TYPE", typ, 1)+body+"}", "k.cl k 4 1 1 4 1 1 "+header)
	if err != nil {
		t.Fatal(err)
	}
	return &forms.Form{Name: name, Job: &file.Job}
}

func TestMismatch(t *testing.T) {
	// Floats may differ in their last two bits.
	near := func(_, first, second uint64) bool { return first>>2 == second>>2 }
	const staged = "t[i] = i;\nBARRIER;\nout[i] = t[3 - i];"
	for _, c := range []struct{ name, typ, header, a, b, want string }{
		{name: "split", a: "vstore2((int2)(i, 7), i, out);", b: "out[2 * i + 1] = 7; ((global short *)out)[4 * i + 1] = 0; ((global short *)out)[4 * i] = i;"},
		{name: "other work-items", a: "out[i] = i;", b: "out[3 - i] = 3 - i;"},
		{name: "steps and barriers", a: "out[i] = 0; BARRIER; out[i] += 3 - i;", b: staged},
		{name: "other local memory", a: staged, b: "t[2 * i] = i; BARRIER; out[i] = t[6 - 2 * i];"},
		{name: "needless store", a: "out[i] = out[i];", b: ""},
		{name: "atomics", a: "atomic_add(out, i);", b: "if (i == 0) *out += 6;"},
		{name: "padding", typ: "Cell", a: "Cell c = {1, i}; out[i] = c;", b: "out[i].n = i; out[i].c = 1;"},
		{name: "near", typ: "float", a: "out[i] = 3;", b: "out[i] = 3.0000003f;"},

		{
			name: "near, and then far", typ: "float",
			a: "out[i] = 3;\nBARRIER;\nout[i] = 1;", b: "out[i] = 3.0000003f;\nBARRIER;\nout[i] = i < 3 ? 1 : 2;",
			want: "6 and 6: work-item 3 writes 1 (0x3f800000) to 'out' byte 12 in A and 2 (0x40000000) in B",
		},
		{name: "value", a: "out[i] = 0;\nout[i] = i;", b: "out[i] = min(i, 1);", want: "4 and 5: work-item 2 writes 2 to 'out' byte 8 in A and 1 in B"},
		{name: "no padding in a union", typ: "Both", a: "if (i == 0) out->halves[1] = 1;", b: "", want: "4: work-item 0 writes 'out' byte 2 in A, and none does in B"},
		{name: "address", a: "out[i] = i;", b: "out[i + i / 3] = i;", want: "4 and 4: work-item 3 writes 'out' byte 12 in A and byte 16 in B"},
		{name: "swap", a: "out[i] = i;", b: "out[i ^ i / 2] = i;", want: "4 and 4: work-item 2 writes 'out' byte 8 in A and byte 12 in B"},
		{name: "missing", a: "out[i] = i;", b: "if (i < 3) out[i] = i;", want: "4: work-item 3 writes 'out' byte 12 in A, and none does in B"},
		{name: "missing but for a byte", a: "if (i == 1) out[i] = 255;", b: "", want: "4: work-item 1 writes 'out' byte 4 in A, and none does in B"},
		{name: "same overrun", a: "out[6 + i] = i;", b: "out[9 - i] = 3 - i;"},
		{name: "astray", a: "out[i] = i;", b: "out[i ? i : -1] = i;", want: "4 and 4: work-item 0 writes 'out' byte 0 in A and byte -4 (out of bounds) in B"},
		{name: "overrun", a: "if (i < 2) out[6 + i] = i;", b: "out[6 + i] = i;", want: "4: work-item 2 writes 'out' byte 32 (out of bounds) in B, and none does in A"},
		{name: "unwritten", header: "noinit", a: "", b: "if (i == 1) out[i] = 0;", want: "4: work-item 1 writes 'out' byte 4 in B, and none does in A"},
		{
			name: "split and wrong", a: "vstore2((int2)(i, 7), i, out);", b: "out[2 * i + 1] = 7;\nout[2 * i] = i & 1;",
			want: "5 and 4: work-item 2 writes 2 to 'out' byte 16 in A and 0 in B",
		},
		{name: "interval first", a: staged, b: strings.Replace(staged, "= i", "= i % 3", 1), want: "4 and 4: work-item 3 writes 3 to 't' byte 12 in A and 0 in B"},
		{name: "other barriers", a: staged, b: "out[i] = 3 - i % 3;", want: "4 and 6: work-item 3 writes 0 to 'out' byte 12 in A and 3 in B"},
		{
			name: "operand", a: "atomic_add(out, i);", b: "atomic_add(out, i & 1);",
			want: "4 and 4: work-item 2 writes the atomic operand 2 to 'out' byte 0 in A and the atomic operand 0 in B",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			header := fmt.Sprintf("<size=32 int %s>", cmp.Or(c.header, "fill=-1"))
			a, b := form(t, "A", cmp.Or(c.typ, "int"), c.a, header), form(t, "B", cmp.Or(c.typ, "int"), c.b, header)
			if err := errors.Join(forms.Pair(a, b), a.Run(), b.Run()); err != nil {
				t.Fatal(err)
			}
			var got string
			if f, _ := forms.Mismatch(a, b, near); f != nil {
				got = fmt.Sprint(f.Place().Line)
				for _, related := range f.Related {
					got += fmt.Sprint(" and ", related.Place().Line)
				}
				got += ": " + f.Message
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestToleranceOnImages(t *testing.T) {
	const writeFloat, writeInteger = "write_imagef(out, (int2)(i, 0), %s)", "write_imageui(out, (int2)(i, 0), %s)"
	oneULP := options.Tolerance{ULPs: 1}
	for _, c := range []struct {
		name        string
		channel     image.Type
		write, a, b string
		tolerance   options.Tolerance
		agree       bool
	}{
		{"floats", image.Float, writeFloat, "3.0f", "3.0000003f", oneULP, true},
		{"floats too far apart", image.Float, writeFloat, "3.0f", "3.0000005f", oneULP, false},
		{"floats without bounds", image.Float, writeFloat, "3.0f", "3.0000003f", options.Tolerance{Auto: true}, false},
		{"halves", image.Half, writeFloat, "1.0f", "0x1.004p0f", oneULP, true},
		{"halves too far apart", image.Half, writeFloat, "1.0f", "0x1.008p0f", oneULP, false},
		{"integers", image.Unsigned32, writeInteger, "0x40400000u", "0x40400001u", oneULP, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			load := func(name, value string) *forms.Form {
				source := "kernel void k(write_only image2d_t out) { int i = get_global_id(0); " +
					fmt.Sprintf(c.write, value) + "; }"
				format := image.Format{Order: image.RGBA, Type: c.channel}
				return &forms.Form{Name: name, Job: simtest.LoadWithImage(t, source, format, 2, 1)}
			}
			a, b := load("A", c.a), load("B", c.b)
			if err := errors.Join(forms.Pair(a, b), a.Run(), b.Run()); err != nil {
				t.Fatal(err)
			}
			if f, _ := forms.Mismatch(a, b, compare.Nearness(c.tolerance)); (f == nil) != c.agree {
				t.Errorf("the mismatch is %+v", f)
			}
		})
	}
}

func TestInputsMustAgree(t *testing.T) {
	err := forms.Pair(form(t, "A", "int", "", "<size=4> 1"), form(t, "B", "int", "", "<size=4> 2"))
	if err == nil || !strings.Contains(err.Error(), "'out' in A and 'out' in B differ") {
		t.Errorf("got %v", err)
	}
}
