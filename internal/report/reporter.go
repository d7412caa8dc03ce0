// Package report takes the findings of a process to the user.
package report

import (
	"fmt"
	"os"

	"clinic/internal/finding"
	"clinic/internal/options"
)

// A Reporter receives what one process has to say. It is safe for concurrent use.
type Reporter struct{}

// Open starts the reporting of this process.
func Open(_ options.Options) (*Reporter, error) { return &Reporter{}, nil }

// Report takes a finding. programSource is the text that finding.ProgramFile stands for.
func (r *Reporter) Report(f finding.Finding, _ string) {
	fmt.Fprintf(os.Stderr, "clinic: %s: %s\n", f.Severity, f.Message)
}

// BuildLog prints the messages of Clang's log, and returns it.
func (r *Reporter) BuildLog(log, _ string) string {
	fmt.Fprint(os.Stderr, log)
	return log
}

// Failure reports a fault of clinic itself.
func (r *Reporter) Failure(err error) { fmt.Fprintf(os.Stderr, "clinic: internal error: %v\n", err) }

// Close takes the program's exit status, and returns the one to exit with.
func (r *Reporter) Close(status int) int { return status }
