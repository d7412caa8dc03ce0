package builtins

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// directivePattern matches a directive of printf, with groups for the flags, the width, the precision, the number
// of lanes, the length and the conversion. It allows six digits for a width or a precision, to bound the output.
var directivePattern = regexp.MustCompile(
	`%([-+ #0]*)(\d{0,6})(\.\d{0,6})?(?:v(2|3|4|8|16))?(hh|hl|h|ll|l|z)?([diouxXfFeEgGaAcsp%])`)

// Format returns what a call of printf prints. The Notify has [PrintfTopic], and args
// holds the bits of its arguments after the condition. A directive that is
// malformed, or that has no argument, is printed as it stands.
func Format(notify *ir.Value, args []uint64) []byte {
	text := notify.Notice().Text
	next := 1
	return []byte(directivePattern.ReplaceAllStringFunc(stringAt(text, args[0]), func(source string) string {
		d := parseDirective(source)
		if d.conversion == '%' {
			return "%"
		}
		if next+d.lanes > len(args) {
			return source
		}
		lanes := make([]string, d.lanes)
		for i := range lanes {
			lanes[i] = d.format(notify.Args[next+1].Type, args[next], text)
			next++
		}
		return strings.Join(lanes, ",")
	}))
}

// stringAt returns the string that an argument of printf refers to. See stringTag.
func stringAt(text string, reference uint64) string {
	if reference == 0 {
		return "(null)"
	}
	if reference-stringTag >= uint64(len(text)) {
		return "(not a literal string)"
	}
	s, _, _ := strings.Cut(text[reference-stringTag:], "\x00")
	return s
}

// A directive says how to print one argument.
type directive struct {
	flags, length           string
	width, precision, lanes int // the precision is negative if there is none
	conversion              byte
}

func parseDirective(source string) directive {
	parts := directivePattern.FindStringSubmatch(source)
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // no digits mean zero
		return n
	}
	d := directive{
		flags: parts[1], width: number(parts[2]), precision: -1,
		lanes: max(number(parts[4]), 1), length: parts[5], conversion: parts[6][0],
	}
	if parts[3] != "" {
		d.precision = number(parts[3][1:])
	}
	return d
}

func (d directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

func (d directive) format(t ir.Type, bits uint64, text string) string {
	switch d.conversion {
	case 'c':
		return d.pad("", string([]byte{byte(bits)}), false)
	case 's':
		s := stringAt(text, bits)
		if d.precision >= 0 {
			s = s[:min(d.precision, len(s))]
		}
		return d.pad("", s, false)
	case 'p':
		return d.pad("0x", fmt.Sprintf("%016x", bits), false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return d.formatInteger(t, bits)
	}
	x := t.Float(bits)
	if d.conversion < 'a' {
		return strings.ToUpper(d.formatReal(x))
	}
	return d.formatReal(x)
}

// pad extends prefix+body to the directive's width. It pads with spaces, or with zeros after the prefix if the
// directive has the flag 0 and zerosAllowed is true.
func (d directive) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case d.has("0") && zerosAllowed:
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + prefix + body
	}
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	default:
		return ""
	}
}

var integerLengths = map[string]ir.Type{
	"hh": ir.I8, "h": ir.I16, "": ir.I32, "hl": ir.I32, "l": ir.I64, "ll": ir.I64, "z": ir.I64,
}

func (d directive) formatInteger(t ir.Type, bits uint64) string {
	t = min(t, integerLengths[d.length])
	magnitude := bits & t.Mask()
	prefix := ""
	verb := d.conversion
	switch verb {
	case 'd', 'i':
		negative := t.Signed(magnitude) < 0
		prefix = d.sign(negative)
		verb = 'd'
		if negative {
			magnitude = uint64(-t.Signed(magnitude))
		}
	case 'u':
		verb = 'd'
	case 'x', 'X':
		if d.has("#") && magnitude != 0 {
			prefix = "0" + string(verb)
		}
	}
	precision := d.precision
	if precision < 0 {
		precision = 1
	}
	digits := fmt.Sprintf("%.*"+string(verb), precision, magnitude)
	if verb == 'o' && d.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return d.pad(prefix, digits, d.precision < 0)
}

var exponentPadding = regexp.MustCompile(`(p[-+])0(\d)`)

// formatReal formats a floating-point number, always in lower case.
func (d directive) formatReal(x float64) string {
	sign := d.sign(math.Signbit(x) && !math.IsNaN(x))
	magnitude := math.Abs(x)
	verb := strings.ToLower(string(d.conversion))
	switch {
	case math.IsNaN(x):
		return d.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return d.pad(sign, "inf", false)
	case verb == "a": // Go writes two digits of exponent at least, and C one
		digits := exponentPadding.ReplaceAllString(strconv.FormatFloat(magnitude, 'x', d.precision, 64), "$1$2")
		return d.pad(sign+"0x", digits[len("0x"):], true)
	}
	precision := d.precision
	alternative := ""
	if precision < 0 {
		precision = 6
	}
	if d.has("#") {
		alternative = "#"
	}
	return d.pad(sign, fmt.Sprintf("%"+alternative+".*"+verb, precision, magnitude), true)
}

// A Directive is one of a format's, for a debugger that formats values of its own as printf would.
type Directive struct{ directive }

// ParseDirective reads a text that is one whole directive.
func ParseDirective(text string) (d Directive, valid bool) {
	if text == "" || directivePattern.FindString(text) != text {
		return d, false
	}
	return Directive{parseDirective(text)}, true
}

// Conversion returns the directive's last character, such as 'd'.
func (d Directive) Conversion() byte { return d.conversion }

// Number formats the bits of an ir.I64, or of an ir.F64 for a conversion that takes one.
func (d Directive) Number(t ir.Type, bits uint64) string { return d.format(t, bits, "") }

// Text formats a string, for the conversion 's'.
func (d Directive) Text(s string) string {
	if s == "" {
		return d.pad("", "", false)
	}
	return d.format(ir.I64, stringTag, s)
}
