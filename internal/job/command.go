package job

import "time"

// A Command is one that a queue has finished. If it is a launch, its job is the one that ran last.
type Command struct {
	Queue  uint64 // tells the queues of a process apart
	Name   string // of the kernel, or such as "read buffer"
	Kernel bool
	// Bytes is how much it moved, and Host says that one side was the host's memory.
	Bytes uint64
	Host  bool

	Start, End time.Time
}
