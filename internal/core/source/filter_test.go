package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilterPassesAllThatATextContainsAndLittleElse(t *testing.T) {
	statements := func(name string) string {
		var text strings.Builder
		for i := range 100 {
			fmt.Fprintf(&text, "%s[%d]=%d;", name, i, i*i)
		}
		return text.String()
	}
	text, other := statements("a"), statements("b")
	f := newFilter(text)
	const length = 60
	passed := 0
	for at := range len(text) - length + 1 {
		if !f.mayContain(text[at:][:length]) || !f.mayContain(text[at:][:at%length]) {
			t.Fatalf("the text at %d is filtered out", at)
		}
		if f.mayContain(other[at:][:length]) {
			passed++
		}
	}
	if passed > len(text)/20 {
		t.Errorf("%d needles of another text pass", passed)
	}
}
