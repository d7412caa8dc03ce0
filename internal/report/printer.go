package report

import (
	"io"
	"os"

	"golang.org/x/term"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/text"
)

// NewPrinter returns a printer that words messages for stderr as a run that starts here would.
func NewPrinter(o options.Options, stderr io.Writer) text.Printer {
	base, _ := os.Getwd() // without it, names stay absolute
	return newPrinter(o, stderr, base)
}

func newPrinter(o options.Options, stderr io.Writer, base string) text.Printer {
	color := o.Color == options.ColorAlways || o.Color == options.ColorAuto && !o.PlainTerminal && isTerminal(stderr)
	return text.Printer{MSVC: o.Format == options.MSVC, Color: color, Base: base}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Refuse prints why clinic cannot do what it was asked.
func Refuse(stderr io.Writer, err error) {
	_, _ = io.WriteString(stderr, text.Printer{}.Headline(finding.Frame{}, string(finding.Error), err.Error()))
}
