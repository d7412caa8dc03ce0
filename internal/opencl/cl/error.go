package cl

import (
	"fmt"

	"clinic/internal/core/finding"
)

// An Error is a refusal: the code that the host gets, and the rule that it broke.
// Any other error in this package is a failure of clinic itself.
type Error struct {
	Code Code
	Rule string

	finding finding.Finding
	source  string // of the program, if the finding has a place in it
	quiet   bool
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%s)", e.Rule, e.Code) }

// Because returns a refusal that is the host's mistake.
func (c Code) Because(format string, args ...any) *Error {
	return &Error{
		Code:    c,
		Rule:    fmt.Sprintf(format, args...),
		finding: finding.Finding{Kind: finding.APIMisuse, Severity: finding.Error},
	}
}

// Answer returns a refusal that is no mistake: the host asked to find something out, or has been told already.
func (c Code) Answer(reason string) *Error { return &Error{Code: c, Rule: reason, quiet: true} }

// NotOffered returns the refusal of an optional feature. It is a warning, as the host may have a way round.
func (c Code) NotOffered(feature string) *Error {
	e := c.Because("this device does not offer %s", feature)
	e.finding.Severity = finding.Warning
	return e
}

// Hinting adds a way to mend the mistake.
func (e *Error) Hinting(format string, args ...any) *Error {
	e.finding.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) as(kind finding.Kind) *Error {
	e.finding.Kind = kind
	return e
}

func (e *Error) seeing(places ...finding.Related) *Error {
	e.finding.Related = append(e.finding.Related, places...)
	return e
}

func (e *Error) in(k *Kernel) *Error {
	e.finding.Kernel = k.Code.Name
	return e
}
