package launcher

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"clinic/internal/core/options"
	"clinic/internal/report"
)

// A run is a report.Run whose directory is also where ICD loaders look for platforms.
type run struct {
	*report.Run
	drivers *driverWatch
}

func newRun(o options.Options, library string, stderr io.Writer) (*run, error) {
	loader := loaderLibrary(library)
	if _, err := os.Stat(loader); err != nil {
		return nil, fmt.Errorf("%s is missing: build it with 'make'", loader)
	}
	r, err := report.NewRun(o, stderr)
	if err != nil {
		return nil, err
	}
	// The .icd file leads another loader to clinic's own loader, and not straight to the ICD,
	// because only clinic's loader says why the ICD fails to load.
	if err := os.WriteFile(filepath.Join(r.Dir, "clinic.icd"), []byte(loader+"\n"), 0o600); err != nil {
		r.Remove()
		return nil, err
	}
	return &run{r, watchDrivers()}, nil
}

// Conclude records the processes that used another vendor's driver as unchecked, and then concludes the report.Run.
func (r *run) Conclude(status int) int {
	for pid, cause := range r.drivers.stop() {
		if !r.Joined(pid) {
			report.RecordUnchecked(r.Dir, cause)
		}
	}
	return r.Run.Conclude(status)
}

// Remove frees all that the run holds.
func (r *run) Remove() {
	r.drivers.stop()
	r.Run.Remove()
}
