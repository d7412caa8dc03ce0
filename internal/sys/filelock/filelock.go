// Package filelock has advisory locks on whole files. The system releases a lock when its process ends, in whatever way.
//
// There are two kinds of lock, which do not exclude each other. Lock makes processes take turns, and Hold lets other
// processes see that one is alive.
package filelock

import "os"

// Lock waits until it has the exclusive lock on a file. Closing the file releases it.
func Lock(file *os.File) error { return lock(file) }

// Hold marks a file that is open for writing as held by this process, and fails if another process holds it.
// A child does not inherit the mark. It ends when this process closes the file, or any other descriptor for that file.
func Hold(file *os.File) error { return hold(file) }

// Holder returns the process that holds a file, if there is one and it is not this process.
func Holder(path string) (pid int, held bool) { return holder(path) }
