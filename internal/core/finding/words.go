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

// FirstFew lists the first of some names, and counts the others: "a, b, c and 5 more".
func FirstFew(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Tuple formats sizes or coordinates: "(64, 4)".
func Tuple(numbers []uint64) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ") + ")"
}
