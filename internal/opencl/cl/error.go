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
	quiet   bool   // the host gets the code, but there is no finding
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

// Answer returns a refusal that makes no finding. Either the host has made no mistake, as when it asks in order to
// find out what the device has, or the mistake has been reported already.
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

// withKind sets the kind of the finding.
func (e *Error) withKind(kind finding.Kind) *Error {
	e.finding.Kind = kind
	return e
}

// withRelated adds other calls of the host's that the finding points to.
func (e *Error) withRelated(places ...finding.Related) *Error {
	e.finding.Related = append(e.finding.Related, places...)
	return e
}

// inKernel names the kernel that the finding is about.
func (e *Error) inKernel(k *Kernel) *Error {
	e.finding.Kernel = k.Code.Name
	return e
}
