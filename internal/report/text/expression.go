package text

import (
	"regexp"
	"slices"
	"strings"
)

// Debug information gives an expression one column: that of its operator, or the start
// of an access or a call. Its extent is worked out here, from the line alone.

var tokenPattern = regexp.MustCompile(`//.*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'` +
	`|\d[\w.]*(?:[eEpP][-+]\d\w*)?|[\pL_][\pL\w]*|<<=?|>>=?|->|\+\+|--|&&|\|\||[-+*/%&|^=!<>]=|\S`)

// precedence ranks the binary operators; a higher number binds tighter.
var precedence = func() map[string]int {
	ranks := map[string]int{}
	for i, operators := range []string{
		"= += -= *= /= %= &= |= ^= <<= >>=", "? :", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %",
	} {
		for operator := range strings.FieldsSeq(operators) {
			ranks[operator] = i + 1
		}
	}
	return ranks
}()

// tightest is above every binary operator.
const tightest = 100

var keywords = strings.Fields("if else for while do switch case return")

type token struct {
	text  string
	start int
}

type tokens []token

// Expression returns the byte range of the expression that a caret points at. It always holds the caret.
func Expression(line string, caret int) (from, to int) {
	// Cutting at the caret first keeps the quotes of a host's string literal from hiding the code in it.
	before, after := tokenize(line[:caret], 0), tokenize(line[caret:], caret)
	if len(after) == 0 || after[0].start != caret {
		return caret, caret + 1
	}
	ts, at := slices.Concat(before, after), len(before)
	first, last := at, at
	switch {
	case ts.binary(at) > 0:
		first, last = ts.extend(at, -1, ts.binary(at)), ts.extend(at, +1, ts.binary(at))
	case ts.isName(at) && at > 0 && (ts[at-1].text == "." || ts[at-1].text == "->"),
		(ts[at].text == "++" || ts[at].text == "--") && ts.endsOperand(at-1):
		first, last = ts.extend(at, -1, tightest), ts.extend(at, +1, tightest)
	// GCC places a host's call at one of its parentheses.
	case ts[at].text == "(" && ts.endsOperand(at-1):
		first, last = ts.extend(at, -1, tightest), max(at, ts.extend(at-1, +1, tightest))
	case ts[at].text == ")" || ts[at].text == "]":
		first = min(at, ts.extend(at+1, -1, tightest))
	case !ts.ends(at):
		last = max(at, ts.extend(at-1, +1, tightest))
	}
	return ts[first].start, ts[last].start + len(ts[last].text)
}

func tokenize(s string, base int) tokens {
	var ts tokens
	for _, span := range tokenPattern.FindAllStringIndex(s, -1) {
		ts = append(ts, token{s[span[0]:span[1]], base + span[0]})
	}
	return ts
}

// extend returns the farthest token, in one direction, of the operand of an operator with the given rank.
func (ts tokens) extend(at, step, rank int) int {
	opening, closing := "([", ")]"
	if step < 0 {
		opening, closing = closing, opening
	}
	depth := 0
	for i := at + step; i >= 0 && i < len(ts); i += step {
		switch text := ts[i].text; {
		case strings.Contains(opening, text):
			depth++
		case strings.Contains(closing, text):
			if depth--; depth < 0 || ts.isKeyword(i-1) && step < 0 {
				return at
			}
		case depth > 0:
		case ts.ends(i) || ts.binds(i, step, rank) || step < 0 && ts.isName(i) && ts.isName(at):
			return at
		}
		if depth == 0 {
			at = i
		}
	}
	return at
}

// binds reports whether the token is an operator that takes the whole expression as its operand.
func (ts tokens) binds(i, step, rank int) bool {
	other := ts.binary(i)
	if rightToLeft := rank <= precedence["?"]; other == rank {
		return rightToLeft == (step < 0)
	}
	return other > 0 && other < rank
}

// binary returns the rank of a binary operator, and 0 for any other token.
func (ts tokens) binary(i int) int {
	if !ts.endsOperand(i - 1) {
		return 0
	}
	return precedence[ts[i].text]
}

func (ts tokens) endsOperand(i int) bool {
	if i < 0 {
		return false
	}
	text := ts[i].text
	isLiteral := text[0] >= '0' && text[0] <= '9' || len(text) > 1 && text[0] == '\''
	return ts.isName(i) || isLiteral || slices.Contains([]string{")", "]", "++", "--"}, text)
}

// ends reports whether no expression goes on through the token.
func (ts tokens) ends(i int) bool {
	text := ts[i].text
	return len(text) == 1 && strings.ContainsAny(text, ",;{}\"\\`") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || ts.isKeyword(i)
}

func (ts tokens) isKeyword(i int) bool { return i >= 0 && slices.Contains(keywords, ts[i].text) }

func (ts tokens) isName(i int) bool {
	if i >= len(ts) {
		return false
	}
	c := ts[i].text[0]
	return (c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80) && !ts.isKeyword(i)
}
