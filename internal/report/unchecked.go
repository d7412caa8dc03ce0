package report

import (
	"os"
	"path/filepath"
	"strings"

	"clinic/internal/core/options"
)

// uncheckedFile, in the directory of a run, has a line for each process that used OpenCL and was not checked, with
// the cause. It is plain text because the loader in internal/icd/loader, which is written in C, appends to it too.
const uncheckedFile = "unchecked"

// RecordFailedStart is RecordUnchecked for a process in which clinic could not start, so that it has neither options
// nor a Reporter. It does nothing outside a run.
func RecordFailedStart(cause error) {
	if dir := os.Getenv(options.RunVariable); dir != "" {
		RecordUnchecked(dir, cause.Error())
	}
}

// RecordUnchecked tells the run in a directory why a process is not checked. That run then ends with StatusFailure.
func RecordUnchecked(dir, cause string) {
	file, err := os.OpenFile(filepath.Join(dir, uncheckedFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return // the run is over
	}
	defer file.Close()
	line, _, _ := strings.Cut(cause, "\n")
	_, _ = file.WriteString(line + "\n") // on a full disk, the empty file is enough to fail the run
}

func readUnchecked(dir string) []entry {
	text, err := os.ReadFile(filepath.Join(dir, uncheckedFile))
	if err != nil {
		return nil
	}
	if len(text) == 0 {
		text = []byte("the cause was lost: is the temporary directory full?")
	}
	var entries []entry
	for line := range strings.Lines(string(text)) {
		entries = append(entries, entry{Failure: strings.TrimSpace(line), Unchecked: true})
	}
	return entries
}
