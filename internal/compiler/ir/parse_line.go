package ir

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const punctuation = ",:=()[]{}"

func endsWord(r rune) bool {
	return strings.ContainsRune(punctuation+`"/`, r) || unicode.IsSpace(r) || !unicode.IsPrint(r)
}

// A line holds the tokens of one line that are still to be read: words, punctuation and quoted strings. It records
// the first error. After that it has no tokens and its methods return zeros, so callers need to check for an error
// only at the end.
type line struct {
	number int
	tokens []string
	err    error
}

// scan returns the lines that have tokens.
func scan(text string) ([]*line, error) {
	var lines []*line
	for i, rest := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		l := &line{number: i + 1}
		for rest = strings.TrimSpace(rest); rest != "" && !strings.HasPrefix(rest, "//"); {
			token := firstToken(rest)
			l.tokens = append(l.tokens, token)
			if token == "" {
				l.failf("cannot read %q", rest)
				return nil, l.err
			}
			rest = strings.TrimSpace(rest[len(token):])
		}
		if len(l.tokens) > 0 {
			lines = append(lines, l)
		}
	}
	return lines, nil
}

// firstToken returns the token at the start of text, or nothing if there is none.
func firstToken(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	if first == '"' {
		quoted, _ := strconv.QuotedPrefix(text)
		return quoted
	}
	if strings.ContainsRune(punctuation, first) {
		return text[:1]
	}
	if end := strings.IndexFunc(text, endsWord); end >= 0 {
		return text[:end]
	}
	return text
}

func (l *line) failf(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
	}
	l.tokens = nil
}

func (l *line) missing(what string) {
	if len(l.tokens) == 0 {
		l.failf("expected %s at the end of the line", what)
		return
	}
	l.failf("expected %s, found %q", what, l.tokens[0])
}

// peek returns the token that is n ahead, or nothing.
func (l *line) peek(n int) string {
	if n < len(l.tokens) {
		return l.tokens[n]
	}
	return ""
}

func (l *line) accept(token string) bool {
	if l.peek(0) != token {
		return false
	}
	l.tokens = l.tokens[1:]
	return true
}

func (l *line) expect(token string) {
	if !l.accept(token) {
		l.missing(strconv.Quote(token))
	}
}

// end requires that nothing is left, and returns the line's mistake.
func (l *line) end() error {
	if len(l.tokens) > 0 {
		l.missing("the end of the line")
	}
	return l.err
}

// name reads a word or a quoted string.
func (l *line) name(what string) string {
	token := l.peek(0)
	if token == "" || strings.Contains(punctuation, token[:1]) {
		l.missing(what)
		return ""
	}
	l.tokens = l.tokens[1:]
	if token[0] == '"' {
		token, _ = strconv.Unquote(token) // scan has checked it
	}
	return token
}

func (l *line) uint() uint64 {
	n, err := strconv.ParseUint(l.peek(0), 0, 64)
	if err != nil {
		l.missing("a number")
		return 0
	}
	l.tokens = l.tokens[1:]
	return n
}

// int reads an index, a line or a column.
func (l *line) int() int {
	n := l.uint()
	if n > math.MaxUint32 {
		l.failf("%d is too large", n)
	}
	return int(n)
}

// uintAfter reads the number after a keyword, if that comes next.
func (l *line) uintAfter(keyword string, otherwise uint64) uint64 {
	if l.accept(keyword) {
		return l.uint()
	}
	return otherwise
}

// oneOf reads one of the names, and returns its index.
func (l *line) oneOf(what string, names []string) int {
	index := slices.Index(names, l.peek(0))
	if index < 0 {
		l.missing(what)
		return 0
	}
	l.tokens = l.tokens[1:]
	return index
}

func (l *line) space() Space { return Space(l.oneOf("an address space", spaceNames)) }

func (l *line) typ() Type {
	for t := range types {
		if l.accept(types[t].name) {
			return Type(t)
		}
	}
	l.missing("a type")
	return Void
}

func (l *line) typeList() []Type {
	var list []Type
	l.expect("(")
	for l.err == nil && !l.accept(")") {
		if len(list) > 0 {
			l.expect(",")
		}
		list = append(list, l.typ())
	}
	return list
}

func (l *line) op() Op {
	for op := Const + 1; op < opCount; op++ {
		if l.accept(op.String()) {
			return op
		}
	}
	l.missing("an operation")
	return Invalid
}

func (l *line) position() *Pos {
	if !l.accept("at") {
		return nil
	}
	pos := &Pos{File: l.name("a file")}
	l.expect(":")
	pos.Line = l.int()
	l.expect(":")
	pos.Column = l.int()
	if l.accept("in") {
		pos.Function = l.name("a function")
	}
	pos.Caller = l.position()
	return pos
}
