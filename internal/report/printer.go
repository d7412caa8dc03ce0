package report

import (
	"io"
	"os"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/text"
	"clinic/internal/sys/stdio"
)

// NewPrinter returns a printer that words messages for stderr as a run that starts here would.
func NewPrinter(o options.Options, stderr io.Writer) text.Printer {
	base, _ := os.Getwd() // without it, names stay absolute
	return newPrinter(o, stderr, base)
}

func newPrinter(o options.Options, stderr io.Writer, base string) text.Printer {
	color := o.Color == options.ColorAlways || o.Color == options.ColorAuto && !o.PlainTerminal && stdio.IsTerminal(stderr)
	return text.Printer{MSVC: o.Format == options.MSVC, Color: color, Base: base}
}

// Refuse prints why clinic cannot do what it was asked.
func Refuse(stderr io.Writer, err error) {
	_, _ = io.WriteString(stderr, text.Printer{}.Headline(finding.Frame{}, string(finding.Error), err.Error()))
}
