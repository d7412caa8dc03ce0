package source

import (
	"regexp"
	"slices"
	"strings"
)

// This file reads a file as a template: as lines of code with holes, which a host fills in to make its program.
// It need not know the template's language, since a hole stands for any text, and taking code for a hole loses little.

// hole matches the ways of marking a hole. A doubled percent sign is matched only so that it is passed over.
var hole = regexp.MustCompile(strings.Join([]string{
	`%%`,
	`\$\{(?:[^{}]|\{[^{}]*\})*\}`,            // Mako, string.Template and JavaScript
	`\{+[^{};]*\}+`,                          // f-strings, format and Jinja
	`%(?:\(\w+\))?[-#\d.]*[lz]*[sdiufgerxv]`, // the % operator and printf
	`\$\w+`,                                  // string.Template
	`@\w+@`,                                  // CMake
	`<%.*?%>`,                                // Mako's statements
}, "|"))

var (
	// replaced finds the words that a host replaces in a text, as in source.replace("TYPE", "float").
	replaced = regexp.MustCompile(`\.replace\(\s*["']([^"']{2,})["']`)
	quotes   = regexp.MustCompile("\"\"\"|'''|[\"'`]")
	// hostComment matches a line that is commented out, as opposed to a directive of the preprocessor.
	hostComment = regexp.MustCompile(`^\s*(# |//)`)
	closesText  = regexp.MustCompile(`^\s*("""|''')`)
)

// A pattern is a piece of a line of a template, which may have become a line of a program or a part of one.
type pattern struct {
	// pieces has the text between the holes, compacted. A hole at either end leaves an empty piece there.
	pieces []string
	weight int // the length of all pieces
	line   int
	// literal says that it is all or the end of a string literal, which a library may have put into a line of its own.
	literal bool
}

// compact drops what may differ between a template and its result: white space, quotes, escapes, and braces, which some
// templates double. It also returns the offset of each byte that it keeps.
func compact(text string) (string, []int) {
	var kept []byte
	var offsets []int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte("ntr", text[i+1]) >= 0:
			i++
		case c > ' ' && c < 0x7f && strings.IndexByte("\\\"'`{}", c) < 0:
			kept = append(kept, c)
			offsets = append(offsets, i)
		}
	}
	return string(kept), offsets
}

// readPatterns returns all that the lines of a file may stand for, in order.
func readPatterns(file lines) (patterns []pattern) {
	const anyHole = "{}"
	var placeholders []string
	for _, match := range replaced.FindAllStringSubmatch(file.text, -1) {
		placeholders = append(placeholders, match[1], anyHole)
	}
	markHoles := strings.NewReplacer(placeholders...)
	for number := 1; number <= file.count(); number++ {
		add := func(text string, literal bool) {
			if p := newPattern(text); p.weight > 0 {
				p.line = number
				p.literal = literal
				patterns = append(patterns, p)
			}
		}
		line := markHoles.Replace(file.line(number))
		add(line, closesText.MatchString(file.line(number+1)))
		// Quotes within a hole do not end a literal.
		parts := quotes.Split(hole.ReplaceAllStringFunc(line, withoutQuotes), -1)
		if len(parts) == 1 || hostComment.MatchString(line) {
			continue
		}
		for _, text := range stringLiterals(parts, anyHole) {
			for inner := range strings.SplitSeq(text, `\n`) {
				add(inner, true)
			}
		}
	}
	return patterns
}

func withoutQuotes(text string) string { return quotes.ReplaceAllString(text, "") }

// stringLiterals takes a line that has been split at its quotes, and returns what may be inside them. Where a line has
// several literals, it also returns them joined by holes, which is what "a[" + str(n) + "]" means.
func stringLiterals(parts []string, hole string) (literals []string) {
	for i := 1; i < len(parts); i += 2 {
		literals = append(literals, parts[i])
	}
	if len(literals) > 1 {
		literals = append(literals, strings.Join(literals, hole))
	}
	if len(parts)%2 == 0 { // the last quote may also end a literal that an earlier line has begun
		literals = append(literals, parts[0])
	}
	return literals
}

func newPattern(text string) (p pattern) {
	addPiece := func(text string) {
		piece, _ := compact(strings.ReplaceAll(text, "%%", "%"))
		p.pieces = append(p.pieces, piece)
		p.weight += len(piece)
	}
	start := 0
	for _, at := range hole.FindAllStringIndex(text, -1) {
		if text[at[0]:at[1]] != "%%" {
			addPiece(text[start:at[0]])
			start = at[1]
		}
	}
	addPiece(text[start:])
	return p
}

func (p *pattern) hasHoles() bool { return len(p.pieces) > 1 }

// makes reports whether the pattern can become the whole of a compacted line.
func (p *pattern) makes(line string) bool {
	return p.makesExactly(line) || p.literal && p.makesExactly(strings.TrimSuffix(line, ";"))
}

func (p *pattern) makesExactly(line string) bool {
	rest, ok := strings.CutPrefix(line, p.pieces[0])
	if !ok || !p.hasHoles() {
		return ok && rest == ""
	}
	last := len(p.pieces) - 1
	rest, ok = strings.CutSuffix(rest, p.pieces[last])
	return ok && endOfPieces(p.pieces[1:last], rest) >= 0
}

// endOfPieces returns where the last of some pieces ends, if a text has them all in order, and otherwise -1.
func endOfPieces(pieces []string, text string) int {
	end := 0
	for _, piece := range pieces {
		at := strings.Index(text[end:], piece)
		if at < 0 {
			return -1
		}
		end += at + len(piece)
	}
	return end
}

// A codeLine is a line of a program.
type codeLine struct {
	text      string
	compacted string
	offsets   []int // see compact
}

// makesPartAt reports whether the pattern can become a part of a line that has the byte at a column, and whole words.
// Without a column, the part must be most of the line, or of the body of a macro that the line defines.
func (p *pattern) makesPartAt(line *codeLine, column int) bool {
	first := p.pieces[0]
	if !p.literal || first == "" {
		return false
	}
	anchor, _ := slices.BinarySearch(line.offsets, column-1)
	head, _ := compact(defineLine.FindString(line.text))
	for from := 0; ; from++ {
		next := strings.Index(line.compacted[from:], first)
		if next < 0 {
			return false
		}
		from += next
		to := from + endOfPieces(p.pieces, line.compacted[from:])
		if to < from {
			return false
		}
		covers := from <= anchor && anchor < to
		if column == 0 {
			covers = 2*(to-from) > len(line.compacted)-len(head)
		}
		if covers && !splitsWord(line.text, line.offsets[from]) && !splitsWord(line.text, line.offsets[to-1]+1) {
			return true
		}
	}
}

// splitsWord reports whether an offset lies between two bytes of one name or number.
func splitsWord(text string, offset int) bool {
	return 0 < offset && offset < len(text) && isWordByte(text[offset-1]) && isWordByte(text[offset])
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
