package finding

import (
	"fmt"
	"strings"
)

// Plural formats a number of things: "1 byte", "2 bytes".
func Plural[N int | uint32 | uint64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Tuple formats sizes or coordinates: "(64, 4)".
func Tuple(numbers []uint64) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ") + ")"
}
