package source

import (
	"cmp"
	"strings"
)

// IsText reports whether the contents of a file are text, in any encoding that Decode passes on.
//
// Compilers tolerate a stray control character, and the zeros that a program may have saved after a string. So a file
// counts as binary only if it has several control characters, and more than one in a hundred. Compressed data has one
// in ten, and machine code has more.
func IsText(data []byte) bool {
	const sampleSize, strays = 1 << 16, 2
	sample := Decode(data[:min(len(data), sampleSize)])
	sample = cmp.Or(strings.TrimRight(sample, "\x00"), sample)
	controls := 0
	for _, b := range []byte(sample) {
		if b < ' ' && !strings.ContainsRune("\t\n\v\f", rune(b)) {
			controls++
		}
	}
	return controls <= max(strays, len(sample)/100)
}
