package helper

import "syscall"

// ErrArgumentsTooLong is the cause of an error from Run if the system takes no command line of that length.
var ErrArgumentsTooLong error = syscall.E2BIG
