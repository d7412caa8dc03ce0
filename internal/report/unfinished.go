package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A process has a file with this suffix in the run's directory while it runs a long launch. If the file is left,
// the process has died in that launch, as when a test runner's time limit kills it, which the launcher does not see.
const launchingSuffix = ".launching"

// MarkLongLaunch tells the run in a directory that this process has begun or has ended a long launch.
func MarkLongLaunch(dir string, running bool) {
	path := filepath.Join(dir, journalPrefix(os.Getpid())+launchingSuffix)
	if running {
		_ = os.WriteFile(path, nil, 0o600) // it fails if the run is over
	} else {
		_ = os.Remove(path)
	}
}

func hasUnfinishedLaunch(dir string) bool {
	files, _ := os.ReadDir(dir) // Run.entries notices a lost directory
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		return strings.HasSuffix(file.Name(), launchingSuffix)
	})
}
