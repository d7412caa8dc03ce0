package terminal

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// maxElements is how many elements and members one "print" shows at most.
const maxElements = 200

// expression reads "[/LETTER] EXPRESSION", for the selected frame.
func (d *debugger) expression(arguments string) (*target.Stop, api.Expression, error) {
	stop, err := d.target.Stopped()
	if err != nil {
		return nil, api.Expression{}, err
	}
	expression, err := parseExpression(arguments)
	expression.Frame = d.frame(stop)
	return stop, expression, err
}

func parseExpression(arguments string) (api.Expression, error) {
	format, text := cutFormat(arguments)
	switch {
	case len(format) > 1 || strings.Trim(format, api.FormatLetters) != "":
		return api.Expression{}, fmt.Errorf("there is no format /%s; 'help print' explains them", format)
	case text == "":
		return api.Expression{}, errors.New("give an expression")
	}
	return api.Expression{Text: text, Format: api.Format(format)}, nil
}

func cutFormat(arguments string) (format, rest string) {
	arguments, ok := strings.CutPrefix(arguments, "/")
	if !ok {
		return "", arguments
	}
	rest = strings.TrimLeftFunc(arguments, isNamePart)
	return strings.TrimSuffix(arguments, rest), strings.TrimSpace(rest)
}

// formatResult returns "EXPRESSION = VALUE", or for an assignment "TARGET = VALUE".
func formatResult(stop *target.Stop, expression api.Expression) (string, error) {
	value, err := stop.Service.Evaluate(expression)
	if err != nil {
		return "", err
	}
	name := expression.Text
	if match := assignment.FindStringSubmatch(name); match != nil {
		name = match[1]
	}
	budget := maxElements
	return name + " = " + expandValue(stop, value, expression.Format, &budget), nil
}

// expandValue returns the text of a value. The service abbreviates a large array or struct, and this writes it out from
// its children. Each element takes one from the budget, and those beyond it are only counted.
func expandValue(stop *target.Stop, value api.Variable, format api.Format, budget *int) string {
	if !strings.HasPrefix(value.Value, "{") || !strings.Contains(value.Value, "...") || *budget <= 0 {
		*budget--
		return value.Value
	}
	total := value.Named + value.Indexed
	request := api.ChildrenRequest{Ref: value.Ref, Count: min(total, *budget), Format: format}
	children, err := stop.Service.Children(request)
	if err != nil {
		return value.Value
	}
	var parts []string
	for _, child := range children {
		if *budget <= 0 {
			break
		}
		part := expandValue(stop, child, format, budget)
		if value.Named > 0 {
			part = child.Name + " = " + part
		}
		parts = append(parts, part)
	}
	if len(parts) < total {
		parts = append(parts, fmt.Sprintf("... %d more", total-len(parts)))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// severalNames matches a list such as "a b[1] c.x". Oclgrind's "print" takes that as several expressions.
var severalNames = regexp.MustCompile(`^[a-zA-Z_](?:[\w.\[\]]|->)*(?:\s+[a-zA-Z_](?:[\w.\[\]]|->)*)+$`)

func (d *debugger) print(arguments string) error {
	stop, expression, err := d.expression(arguments)
	if err != nil {
		return err
	}
	texts := []string{expression.Text}
	if severalNames.MatchString(expression.Text) && !strings.HasPrefix(expression.Text, "sizeof ") {
		texts = strings.Fields(expression.Text)
	}
	for _, text := range texts {
		expression.Text = text
		line, err := formatResult(stop, expression)
		if err != nil {
			return err
		}
		d.say("%s", line)
	}
	return nil
}

func (d *debugger) across(arguments string) error {
	stop, expression, err := d.expression(arguments)
	if err != nil {
		return err
	}
	table, err := stop.ValueTable(expression)
	d.sayAll(table)
	return err
}

// typeCommand returns the command that names a type, or spells it out.
func typeCommand(spellOut bool) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		stop, expression, err := d.expression(arguments)
		if err != nil {
			return err
		}
		described, err := stop.Service.TypeOf(expression)
		if err != nil {
			return err
		}
		lines := []string{described.Name}
		if spellOut {
			lines = described.Definition
		}
		d.say("type = %s", lines[0])
		d.sayAll(lines[1:])
		return nil
	}
}

var (
	// assignment finds the target before an = that is no part of a comparison.
	assignment = regexp.MustCompile(`^(.*?[^=!<>\s])\s*(?:[-+*/%&|^]|<<|>>)?=[^=]`)
	setKeyword = regexp.MustCompile(`^var(?:iable)?\s+([\w*(])`)
)

func (d *debugger) set(arguments string) error {
	if !assignment.MatchString(arguments) {
		return errors.New("give an assignment, such as 'set var at = 5'")
	}
	return d.print(setKeyword.ReplaceAllString(arguments, "$1"))
}

// variablesCommand returns the command that lists the variables in some scopes of the selected frame.
func variablesCommand(scopes ...string) func(*debugger, string) error {
	return func(d *debugger, _ string) error {
		stop, _, err := d.stack()
		if err != nil {
			return err
		}
		all, err := variables(stop, d.depth, scopes...)
		for _, variable := range all {
			d.say("%s = %s", variable.Name, variable.Value)
		}
		if err == nil && len(all) == 0 {
			d.say("There are none.")
		}
		return err
	}
}
