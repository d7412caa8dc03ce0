package launcher

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"clinic/internal/core/options"
	"clinic/internal/report"
	"clinic/internal/sys/install"
)

// optionsFile, in the directory of a run, holds the value of options.Variable. clinic's own libOpenCL reads it in a
// process that has lost that variable.
const optionsFile = "options"

// A run is a report.Run whose directory also leads the program's processes to clinic.
type run struct {
	*report.Run
	drivers *driverWatch
}

func newRun(o options.Options, library string, stderr io.Writer) (*run, error) {
	for _, path := range []string{loaderLibrary(library), dlsymLibrary(library)} {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("%s is missing: build it with 'make'", path)
		}
	}
	r, err := report.NewRun(o, stderr)
	if err != nil {
		return nil, err
	}
	if err := offerLoader(library, r.Dir); err != nil {
		r.Remove()
		return nil, err
	}
	return &run{r, watchDrivers()}, nil
}

// loaderLink returns the path of the link from a run's directory to the folder of clinic's own libOpenCL.
func loaderLink(dir string) string { return filepath.Join(dir, install.LoaderFolder) }

// vendorsFolder returns where ICD loaders look for the platforms of a run. It is apart from the run's links, because
// some loaders search through links.
func vendorsFolder(dir string) string { return filepath.Join(dir, "vendors") }

// offerLoader makes the loaderLink and the vendorsFolder of a run.
func offerLoader(library, dir string) error {
	loader := loaderLibrary(library)
	// The .icd file leads another loader to clinic's own loader, and not straight to the ICD,
	// because only clinic's loader finds the run again, and says why the ICD fails to load.
	icd := filepath.Join(loaderLink(dir), filepath.Base(loader)) + "\n"
	return errors.Join(
		os.Symlink(filepath.Dir(loader), loaderLink(dir)),
		os.Mkdir(vendorsFolder(dir), 0o700),
		os.WriteFile(filepath.Join(vendorsFolder(dir), "clinic.icd"), []byte(icd), 0o600),
	)
}

// storeOptions writes the optionsFile, given the program's environment.
func (r *run) storeOptions(env variables) error {
	return os.WriteFile(filepath.Join(r.Dir, optionsFile), []byte(env.get(options.Variable)), 0o600)
}

// Conclude records the processes that used OpenCL outside the run as unchecked, and then concludes the report.Run.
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
