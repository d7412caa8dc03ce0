package terminal

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// mostElements bounds what one print shows.
const mostElements = 200

// expression reads "[/x] EXPRESSION", for the selected frame.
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
	case format != "" && format != "x" && format != "d":
		return api.Expression{}, fmt.Errorf("there is no format /%s: use /x or /d, or a cast", format)
	case text == "":
		return api.Expression{}, errors.New("give an expression")
	}
	return api.Expression{Text: text, Hex: format == "x"}, nil
}

func cutFormat(arguments string) (format, rest string) {
	arguments, ok := strings.CutPrefix(arguments, "/")
	if !ok {
		return "", arguments
	}
	rest = strings.TrimLeftFunc(arguments, isNamePart)
	return strings.TrimSuffix(arguments, rest), strings.TrimSpace(rest)
}

// equation returns "EXPRESSION = VALUE", or for an assignment "TARGET = VALUE".
func equation(stop *target.Stop, expression api.Expression) (string, error) {
	value, err := stop.Service.Evaluate(expression)
	if err != nil {
		return "", err
	}
	name, budget := expression.Text, mostElements
	if match := assignment.FindStringSubmatch(name); match != nil {
		name = match[1]
	}
	return name + " = " + spell(stop, value, expression.Hex, &budget), nil
}

// spell writes out an array or a struct whose value the service has cut short, as far as the budget of elements goes.
func spell(stop *target.Stop, value api.Variable, hex bool, budget *int) string {
	if !strings.HasPrefix(value.Value, "{") || !strings.Contains(value.Value, "...") || *budget <= 0 {
		*budget--
		return value.Value
	}
	total := value.Named + value.Indexed
	children, err := stop.Service.Children(api.ChildrenRequest{Ref: value.Ref, Count: min(total, *budget), Hex: hex})
	if err != nil {
		return value.Value
	}
	var parts []string
	for _, child := range children {
		if *budget <= 0 {
			break
		}
		part := spell(stop, child, hex, budget)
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

// severalNames is the form of "print a b[1] c.x", as Oclgrind has it.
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
	for _, expression.Text = range texts {
		line, err := equation(stop, expression)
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
	table, err := stop.Across(expression)
	d.sayAll(table)
	return err
}

func (d *debugger) whatIs(arguments string) error {
	stop, expression, err := d.expression(arguments)
	if err != nil {
		return err
	}
	value, err := stop.Service.Evaluate(expression)
	if err == nil {
		d.say("type = %s", value.Type)
	}
	return err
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

func shows(scopes ...string) func(*debugger, string) error {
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

// A display is an expression that every stop shows, if it has a value there.
type display struct {
	number int
	api.Expression
}

func (d *debugger) display(arguments string) error {
	stop, err := d.target.Stopped()
	if arguments == "" {
		if err == nil {
			d.showDisplays(stop)
		}
		return err
	}
	expression, err := parseExpression(arguments)
	if err != nil {
		return err
	}
	added := display{d.lastDisplay + 1, expression}
	if stop != nil {
		if err := d.showDisplay(stop, added); err != nil {
			return err
		}
	}
	d.displays, d.lastDisplay = append(d.displays, added), added.number
	return nil
}

func (d *debugger) showDisplays(stop *target.Stop) {
	for _, shown := range d.displays {
		_ = d.showDisplay(stop, shown) // its names may be out of scope
	}
}

func (d *debugger) showDisplay(stop *target.Stop, shown display) error {
	shown.Frame = d.frame(stop)
	line, err := equation(stop, shown.Expression)
	if err == nil {
		d.say("%d: %s", shown.number, line)
	}
	return err
}

func (d *debugger) undisplay(numbers string) error {
	var kept []display
	if numbers != "" {
		kept = slices.Clone(d.displays)
	}
	for number := range strings.FieldsSeq(numbers) {
		i := slices.IndexFunc(kept, func(shown display) bool { return strconv.Itoa(shown.number) == number })
		if i < 0 {
			return fmt.Errorf("there is no display '%s'; 'info display' lists them", number)
		}
		kept = slices.Delete(kept, i, i+1)
	}
	d.displays = kept
	return nil
}

func (d *debugger) infoDisplays(string) error {
	for _, shown := range d.displays {
		d.say("%d: %s", shown.number, shown.Text)
	}
	if len(d.displays) == 0 {
		d.say("There are no displays.")
	}
	return nil
}
