package report

import (
	"io"

	"clinic/internal/finding"
	"clinic/internal/finding/text"
)

// Refuse prints why clinic cannot do what it was asked.
func Refuse(stderr io.Writer, err error) {
	_, _ = io.WriteString(stderr, text.Printer{}.Headline(finding.Frame{}, string(finding.Error), err.Error()))
}
