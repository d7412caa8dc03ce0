// Package directory answers the questions about directories that depend on the system, such as who may write in one.
package directory

import "os"

// CheckWritable returns an error unless a path is a directory in which this process may make files.
// The error matches fs.ErrNotExist if there is nothing at the path.
func CheckWritable(path string) error { return checkWritable(path) }

// IsPrivate reports whether a directory belongs to this process's user, and no other user may write in it.
func IsPrivate(path string) (bool, error) { return isPrivate(path) }

// IsSystem reports whether a directory is one of the system's that are large and hold none of a user's files.
func IsSystem(path string) bool { return isSystem(path) }

// Open opens a directory for listing. It refuses any other file, and so never waits for the writer of a pipe.
func Open(path string) (*os.File, error) { return open(path) }
