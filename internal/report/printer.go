package report

import (
	"io"
	"os"

	"clinic/internal/finding/text"
	"clinic/internal/options"
)

// NewPrinter returns a printer that words messages for stderr as a run that starts here would.
func NewPrinter(o options.Options, stderr io.Writer) text.Printer {
	base, _ := os.Getwd() // without it, names stay absolute
	return newConsole(o, stderr, base).printer
}
