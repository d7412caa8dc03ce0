package process

import (
	"os"
	"time"
)

// Another process may end at any moment. These functions then return nothing for it, and no error.

// Descendants returns this process's children, their children, and so on.
func Descendants() []int {
	self := os.Getpid()
	children := map[int][]int{}
	for _, pid := range allProcesses() {
		if parent, ok := parentOf(pid); ok && pid != self {
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[self]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// Name returns the short name of the program that a process runs.
func Name(pid int) string { return nameOf(pid) }

// OwnTime returns the processor time that this process has used, in all its threads.
func OwnTime() time.Duration { return ownTime() }
