package job

import "io"

// A File is a launch that was read from a file, ready to run.
type File struct {
	Job
	// Dump prints what the file asks to see afterwards. It may be nil.
	Dump func(io.Writer) error
}
