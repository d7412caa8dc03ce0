package process

import (
	"os"
	"time"
)

// Another process may end at any moment. These functions then return nothing for it, and no error.

// A Family finds this process's children, their children, and so on. Its zero value is ready.
//
// The system tells only each process's parent, and asking about them all takes long on a busy machine. So a Family
// remembers who was no descendant at its last look, as such a process cannot become one. It can thus miss only a
// process that has got the ID of another one between two looks.
type Family struct {
	strangers map[int]bool
}

// Descendants returns the present ones.
func (f *Family) Descendants() []int {
	self := os.Getpid()
	children := map[int][]int{}
	strangers := map[int]bool{}
	for _, pid := range allProcesses() {
		if f.strangers[pid] {
			strangers[pid] = true
		} else if parent, ok := parentOf(pid); ok && pid != self {
			strangers[pid] = true
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[self]
	for i := 0; i < len(found); i++ {
		delete(strangers, found[i])
		found = append(found, children[found[i]]...)
	}
	f.strangers = strangers
	return found
}

// Name returns the short name of the program that a process runs.
func Name(pid int) string { return nameOf(pid) }

// OwnTime returns the processor time that this process has used, in all its threads.
func OwnTime() time.Duration { return ownTime() }

// Parent returns the process that has started another one.
func Parent(pid int) (parent int, ok bool) { return parentOf(pid) }

// Arguments returns the words of a process's command line.
func Arguments(pid int) []string { return argumentsOf(pid) }

// InitialEnvironment returns the variables that a process was started with, each as NAME=VALUE.
func InitialEnvironment(pid int) []string { return environmentOf(pid) }

// Executable returns a path that leads to the program that a process runs.
func Executable(pid int) string { return executableOf(pid) }

// WorkingDirectory returns the directory that a process is in.
func WorkingDirectory(pid int) string { return directoryOf(pid) }

// OpenFiles returns the paths of the files that a process has open.
func OpenFiles(pid int) []string { return openFilesOf(pid) }
