// Package fault turns panics into errors. It has two uses.
//
// clinic runs inside the user's process, which must survive a bug of clinic's. Catch and Recover turn any panic into an
// error that holds its stack.
//
// A parser or a translator that meets bad input deep in its recursion calls Refuse. Its entry point defers Refused,
// which returns that error and lets every other panic go on.
package fault

import (
	"fmt"
	"runtime/debug"
)

// Catch runs work, and returns its panic as an error.
func Catch(work func() error) (err error) {
	defer Recover(&err)
	return work()
}

// Recover makes a panic the error of the function that defers it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = FromPanic(cause)
	}
}

// FromPanic turns the value of a panic into an error. The deferred function that recovered must call it,
// so that the error has the stack of the panic.
func FromPanic(cause any) error {
	if limit, ok := cause.(LimitError); ok {
		return limit
	}
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}

// A LimitError says that a launch needs more than clinic or the machine offers. A panic with one is not a bug, so it
// becomes an error without a stack.
type LimitError string

func (l LimitError) Error() string { return string(l) }
