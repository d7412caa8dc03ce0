// Package fileaccess asks the system what the user may do with a file, without trying it.
package fileaccess

// Writable reports whether the user may write to a file, or create files in a directory.
func Writable(path string) bool { return writable(path) }
