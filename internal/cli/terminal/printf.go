package terminal

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/report/text"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

func (d *debugger) printf(arguments string) error {
	message, err := parseMessage(arguments)
	if err != nil {
		return err
	}
	output := strings.ReplaceAll(message.Format, "%%", "%")
	if len(message.Arguments) > 0 {
		stop, err := d.target.Stopped()
		if err != nil {
			return err
		}
		if output, err = stop.Service.Printf(api.PrintfRequest{Frame: d.frame(stop), Message: *message}); err != nil {
			return err
		}
	}
	d.write(output)
	return nil
}

// write prints a text whose last line need not be complete. Like say, it escapes control characters.
func (d *debugger) write(output string) {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		lines[i] = text.Escape(line)
	}
	_, _ = fmt.Fprint(d.out, strings.Join(lines, "\n"))
}

// formatStart matches what lies between the location of a dprintf and its format.
var formatStart = regexp.MustCompile(`,\s*"`)

func (d *debugger) dprintf(arguments string) error {
	at := formatStart.FindStringIndex(arguments)
	if at == nil {
		return errors.New(`give a location and a format, as in: dprintf 12,"sum is %d\n",sum`)
	}
	point, err := d.parseBreakpoint(arguments[:at[0]])
	if err != nil {
		return err
	}
	if point.Message, err = parseMessage(arguments[at[1]-1:]); err != nil {
		return err
	}
	return d.add(point)
}

// parseMessage reads a format in quotes, and an expression after a comma for each of its directives.
func parseMessage(arguments string) (*api.Message, error) {
	quoted, err := strconv.QuotedPrefix(arguments)
	if err != nil || quoted[0] != '"' {
		return nil, errors.New(`give a format in double quotes, with C's escapes, such as "sum is %d\n"`)
	}
	format, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
	parts := splitAtCommas(arguments[len(quoted):])
	if parts[0] != "" {
		return nil, errors.New("a comma must follow the format")
	}
	message := &api.Message{Format: format, Arguments: parts[1:]}
	directives := api.DirectivePattern.FindAllString(format, -1)
	directives = slices.DeleteFunc(directives, func(directive string) bool { return directive == "%%" })
	if len(directives) != len(message.Arguments) {
		return nil, fmt.Errorf("the numbers of directives and of expressions differ: %d and %d",
			len(directives), len(message.Arguments))
	}
	for _, argument := range message.Arguments {
		if _, err := expr.ParseQuery(argument); err != nil {
			return nil, err
		}
	}
	return message, nil
}

// splitAtCommas splits a text at those commas that are in no brackets and no character constant.
func splitAtCommas(list string) (parts []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case i > 0 && list[i-1] == '\'' && strings.HasPrefix(list[i+1:], "'"):
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			parts = append(parts, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(list[start:]))
}

// describeMessage writes the message of a point as dprintf takes it.
func describeMessage(point *target.Point) string {
	return strings.Join(slices.Concat([]string{strconv.Quote(point.Message.Format)}, point.Message.Arguments), ",")
}
