// Package fault turns a bug of clinic's into an error, as the host in whose process it runs must survive.
package fault

import (
	"fmt"
	"runtime/debug"
)

// Catch runs work, and returns its panic as an error.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Of(cause)
		}
	}()
	return work()
}

// Of describes a panic, with its stack. It is called by the deferred function that has recovered.
func Of(cause any) error {
	if limit, ok := cause.(LimitError); ok {
		return limit
	}
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
