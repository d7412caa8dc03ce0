package compare

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// reproduce changes one of the driver's results, checks that the reproducer for it is valid C, and returns its text.
func reproduce(t *testing.T, c *comparison) (path, text string) {
	t.Helper()
	changeWord(c.objects[0], 1, 8)
	path, err := c.writeReproducer("a message with */ in it", expectation{values: c.findDifferences()})
	if err != nil {
		t.Fatal(err)
	}
	if log, err := exec.CommandContext(t.Context(), "gcc", "-fsyntax-only", "-Werror", path).CombinedOutput(); err != nil {
		t.Errorf("it does not compile: %v\n%s", err, log)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(contents)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the reproducer lacks %s", part)
		}
	}
}

func TestReproducerHasTheInputsAndTheExpectedValues(t *testing.T) {
	path, text := reproduce(t, compareLaunch(t,
		"kernel void k(global int *out, short n, local int *t, global char *large) { out[get_global_id(0)] += n; }",
		"<size=16 fill=3> <size=2> 5 <size=64> <size=1048577 fill=1 ro>"))
	wantParts(t, text,
		`"\x03\x00\x00\x00\x03`, `/* n */ 2, "\x05\x00"`, `/* t */ 64, NULL`, "make_buffer(CL_MEM_READ_ONLY, 1048577",
		`{"out[1]", 0, 4, SIGNED, 4, 0x8ull, 0}`, "global[] = {4u, 1u, 1u}", `fopen("reproduce_k.data"`)
	data, err := os.ReadFile(strings.TrimSuffix(path, ".c") + ".data")
	if err != nil || !bytes.Equal(data, bytes.Repeat([]byte{1}, maxInlineData+1)) {
		t.Errorf("the data file has %d bytes, with error %v", len(data), err)
	}
}

func TestReproducerOfAnImageAllowsHalfTheDifference(t *testing.T) {
	_, text := reproduce(t, compareJob(t, imageLaunch(t)))
	wantParts(t, text, ".image_width = 2, .image_height = 2, .image_row_pitch = 8", "clEnqueueReadImage",
		`{"out(1, 0), channel 0", 0, 4, UNSIGNED, 1, 0x33ull, 4}`)
}

func TestTextInC(t *testing.T) {
	for plain, want := range map[string]string{
		`"\`:     `"\"\\"`,
		"??/":    `"?\?/"`,
		"é1\t":   `"\303\2511\011"`,
		"a\nb\n": `"a\n"` + "\n    " + `"b\n"`,
	} {
		if got := textInC(plain); got != want {
			t.Errorf("%q becomes %s, and should become %s", plain, got, want)
		}
	}
}
