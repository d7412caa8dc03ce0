package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"clinic/internal/core/finding"
)

const (
	tabStop = 8
	// snippetReach is how many bytes of a very long line are shown on each side of the caret.
	snippetReach = 80
)

// Escape makes text safe for a terminal: tabs become spaces, and whatever is
// not a visible character is shown by its number, as Clang does.
func Escape(s string) string {
	var out strings.Builder
	width := 0
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		shown := s[:size]
		switch {
		case r == '\t':
			shown = strings.Repeat(" ", tabStop-width%tabStop)
		case r == utf8.RuneError && size == 1:
			shown = fmt.Sprintf("<%02X>", s[0])
		case !unicode.IsGraphic(r):
			shown = fmt.Sprintf("<U+%04X>", r)
		}
		out.WriteString(shown)
		width += uniseg.StringWidth(shown)
		s = s[size:]
	}
	return out.String()
}

// snippet shows a frame's line, with a caret at its column and the expression there underlined.
func (p Printer) snippet(out *lines, frame finding.Frame) {
	line := strings.TrimRight(frame.Source, " \t")
	if line == "" {
		return
	}
	line, caret := excerpt(line, frame.Column-1)
	number := fmt.Sprintf("%5d", frame.Line)
	out.add(number + " | " + Escape(line))
	if caret < 0 || caret >= len(line) {
		return
	}
	// cell turns an offset in bytes into a column of the terminal.
	cell := func(offset int) int { return uniseg.StringWidth(Escape(line[:offset])) }
	from, to := Expression(line, caret)
	before := strings.Repeat("~", cell(caret)-cell(from))
	after := strings.Repeat("~", max(cell(to)-cell(caret)-1, 0))
	margin := strings.Repeat(" ", len(number)) + " | "
	out.add(margin + strings.Repeat(" ", cell(from)) + p.paint(green, before+"^"+after))
}

// excerpt cuts a very long line down to the part around the caret, and returns it with the caret's new offset.
// A caret of -1 stands for none.
func excerpt(line string, caret int) (string, int) {
	if caret >= len(line) {
		caret = -1
	}
	if caret > 0 {
		caret = runeStart(line, caret)
	}
	if len(line) <= 2*snippetReach {
		return line, caret
	}
	if end := max(caret, snippetReach) + snippetReach; end < len(line) {
		line = line[:runeStart(line, end)] + "..."
	}
	if caret > snippetReach {
		start := runeStart(line, caret-snippetReach)
		line = "..." + line[start:]
		caret += len("...") - start
	}
	return line, caret
}

// runeStart returns the offset of the character that holds a byte.
func runeStart(s string, offset int) int {
	start := 0
	for next := range s {
		if next > offset {
			break
		}
		start = next
	}
	return start
}
