package source

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestIsText(t *testing.T) {
	const kernel = "kernel void k(void) {}\n"
	noise := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	for name, c := range map[string]struct {
		contents string
		isText   bool
	}{
		"empty":               {"", true},
		"CRLF and a mark":     {"\ufeff" + strings.Repeat("\t// é\r\n", 9), true},
		"Latin-1":             {"// \xe9\xe9\xe9\xe9\n" + kernel, true},
		"UTF-16":              {"\xff\xfe" + strings.Join(strings.Split(kernel, ""), "\x00") + "\x00", true},
		"saved with padding":  {kernel + strings.Repeat("\x00", 99), true},
		"a stray zero":        {"// \x00\n" + kernel + "\x1a", true},
		"the start of an ELF": {"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00>", false},
		"noise":               {string(noise), false},
		"zeros":               {strings.Repeat("\x00", 99), false},
	} {
		if got := IsText([]byte(c.contents)); got != c.isText {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
