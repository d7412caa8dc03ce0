package builtins

import (
	"fmt"
	"strings"

	"clinic/internal/compiler/ir"
)

// checkFormat returns the first thing that is wrong with a format of printf, given the types of the arguments after it,
// or nil. A vector counts as an argument for each lane. If nothing is wrong, it returns the indices of those for %s.
func checkFormat(format string, types []ir.Type) (problem *Precondition, texts []int) {
	for next := 0; ; {
		start := strings.IndexByte(format, '%')
		if start < 0 {
			return nil, texts
		}
		format = format[start:]
		place := directivePattern.FindStringIndex(format)
		if place == nil || place[0] != 0 {
			return &Precondition{
				Broken: fmt.Sprintf("has a directive that OpenCL does not know, at %q", format[:min(len(format), 6)]),
				Hint:   "write %% for a percent sign; a width or a precision cannot be *",
			}, nil
		}
		source := format[:place[1]]
		format = format[place[1]:]
		d := parseDirective(source)
		if d.conversion == '%' {
			continue
		}
		if len(types) < next+d.lanes {
			return &Precondition{
				Broken: "has no argument for " + source, Hint: "pass one argument for each directive",
			}, nil
		}
		for _, t := range types[next:][:d.lanes] {
			if problem := d.check(source, t); problem != nil {
				return problem, nil
			}
		}
		if d.conversion == 's' {
			texts = append(texts, next)
		}
		next += d.lanes
	}
}

var literalForString = &Precondition{
	Broken: "is given something for %s that is not a string literal", Harmless: true,
	Hint: "a device need not read any other memory; print the characters one by one, with %c",
}

// realLengths has the type of a vector's lanes for each length. A half is an I16.
var realLengths = map[string]ir.Type{"h": ir.I16, "hl": ir.F32, "l": ir.F64}

var typeDescriptions = map[ir.Type]string{
	ir.I8: "an 8-bit integer", ir.I16: "a value of 16 bits", ir.I32: "a 32-bit integer", ir.I64: "a 64-bit integer",
	ir.F32: "a float", ir.F64: "a double", ir.Ptr: "a pointer",
}

// check returns what is wrong if a directive gets a value of some type, or nil.
func (d directive) check(source string, t ir.Type) *Precondition {
	isVector, wantsReal := d.lanes > 1, strings.ContainsRune("fFeEgGaA", rune(d.conversion))
	isOfKind, isOfSize := t.IsInt(), t == max(integerLengths[d.length], ir.I32) // a shorter scalar is promoted
	switch {
	case d.conversion == 's':
		isOfKind, isOfSize = t == ir.Ptr, true
	case d.conversion == 'p' || t == ir.Ptr && !wantsReal:
		isOfKind = !t.IsFloat()
		isOfSize = t.Size() == ir.Ptr.Size() && (d.conversion == 'p' || integerLengths[d.length] == ir.I64)
	case wantsReal:
		isOfKind, isOfSize = t.IsFloat() || t == ir.I16, !isVector || t == realLengths[d.length]
	case isVector:
		isOfSize = t == integerLengths[d.length]
	}
	const lengths = "the lengths are hh, h, hl and l, for lanes of 1, 2, 4 and 8 bytes"
	wrongType := fmt.Sprintf("is given %s for %s", typeDescriptions[t], source)
	switch {
	case !isOfKind:
		return &Precondition{Broken: wrongType, Hint: "use the directive for the argument's type, or cast the argument"}
	case isVector && d.length == "":
		return &Precondition{Broken: "has no length in the vector directive " + source, Hint: lengths, Harmless: true}
	case isVector && !isOfSize:
		return &Precondition{Broken: wrongType, Hint: lengths}
	case d.length == "z" || d.length == "ll":
		return &Precondition{Broken: "has a length that OpenCL lacks in " + source, Hint: "use l", Harmless: true}
	case !isOfSize:
		return &Precondition{Broken: wrongType, Hint: "a long or a size_t needs the length l, as in %lu", Harmless: true}
	}
	return nil
}
