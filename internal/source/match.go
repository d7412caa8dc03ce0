package source

import "strings"

// A host may have indented its kernel, cut it into string literals, or joined it to other
// text. So texts are compared squeezed, and a file need hold only the surroundings of a place.

const (
	// context is how many squeezed bytes on each side of a place must agree, within its function.
	context = 60
	// maxOccurrences bounds the work on very repetitive text.
	maxOccurrences = 1000
)

// squeeze drops what differs between a program and a host file that spells it out: white space,
// quotes, escapes, the signs that join literals, comments between literals, and bytes that
// depend on the encoding. On request it also returns the offset of each byte that it keeps.
func squeeze(text string, withOffsets bool) (string, []int32) {
	kept := make([]byte, 0, len(text))
	var offsets []int32
	afterLiteral := false // a literal that ends in \n has just been closed
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			if i+1 < len(text) && (text[i+1] == 'n' || text[i+1] == 't' || text[i+1] == 'r') {
				i++
			}
		case c == '"':
			afterLiteral = strings.HasSuffix(strings.TrimRight(text[:i], `\`), `\n`)
		case c <= ' ' || c >= 0x7f || c == '\'' || c == '`' || c == '+' || c == ',':
		case afterLiteral && commentLength(text[i:]) > 0:
			i += commentLength(text[i:]) - 1
		default:
			afterLiteral = false
			kept = append(kept, c)
			if withOffsets {
				offsets = append(offsets, int32(i))
			}
		}
	}
	return string(kept), offsets
}

// commentLength measures the host's comment at the start of a text, if there is one.
func commentLength(text string) int {
	var closing string
	switch {
	case strings.HasPrefix(text, "/*"):
		closing = "*/"
	case strings.HasPrefix(text, "//") || text[0] == '#':
		closing = "\n"
	default:
		return 0
	}
	if length := strings.Index(text, closing); length >= 0 {
		return length + len(closing)
	}
	return 0
}

// A target is a place in a program to look for. Its numbers are indexes into the squeezed text.
type target struct {
	*program
	anchor   int
	from, to int // what a file must hold
	// minimum is how long a match must be, unless it is the whole of the program or of the file.
	minimum int
}

// target describes the place at an offset in a line. It fails if there is nothing on the line.
func (p *program) target(line, offset int) (target, bool) {
	t := target{program: p, from: p.squeezedIndex(p.starts[line-1]), to: p.squeezedIndex(p.end(line))}
	if t.from == t.to {
		return t, false
	}
	t.anchor = min(p.squeezedIndex(offset), t.to-1)
	if from, to, found := p.enclosingLines(line); found {
		t.from, t.to = p.squeezedIndex(from), p.squeezedIndex(to)
	} else {
		t.minimum = context // a line outside functions, such as a #pragma, may be in any file
	}
	t.from, t.to = max(t.from, t.anchor-context), min(t.to, t.anchor+context)
	return t, true
}

// find returns the anchor's index in a squeezed file, where most of the program around it agrees.
// The score says how much agrees, and is 0 if the place is not in the file.
func (t *target) find(file string) (index, score int) {
	needle := t.squeezed[t.from:t.to]
	for at, n := 0, 0; n < maxOccurrences; at, n = at+1, n+1 {
		next := strings.Index(file[at:], needle)
		if next < 0 {
			break
		}
		at += next
		shift, from, to := at-t.from, t.from, t.to
		for from > 0 && from+shift > 0 && t.squeezed[from-1] == file[from-1+shift] {
			from--
		}
		for to < len(t.squeezed) && to+shift < len(file) && t.squeezed[to] == file[to+shift] {
			to++
		}
		if s := t.score(from, to); s > score && to-from >= min(t.minimum, len(t.squeezed), len(file)) {
			index, score = t.anchor+shift, s
		}
	}
	return index, score
}

// score measures a match without the broken lines at its ends, which agree by chance.
func (t *target) score(from, to int) int {
	first, last := t.lineAt(int(t.offsets[from])), t.lineAt(int(t.offsets[to-1]))
	if last > first+1 {
		if t.squeezedIndex(t.starts[first-1]) < from {
			from = t.squeezedIndex(t.end(first))
		}
		if t.squeezedIndex(t.end(last)) > to {
			to = t.squeezedIndex(t.starts[last-1])
		}
	}
	return max(to-from, 1)
}
