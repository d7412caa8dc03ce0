package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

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
	d.displays = append(d.displays, added)
	d.lastDisplay = added.number
	return nil
}

func (d *debugger) showDisplays(stop *target.Stop) {
	for _, shown := range d.displays {
		_ = d.showDisplay(stop, shown) // its names may be out of scope
	}
}

func (d *debugger) showDisplay(stop *target.Stop, shown display) error {
	shown.Frame = d.frame(stop)
	line, err := formatResult(stop, shown.Expression)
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
