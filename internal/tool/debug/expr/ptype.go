package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/tool/debug/api"
)

// TypeOf describes the type of an expression, or the type that a text such as "struct cell *" names.
func TypeOf(text string, scope Scope) (api.Type, error) {
	var value Value
	e, err := ParseQuery(text)
	if err == nil {
		value, err = e.Evaluate(scope)
	}
	if err != nil {
		named, notAType := namedType(text, scope)
		if notAType != nil {
			return api.Type{}, err
		}
		return api.Type{Name: spell(named), Definition: define(named)}, nil
	}
	described := api.Type{Name: spell(value.Type), Definition: define(value.Type)}
	// The value knows more than its type: the address space of a pointer, and the kind of an image.
	if view, err := value.Show(scope, api.Natural); err == nil && view.Type != described.Name {
		if space, isPointer := strings.CutSuffix(view.Type, described.Name); isPointer {
			described.Definition[0] = space + described.Definition[0]
		} else {
			described.Definition = []string{view.Type}
		}
		described.Name = view.Type
	}
	return described, nil
}

func namedType(text string, scope Scope) (t *ir.DataType, err error) {
	defer fault.Refused(&err)
	p := &parser{tokens: tokenPattern.FindAllString("("+text+")", -1)}
	written := p.typeName()
	if len(p.tokens) > 0 {
		p.unexpected("the end")
	}
	return (&evaluator{Scope: scope}).resolve(written), nil
}

// define spells a type out as GDB's ptype does. It looks through typedefs, pointers and arrays, and lists the members
// of the struct that it finds there. Their own types are only named, unless they have no names.
func define(t *ir.DataType) []string {
	t, declarator := peel(t, func(*ir.DataType) bool { return true })
	lines := []string{spell(t)}
	switch {
	case t == nil:
	case isRecord(t):
		lines = defineRecord(t)
	case t.Enumerators != nil:
		var enumerators []string
		for _, bits := range slices.Sorted(maps.Keys(t.Enumerators)) {
			value := (&printer{}).format(scalar{bits: bits}, underlying(t))
			enumerators = append(enumerators, t.Enumerators[bits]+" = "+value)
		}
		lines[0] = heading("enum", t) + strings.Join(enumerators, ", ") + "}"
	case t.Kind != ir.BoolData && isNumber(laneType(t)):
		lines[0] = underlying(t).Name
	}
	last := len(lines) - 1
	lines[last] = declare(lines[last], declarator, "")
	return lines
}

// peel takes the pointers and arrays off a type, as long as a test allows. It returns the type within, and a declarator
// in which a zero byte stands for the name, such as "*\x00[4]".
func peel(t *ir.DataType, allowed func(*ir.DataType) bool) (within *ir.DataType, declarator string) {
	declarator = "\x00"
	for ; t != nil && allowed(t); t = t.Element {
		switch {
		case t.Kind == ir.PointerData:
			declarator = "*" + declarator
		case t.Kind != ir.ArrayData:
			return t, declarator
		case declarator[0] == '*':
			declarator = fmt.Sprintf("(%s)[%d]", declarator, t.Count)
		default:
			declarator = fmt.Sprintf("%s[%d]", declarator, t.Count)
		}
	}
	return t, declarator
}

func defineRecord(t *ir.DataType) []string {
	keyword := "struct"
	if t.Kind == ir.UnionData {
		keyword = "union"
	}
	lines := []string{heading(keyword, t)}
	for _, m := range t.Members {
		within, declarator := peel(m.Type, func(t *ir.DataType) bool { return t.Name == "" })
		member := []string{spell(within)}
		if within != nil && isRecord(within) && within.Name == "" && !strings.Contains(declarator, "*") {
			member = defineRecord(within)
		}
		last := len(member) - 1
		member[last] = declare(member[last], declarator, m.Name) + ";"
		for _, line := range member {
			lines = append(lines, "    "+line)
		}
	}
	return append(lines, "}")
}

// declare joins a type, a declarator from peel, and a name, which may be empty.
func declare(typeName, declarator, name string) string {
	return strings.TrimSpace(typeName + " " + strings.Replace(declarator, "\x00", name, 1))
}

// heading returns the start of a definition, such as "struct Cell {".
func heading(keyword string, t *ir.DataType) string {
	return strings.TrimSpace(keyword+" "+strings.TrimPrefix(t.Name, keyword+" ")) + " {"
}
