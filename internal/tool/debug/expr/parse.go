// Package expr is the debugger's language of expressions, which is that of OpenCL C: cells[get_global_id(0)].mass > 1.
//
// Parse reads an expression. Evaluate computes it over the memory of a stopped kernel, which the debugger supplies as a
// Scope, and Value.Show formats the result. Arithmetic is done with the IR's own operations, so it gives the bits that
// the kernel would get, and a result that depends on uninitialised memory is marked as such. A Compiler turns a
// condition into IR instead, so that a running kernel can test it at full speed.
package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"clinic/internal/core/fault"
)

// An Expression is the syntax tree of an expression. Besides C's operators there is GDB's @: a@n is the array of n
// elements that starts with a.
type Expression struct {
	form     form
	text     string    // the name, literal, operator or member
	typ      *typeName // of a cast, or of a sizeof that names a type
	operands []*Expression
}

type form uint8

const (
	name form = iota
	literal
	prefix
	infix
	conditional
	assignment
	index
	member
	call
	cast // with several operands, this is a vector literal such as (int2)(1, 2)
	sizeOf
)

// A typeName is a type as it is written, without qualifiers.
type typeName struct {
	base     string
	pointers int
}

// maxLength bounds the length of an expression, and so also the depth of the parser's recursion.
const maxLength = 4096

var tokenPattern = regexp.MustCompile(`[\pL_$][\pL\d_$]*` + // a name
	`|0[xX](?:[pP][-+]|[\w.])*` + // a hexadecimal number
	`|\.?\d(?:[eE][-+]|[\w.])*` + // any other number
	`|'(?:\\.|[^'\\])+'` + // a character constant
	`|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=` + // an operator of several characters
	`|\S`)

// Parse reads an expression, which may be an assignment.
func Parse(text string) (e *Expression, err error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the expression is longer than %d bytes", maxLength)
	}
	p := &parser{tokens: tokenPattern.FindAllString(text, -1)}
	if len(p.tokens) == 0 {
		return nil, errors.New("the expression is empty")
	}
	defer fault.Refused(&err)
	e = p.conditional()
	if operator, assigns := strings.CutSuffix(p.peek(0), "="); assigns {
		p.next()
		value := p.conditional()
		if operator != "" {
			value = &Expression{form: infix, text: operator, operands: []*Expression{e, value}}
		}
		e = &Expression{form: assignment, operands: []*Expression{e, value}}
	}
	if len(p.tokens) > 0 {
		p.unexpected("an operator")
	}
	return e, nil
}

// ErrAssigns refuses an assignment where an expression must change nothing.
var ErrAssigns = errors.New("an assignment is not allowed here; == compares")

// ParseQuery is Parse for an expression that must not be an assignment.
func ParseQuery(text string) (*Expression, error) {
	e, err := Parse(text)
	if err == nil && e.Assigns() {
		return nil, ErrAssigns
	}
	return e, err
}

// Words returns the names in a text, which need not be a valid expression.
func Words(text string) []string {
	return slices.DeleteFunc(tokenPattern.FindAllString(text, -1), func(token string) bool { return !isName(token) })
}

// Assigns reports whether the expression is an assignment.
func (e *Expression) Assigns() bool { return e.form == assignment }

// Names returns the names of the variables that the expression uses.
func (e *Expression) Names() (names []string) {
	if _, builtIn := macros[e.text]; e.form == name && !builtIn {
		return []string{e.text}
	}
	for _, operand := range e.operands {
		names = append(names, operand.Names()...)
	}
	return names
}

// fail ends the parsing or the evaluation with an error, which the exported function returns through fault.Refused.
func fail(format string, args ...any) { fault.Refuse(fmt.Errorf(format, args...)) }

// check is fail for an error that may be nil.
func check(err error) {
	if err != nil {
		fault.Refuse(err)
	}
}

// A parser reads tokens by recursive descent. Each of its methods is named for the construct that it reads.
type parser struct{ tokens []string }

func (p *parser) peek(ahead int) string {
	if ahead < len(p.tokens) {
		return p.tokens[ahead]
	}
	return ""
}

func (p *parser) next() (token string) {
	token = p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	found := p.peek(0) == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected("'" + token + "'")
	}
}

func (p *parser) unexpected(wanted string) {
	if len(p.tokens) == 0 {
		fail("the expression ends where %s should follow", wanted)
	}
	fail("expected %s, not %+q", wanted, p.tokens[0])
}

func isName(token string) bool {
	return strings.IndexFunc(token, func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '$' }) == 0
}

func isLiteral(token string) bool {
	return len(token) > 1 && (token[0] == '.' || token[0] == '\'') || strings.IndexAny(token, "0123456789") == 0
}

func (p *parser) name() string {
	if !isName(p.peek(0)) {
		p.unexpected("a name")
	}
	return p.next()
}

func (p *parser) conditional() *Expression {
	e := p.infix(0)
	if !p.accept("?") {
		return e
	}
	yes := p.conditional()
	p.expect(":")
	return &Expression{form: conditional, operands: []*Expression{e, yes, p.conditional()}}
}

// precedence lists the infix operators, the loosest first.
var precedence = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="},
	{"<<", ">>"}, {"@"}, {"+", "-"}, {"*", "/", "%"},
}

func (p *parser) infix(level int) *Expression {
	if level == len(precedence) {
		return p.prefix()
	}
	e := p.infix(level + 1)
	for slices.Contains(precedence[level], p.peek(0)) {
		operator := p.next()
		e = &Expression{form: infix, text: operator, operands: []*Expression{e, p.infix(level + 1)}}
	}
	return e
}

func (p *parser) prefix() *Expression {
	switch {
	case slices.Contains([]string{"+", "-", "!", "~", "*", "&"}, p.peek(0)):
		operator := p.next()
		return &Expression{form: prefix, text: operator, operands: []*Expression{p.prefix()}}
	case p.accept("sizeof"):
		if p.atType() {
			return &Expression{form: sizeOf, typ: p.typeName()}
		}
		return &Expression{form: sizeOf, operands: []*Expression{p.prefix()}}
	case p.atType():
		e := &Expression{form: cast, typ: p.typeName()}
		if e.typ.pointers == 0 && isVector(builtinTypes[e.typ.base]) && !p.atType() && p.accept("(") {
			e.operands = p.arguments()
			return p.postfix(e)
		}
		e.operands = []*Expression{p.prefix()}
		return e
	}
	return p.postfix(p.primary())
}

var qualifiers = []string{
	"global", "local", "constant", "private", "generic", "const", "volatile", "restrict", "struct", "union", "enum",
}

func isQualifier(token string) bool {
	return slices.Contains(qualifiers, strings.TrimPrefix(token, "__"))
}

// atType reports whether a type in parentheses follows. The parser does not know the program's typedefs, so it takes a
// name for one where nothing else would parse, as in (Cell *)p or (real)x.
func (p *parser) atType() bool {
	first := p.peek(1)
	after := 2 // the position of the token after the name and any stars
	if p.peek(0) != "(" || !isName(first) {
		return false
	}
	for p.peek(after) == "*" {
		after++
	}
	operand := p.peek(after + 1)
	return builtinTypes[first] != nil || isQualifier(first) ||
		p.peek(after) == ")" && (after > 2 || isName(operand) || isLiteral(operand) || operand == "(")
}

func (p *parser) typeName() *typeName {
	p.expect("(")
	var words []string
	t := &typeName{}
	for !p.accept(")") {
		switch {
		case p.accept("*"):
			t.pointers++
		case isQualifier(p.peek(0)):
			p.next()
		case t.pointers > 0 || len(words) > 0 && !isName(p.peek(0)):
			p.unexpected("')'")
		default:
			words = append(words, p.name())
		}
	}
	t.base = strings.Join(words, " ")
	return t
}

func (p *parser) arguments() (list []*Expression) {
	for !p.accept(")") {
		if len(list) > 0 && !p.accept(",") {
			p.unexpected("',' or ')'")
		}
		list = append(list, p.conditional())
	}
	return list
}

func (p *parser) primary() *Expression {
	switch token := p.peek(0); {
	case p.accept("("):
		e := p.conditional()
		p.expect(")")
		return e
	case isLiteral(token):
		parseLiteral(token) // fails if it is malformed
		return &Expression{form: literal, text: p.next()}
	case !isName(token):
		p.unexpected("a value")
	}
	e := &Expression{form: name, text: p.next()}
	if p.accept("(") {
		e.form = call
		e.operands = p.arguments()
	}
	return e
}

func (p *parser) postfix(e *Expression) *Expression {
	for {
		switch {
		case p.accept("["):
			e = &Expression{form: index, operands: []*Expression{e, p.conditional()}}
			p.expect("]")
		case p.accept("->"):
			e = &Expression{form: prefix, text: "*", operands: []*Expression{e}}
			fallthrough
		case p.accept("."):
			e = &Expression{form: member, text: p.name(), operands: []*Expression{e}}
		default:
			return e
		}
	}
}
