package source

import "strings"

// This file searches a file for a place in a program.
//
// A host may have indented its kernel, cut it into string literals, or joined it to other text. So both texts are
// first squeezed, which drops all that such a spelling adds. For example, both of these become a[i]=1;b[i]=2;
//
//	a[i] = 1;          "  a[i] = 1;\n" +
//	b[i] = 2;          "  b[i] = 2;\n"
//
// The byte of the squeezed program at the place is the anchor. A file need hold only the anchor's surroundings.
// Where those occur several times, the occurrence wins around which the two texts agree for longest.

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
	if withOffsets {
		offsets = make([]int32, 0, len(text))
	}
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

// A span is a range of indexes into a squeezed text.
type span struct{ from, to int }

// A target is a place in a program to look for. Its numbers are indexes into the squeezed text.
type target struct {
	*program
	anchor   int // the place itself
	from, to int // the surroundings, which any file must hold
	// ownLine is the place's line, and body is the body of its function. A file of kernels must hold those too.
	ownLine, body span
	// minimum is how long a match must be, unless it is the whole of the program or of the file.
	minimum int
}

// target describes the place at an offset in a line. It fails if there is nothing on the line.
func (p *program) target(line, offset int) (target, bool) {
	// What lies beyond a #line directive came from another file, or from none.
	first, last := p.sectionSpan(line)
	within := func(from, to int) span {
		return span{p.squeezedIndex(max(from, first)), p.squeezedIndex(min(to, last))}
	}
	t := target{program: p, ownLine: within(p.starts[line-1], p.end(line))}
	if t.ownLine.from == t.ownLine.to {
		return t, false
	}
	t.anchor = min(p.squeezedIndex(offset), t.ownLine.to-1)
	t.body = span{t.anchor, t.anchor + 1}
	around := t.ownLine
	opening, closing, inFunction := p.enclosingBraces(line)
	if inFunction {
		t.body = within(opening, closing+1)
		around = within(p.starts[p.lineAt(opening)-1], p.end(p.lineAt(closing)))
	}
	if !inFunction || opening < first || closing >= last {
		t.minimum = context // a line outside functions, such as a #pragma, may be in any file
	}
	t.from = max(around.from, t.anchor-context)
	t.to = min(around.to, t.anchor+context)
	return t, true
}

// needle returns the text that any file must hold.
func (t *target) needle() string { return t.squeezed[t.from:t.to] }

// find returns the anchor's index in a squeezed file, where most of the program around it agrees.
// The score says how much agrees, and is 0 if the place is not in the file.
func (t *target) find(file string) (index, score int) {
	needle := t.needle()
	at := 0
	for range maxOccurrences {
		next := strings.Index(file[at:], needle)
		if next < 0 {
			break
		}
		at += next
		shift := at - t.from
		from, to := t.agreement(file, shift)
		longEnough := to-from >= min(t.minimum, len(t.squeezed), len(file))
		if s := t.score(from, to); s > score && longEnough {
			index = t.anchor + shift
			score = s
		}
		at++
	}
	return index, score
}

// agreement returns the range around the anchor in which the program equals a squeezed file, whose indexes are
// greater by shift.
func (t *target) agreement(file string, shift int) (from, to int) {
	from, to = t.anchor, t.anchor
	for from > 0 && from+shift > 0 && t.squeezed[from-1] == file[from-1+shift] {
		from--
	}
	for to < len(t.squeezed) && to+shift < len(file) && t.squeezed[to] == file[to+shift] {
		to++
	}
	return from, to
}

// score returns the length of a match. It leaves out the partial lines at the ends, which agree only by chance.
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
