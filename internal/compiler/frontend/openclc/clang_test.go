package openclc

import (
	"strings"
	"testing"
)

func TestACrashIsLocated(t *testing.T) {
	const start = "Stack dump:\n0.\tProgram arguments: clang -DTIME=1:2:3 -\n"
	for dump, want := range map[string]string{
		"1.\tk.cl:4:31: current parser token '['\n2.\tk.cl:1:9: parsing function body 'k'\n": " at k.cl:4:31; ",
		"1.\tmy k.cl:20:1 <Spelling=my k.cl:11:85>: current parser token '['\n":              " at my k.cl:20:1; ",
		"1.\t<eof> parser at end of file\n":                                                  ", as it does",
	} {
		if got := crashCause(start + dump); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, want %q", dump, got, want)
		}
	}
}
