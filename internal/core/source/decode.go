package source

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns the text of a file, without a byte-order mark and with plain line breaks.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders replace what they cannot read
	return lineBreaks.Replace(string(text))
}

// ReadLines returns the lines of a file that a position names, or none if it cannot be read.
func ReadLines(path string) []string {
	content, ok := readFile(path)
	if !ok {
		return nil
	}
	return strings.Split(strings.TrimSuffix(Decode([]byte(content)), "\n"), "\n")
}
