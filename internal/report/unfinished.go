package report

import (
	"os"
	"path/filepath"
	"strconv"

	"clinic/internal/report/journal"
)

// A process has a file with this suffix in the run's directory while it runs a long launch. If the file is still there
// at the end of the run, the process died in that launch. The launcher has no other way to learn of that, for
// instance when a test runner kills a test at its time limit.
const launchingSuffix = ".launching"

// MarkLongLaunch tells the run in a directory that this process has begun or has ended a long launch.
func MarkLongLaunch(dir string, running bool) {
	path := filepath.Join(dir, strconv.Itoa(os.Getpid())+launchingSuffix)
	if running {
		_ = os.WriteFile(path, nil, 0o600) // it fails if the run is over
	} else {
		_ = os.Remove(path)
	}
}

func hasUnfinishedLaunch(dir string) bool {
	marks, _ := journal.List(dir, launchingSuffix) // Run.entries notices a lost directory
	return len(marks) > 0
}
