package report

import (
	"io"
	"os"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/text"
	"clinic/internal/sys/stdio"
)

// NewPrinter returns a printer for stderr, with the format, colours and relative paths that a run would have
// if it were started in the working directory.
func NewPrinter(o options.Options, stderr io.Writer) text.Printer {
	base, _ := os.Getwd() // without it, names stay absolute
	return newPrinter(o, stderr, base)
}

func newPrinter(o options.Options, stderr io.Writer, base string) text.Printer {
	takesColor := !o.PlainTerminal && stdio.IsTerminal(stderr)
	color := o.Color == options.ColorAlways || o.Color == options.ColorAuto && takesColor
	return text.Printer{MSVC: o.Format == options.MSVC, Color: color, Base: base}
}

// Refuse prints why clinic cannot do what it was asked.
func Refuse(stderr io.Writer, err error) {
	_, _ = io.WriteString(stderr, text.Printer{}.Headline(finding.Frame{}, string(finding.Error), err.Error()))
}
