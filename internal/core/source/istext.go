package source

import (
	"cmp"
	"strings"
)

// IsText reports whether the contents of a file are text, in any encoding that Decode passes on.
//
// Compilers tolerate a stray zero byte, and the zeros that a program may have saved after a string.
// So a file counts as binary only if it has several zeros before those.
func IsText(data []byte) bool {
	const strayZeros = 2
	text := Decode(data)
	text = cmp.Or(strings.TrimRight(text, "\x00"), text)
	return strings.Count(text, "\x00") <= strayZeros
}
