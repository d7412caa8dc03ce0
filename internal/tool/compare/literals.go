package compare

import (
	"fmt"
	"strings"
)

// listInC returns a list of unsigned literals, such as "8u, 1u, 1u".
func listInC(numbers []uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", "u, ") + "u"
}

// nextLiteral ends a string literal, and starts another on the next line. C joins the two.
const nextLiteral = "\"\n    \""

// bytesInC returns a string literal in which every byte is escaped.
func bytesInC(data []byte) string {
	var text strings.Builder
	for i, b := range data {
		if i > 0 && i%32 == 0 {
			text.WriteString(nextLiteral)
		}
		fmt.Fprintf(&text, `\x%02x`, b)
	}
	return `"` + text.String() + `"`
}

// textInC returns a string literal with one line for each line of the text. It escapes the second of two question
// marks, which might otherwise form a trigraph.
func textInC(plain string) string {
	var text strings.Builder
	for i, b := range []byte(plain) {
		switch {
		case b == '\n' && i+1 < len(plain):
			text.WriteString(`\n` + nextLiteral)
		case b == '\n':
			text.WriteString(`\n`)
		case b == '"' || b == '\\' || b == '?' && i > 0 && plain[i-1] == '?':
			text.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&text, `\%03o`, b)
		default:
			text.WriteByte(b)
		}
	}
	return `"` + text.String() + `"`
}

// commentInC makes a text safe to put on one line of a comment.
func commentInC(plain string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(plain), " "), "*/", "* /")
}
