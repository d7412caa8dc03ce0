// Package fault turns a bug of clinic's into an error, as the host in whose process it runs must survive.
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
		*err = Of(cause)
	}
}

// Of describes a panic, with its stack. It is called by the deferred function that has recovered.
func Of(cause any) error {
	if limit, ok := cause.(LimitError); ok {
		return limit
	}
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}

// A LimitError says that a launch needs more than clinic or the machine offers. As the value of a panic, it is no bug.
type LimitError string

func (l LimitError) Error() string { return string(l) }
