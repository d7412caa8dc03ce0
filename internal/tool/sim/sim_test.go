package sim_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/options"
	"clinic/internal/tool/sim/simtest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

const program = `
typedef struct { short a; char b; } Pair;
kernel void one(global int *p) {}
kernel void pair(global Pair *p) {}
kernel void three(global float *p, float3 v) { *p = v.z; }
kernel void picture(image2d_t p) {}
`

func dump(t *testing.T, launch string) (string, error) {
	t.Helper()
	return dumpOf(t, program, launch)
}

func dumpOf(t *testing.T, program, launch string) (string, error) {
	t.Helper()
	file, err := simtest.Load(t, options.Interp, "k.cl", program, launch)
	if err != nil {
		return "", err
	}
	if _, err := file.Kernel.Run(file.Launch); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	err = file.Dump(&text)
	return text.String(), err
}

func launchOf(kernel, arguments string) string {
	return "k.cl\n" + kernel + "\n1 1 1\n1 1 1\n" + arguments + "\n"
}

func TestValues(t *testing.T) {
	value := regexp.MustCompile(`(?m)^  p\[\d+\] = (.*)$`)
	for arguments, want := range map[string]string{
		"<dump size=12> -1 +3\n010":                        "-1 3 10",
		"<dump size=8 uint> -1 7 and more":                 "4294967295 7",
		"<dump size=12 range=3:-2:-1>":                     "3 1 -1",
		"<dump size=3 uchar range=1:127:255>":              "1 128 255",
		"<dump size=16 float range=0:0.1:0.3>":             "0 0.1 0.2 0.3",
		"<dump size=12 fill=10 hex>":                       "0x00000010 0x00000010 0x00000010",
		"<dump size=2 char hex> -7f 0x7F":                  "0xffffff81 0x7f",
		"<dump size=4 short hex> -1 5":                     "0xffff 0x0005",
		"<dump size=8 long> -9223372036854775808":          "-9223372036854775808",
		"<dump size=20 float> 1e10 1234567 100000 -0 1e-5": "1e+10 1.23457e+06 100000 -0 1e-05",
		"<dump size=24 double> inf -inf nan":               "inf -inf nan",
		"<dump size=4 float hex> 1.5":                      "0x000001.5",
		"<dump size=4 noinit>":                             "0",
		"<null>":                                           "",
	} {
		text, err := dump(t, launchOf("one", arguments))
		var got []string
		for _, match := range value.FindAllStringSubmatch(text, -1) {
			got = append(got, match[1])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %v (%v), want %s", arguments, got, err, want)
		}
	}
}

func TestElementsFollowTheRealType(t *testing.T) {
	for _, c := range []struct{ declaration, header, want string }{
		{"typedef float interval;", "fill=1.5", "p[3] = 1.5"},
		{"typedef uchar2 interval;", "fill=200", "p[15] = 200"},
		{"typedef size_t interval;", "fill=-1", "p[1] = 18446744073709551615"},
		{"typedef struct { double low, high[1]; } interval;", "fill=0.5", "p[1] = 0.5"},
		{"typedef struct { int count; float low; } interval;", "fill=0", "has type interval*, so its header must name"},
		{"#define interval void", "fill=255", "p[15] = 255"},
	} {
		got, err := dumpOf(t, c.declaration+"\nkernel void k(global interval *p) {}", launchOf("k", "<size=16 dump "+c.header+">"))
		if !strings.Contains(fmt.Sprint(got, err), c.want) {
			t.Errorf("%s gives %q (%v), want %s", c.declaration, got, err, c.want)
		}
	}
}

func TestOnlyAVectorOfThreeMayLackItsFourthLane(t *testing.T) {
	for declaration, want := range map[string]string{
		"typedef float3 place;\n#define point3 place": "p[0] = 3",
		"typedef float4 point3;":                      "which takes 16 bytes, not 12",
	} {
		got, err := dumpOf(t, declaration+"\nkernel void k(global float *p, point3 v) { *p = v.z; }", launchOf("k", "<size=4 noinit dump>\n<size=12> 1 2 3"))
		if !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s gives %q (%v), want %s", declaration, got, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "\nArgument 'p': 4 bytes\n  p[0] = 3\n\n"
	plain := launchOf("three", "<size=4 noinit dump>\n<size=12> 1 2 3")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, launch := range map[string]string{
		"plain": plain, "byte-order mark": "\ufeff" + plain, "UTF-16": wide, "no last newline": strings.TrimSpace(plain),
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "CR": strings.ReplaceAll(plain, "\n", "\r"), "tabs": strings.ReplaceAll(plain, " ", "\t"),
		"comments": "# caf\xe9\n" + strings.ReplaceAll(plain, "\n", "# <size=1>\n\n") + "# the end",
	} {
		if got, err := dump(t, launch); err != nil || got != want {
			t.Errorf("%s: %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestSPIRV(t *testing.T) {
	const entry, void, integer, pointer, signature, seven, p, label, bound = 1, 2, 3, 4, 5, 6, 7, 8, 9
	words := []uint32{0x07230203, 0x10000, 0, bound, 0}
	for _, instruction := range [][]uint32{
		{17, 4}, {17, 6}, {14, 2, 2}, {15, 6, entry, 'k'}, {5, p, 'p'}, // the capabilities, the memory model and the names
		{19, void}, {21, integer, 32, 0}, {32, pointer, 5, integer}, {33, signature, void, pointer}, {43, integer, seven, 7},
		{54, void, entry, 0, signature}, {55, pointer, p}, {248, label}, {62, p, seven}, {253}, {56}, // k(global int *p) { *p = 7; }
	} {
		words = append(append(words, uint32(len(instruction))<<16|instruction[0]), instruction[1:]...)
	}
	module, _ := binary.Append(nil, binary.LittleEndian, words)
	if got, err := dumpOf(t, string(module), launchOf("k", "<size=4 noinit dump>")); err != nil || !strings.Contains(got, "p[0] = 7") {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestMistakes(t *testing.T) {
	for launch, want := range map[string]string{
		"":                                           ":1: a launch file starts with",
		"k.cl\none\n1 1\n":                           ":3: the global size has fewer than its three numbers",
		"k.cl\none\n1 1\n1 1 1\n<size=4>":            ":3: the global size has fewer",
		"k.cl\none\n1 1 1\n1\n\n<size=4>":            ":4: the work-group size has fewer",
		"k.cl\none\n1 1 1\n1 0 1":                    `:4: the work-group size needs three whole numbers from 1 up, and has "0"`,
		"k.cl\none\n6 1 1\n4 1 1":                    ":4: the work-group size 4 does not divide the global size 6",
		"gone.cl one 1 1 1 1 1 1":                    `:1: there is no program "gone.cl"`,
		"k.cl one\n1 99999999999 99999999999\n1 1 1": ":2: the global size has more work-items than can ever run",

		launchOf("two", ""):                                `:2: the program has no kernel "two"; it has: one, pair`,
		launchOf("one", ""):                                ":4: the file ends before the header of argument 'p'",
		launchOf("one", "<null>\n<null>"):                  ":6: this header is one too many for one(p)",
		launchOf("one", "<size=4\n> 1"):                    ":5: the header does not end",
		launchOf("one", "<size=4 noinit fill=1>"):          ":5: a header takes only one of",
		launchOf("one", "<size=6 fill=1>"):                 ":5: argument 'p' has 6 bytes, which is not a whole number",
		launchOf("one", "<size=99999999999999996 fill=1>"): ":5: argument 'p' has 99999999999999996 bytes",
		launchOf("one", "<size=12>\n1\n2"):                 ":7: the header on line 5 needs 3 values of type int, and 2 follow",
		launchOf("one", "<size=4> 1\n2"):                   `:6: "2" is more than argument 'p' takes`,
		launchOf("one", "<size=4>\n1.5"):                   `:6: "1.5" is not a value of type int`,
		launchOf("one", "<size=4> 2147483648"):             `:5: "2147483648" is not a value of type int`,
		launchOf("one", "<size=4> 0x10"):                   `:5: "0x10" is hexadecimal`,
		launchOf("one", "<size=12 range=0:2:5>"):           ":5: steps of 2 do not lead from 0 to 5",
		launchOf("one", "<size=12 range=0:1:3>"):           ":5: the range has 4 values, and 12 bytes hold 3",
		launchOf("pair", "<size=4 fill=0>"):                ":5: argument 'p' has type Pair*, so its header must name",
		launchOf("three", "<null>\n<size=4> 1"):            ":6: argument 'v' has type float3, which takes 16 bytes, not 4",
		launchOf("three", "<null>\n<size=16 fill=1 dump>"): ":6: argument 'v' is no __global or __constant pointer",
		launchOf("picture", "<size=4 fill=0>"):             ":5: argument 'p' is an image",
	} {
		if _, err := dump(t, launch); err == nil || !strings.Contains(err.Error(), "launch.sim"+want) {
			t.Errorf("%q gives %v, want %s", launch, err, want)
		}
	}
}
