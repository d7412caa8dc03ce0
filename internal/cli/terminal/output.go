package terminal

import (
	"errors"
	"fmt"
	"io"

	"clinic/internal/cli/target"
	"clinic/internal/core/finding"
	"clinic/internal/report/text"
	"clinic/internal/tool/debug/api"
)

// say prints one line. It escapes control characters, so that text from the program cannot control the terminal.
func (d *debugger) say(format string, arguments ...any) {
	_, _ = fmt.Fprintln(d.out, text.Escape(fmt.Sprintf(format, arguments...)))
}

func (d *debugger) sayAll(lines []string) {
	for _, line := range lines {
		d.say("%s", line)
	}
}

func (d *debugger) headline(at api.Frame, label, message string) {
	place := finding.Frame{File: at.File, Line: at.Line, Column: at.Column}
	_, _ = io.WriteString(d.out, d.printer.Headline(place, label, message))
}

// printError prints an error, and does nothing for nil.
func (d *debugger) printError(err error) {
	if errors.Is(err, target.ErrNotRunning) {
		err = fmt.Errorf("%w: 'run' starts it", err)
	}
	if err != nil {
		d.headline(api.Frame{}, string(finding.Error), err.Error())
	}
}

func (d *debugger) position(file string, line int) string {
	return d.printer.Position(finding.Frame{File: file, Line: line}, 0)
}
