package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Debug information gives an expression only one column: that of its operator, or the start of an access or a call.
// To underline the whole expression, this file splits the line into tokens, and extends from that column to the left
// and to the right for as long as the operators that it meets bind more tightly. It needs no parser and no other line,
// so it serves for the host's languages too. For example:
//
//	out[i] = a * (b + c) / d + 1;
//	         ~~~~~~~~~~~~^~~

// tokenPattern matches a comment, a literal, a name, an operator of several characters, or any other character.
var tokenPattern = regexp.MustCompile(`//.*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'` +
	`|\d[\w.]*(?:[eEpP][-+]\d\w*)?|[\pL_][\pL\w]*|<<=?|>>=?|->|\+\+|--|&&|\|\||[-+*/%&|^=!<>]=|\S`)

// precedence ranks the binary operators; a higher number binds tighter.
var precedence = func() map[string]int {
	ranks := map[string]int{}
	for i, operators := range []string{
		"= += -= *= /= %= &= |= ^= <<= >>=", "? :", "||", "&&", "|", "^", "&",
		"== !=", "< > <= >=", "<< >>", "+ -", "* / %",
	} {
		for operator := range strings.FieldsSeq(operators) {
			ranks[operator] = i + 1
		}
	}
	return ranks
}()

// tightest is a rank above that of every binary operator. Postfix operators and calls have it.
const tightest = 100

var keywords = strings.Fields("if else for while do switch case return")

// The directions in which an expression is extended.
const (
	left  = -1
	right = +1
)

type token struct {
	text  string
	start int // in bytes, in the line
}

type tokens []token

// Expression returns the byte range of the expression that a caret points at. It always holds the caret.
func Expression(line string, caret int) (from, to int) {
	// Cutting at the caret first keeps the quotes of a host's string literal from hiding the code in it.
	before, after := tokenize(line[:caret], 0), tokenize(line[caret:], caret)
	if len(after) == 0 || after[0].start != caret {
		return caret, caret + 1
	}
	ts := slices.Concat(before, after)
	first, last := ts.extent(len(before))
	return ts[first].start, ts[last].start + len(ts[last].text)
}

// extent returns the first and the last token of the expression that a token stands for.
func (ts tokens) extent(at int) (first, last int) {
	text := ts[at].text
	isMember := ts.isName(at) && at > 0 && (ts[at-1].text == "." || ts[at-1].text == "->")
	isPostfix := (text == "++" || text == "--") && ts.endsOperand(at-1)
	switch rank := ts.binaryRank(at); {
	case rank > 0:
		return ts.extend(at, left, rank), ts.extend(at, right, rank)
	case isMember || isPostfix:
		return ts.extend(at, left, tightest), ts.extend(at, right, tightest)
	// GCC places a host's call at one of its parentheses.
	case text == "(" && ts.endsOperand(at-1):
		return ts.extend(at, left, tightest), max(at, ts.extend(at-1, right, tightest))
	case text == ")" || text == "]":
		return min(at, ts.extend(at+1, left, tightest)), at
	case !ts.isBoundary(at): // the start of an operand
		return at, max(at, ts.extend(at-1, right, tightest))
	}
	return at, at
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
	if step == left {
		opening, closing = closing, opening
	}
	depth := 0
	for i := at + step; i >= 0 && i < len(ts); i += step {
		switch text := ts[i].text; {
		case strings.Contains(opening, text):
			depth++
		case strings.Contains(closing, text):
			depth--
			isHeader := step == left && ts.isKeyword(i-1) // the parentheses are those of "if" or the like
			if depth < 0 || isHeader {
				return at
			}
		case depth > 0:
		case ts.isBoundary(i) || ts.bindsLooser(i, step, rank):
			return at
		case step == left && ts.isName(i) && ts.isName(at): // the type in a declaration
			return at
		}
		if depth == 0 {
			at = i
		}
	}
	return at
}

// bindsLooser reports whether the token is an operator that binds less tightly than one of the given rank,
// and so lies outside that one's expression. Between equal ranks, associativity decides.
func (ts tokens) bindsLooser(i, step, rank int) bool {
	other := ts.binaryRank(i)
	if other == rank {
		rightToLeft := rank <= precedence["?"]
		return rightToLeft == (step == left)
	}
	return other > 0 && other < rank
}

// binaryRank returns the rank of a binary operator, and 0 for any other token.
func (ts tokens) binaryRank(i int) int {
	if !ts.endsOperand(i - 1) {
		return 0
	}
	return precedence[ts[i].text]
}

// endsOperand reports whether an operand can end with the token. That tells a binary operator from a unary one.
func (ts tokens) endsOperand(i int) bool {
	if i < 0 {
		return false
	}
	text := ts[i].text
	isLiteral := text[0] >= '0' && text[0] <= '9' || len(text) > 1 && text[0] == '\''
	return ts.isName(i) || isLiteral || slices.Contains([]string{")", "]", "++", "--"}, text)
}

// isBoundary reports whether no expression goes on through the token.
func (ts tokens) isBoundary(i int) bool {
	text := ts[i].text
	isSeparator := len(text) == 1 && strings.ContainsAny(text, ",;{}\"\\`")
	isComment := strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
	return isSeparator || isComment || ts.isKeyword(i)
}

func (ts tokens) isKeyword(i int) bool { return i >= 0 && slices.Contains(keywords, ts[i].text) }

func (ts tokens) isName(i int) bool {
	if i >= len(ts) {
		return false
	}
	c := ts[i].text[0]
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
	return (isLetter || c == '_') && !ts.isKeyword(i)
}
