// Package stdio deals with the standard streams where package os is not enough.
package stdio

import (
	"io"
	"os"

	"golang.org/x/term"
)

// HostStderr returns standard error for code that runs as a library in another program's process.
//
// If standard error is a pipe without a reader, Go ends the process at a write to os.Stderr, even if the program
// ignores SIGPIPE. A write to this stream leaves that decision to the program.
func HostStderr() io.Writer { return hostStderr{} }

// IsTerminal reports whether a stream, such as an *os.File or HostStderr, is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// RedirectStdout sends all that this process writes to standard output to another file from here on.
// It returns a new file that leads where standard output led before.
func RedirectStdout(to *os.File) (original *os.File, err error) { return redirectStdout(to) }
