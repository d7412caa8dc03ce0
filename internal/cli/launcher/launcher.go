// Package launcher runs a program with clinic as its only OpenCL platform.
package launcher

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"clinic/internal/core/options"
	"clinic/internal/report"
)

// The exit statuses of a program that could not be started, as a shell has them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// Library returns the path of the ICD, which is ../lib/libclinic.so as seen from the command.
func Library() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find clinic's own executable: %w", err)
	}
	library := filepath.Join(filepath.Dir(executable), "..", "lib", "libclinic.so")
	if _, err := os.Stat(library); err != nil {
		return "", fmt.Errorf("%s is missing: build it with 'make', and keep bin and lib side by side", library)
	}
	return library, nil
}

// Run runs a command to its end, and returns the status to exit with. After an error nothing has run.
func Run(o options.Options, library string, command []string) (int, error) {
	signals := catchSignals()
	defer signals.release()
	run, err := newRun(o, library, os.Stderr)
	if err != nil {
		return report.StatusFailure, err
	}
	defer run.Remove()

	cmd := newCommand(o, library, run.Dir, command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	status, err := signals.supervise(cmd, run.Checkpoint)
	if err != nil {
		return startError(command[0], err)
	}
	signals.awaitSurvivors(run.Survivors)
	return conclude(run, status), nil
}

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
	// Another loader is led to clinic's own, and not to the ICD, because only clinic's says why the ICD fails to load.
	if err := os.WriteFile(filepath.Join(r.Dir, "clinic.icd"), []byte(loader+"\n"), 0o600); err != nil {
		r.Remove()
		return nil, err
	}
	return &run{r, watchDrivers()}, nil
}

// Conclude is that of report.Run, which first learns of the processes that other drivers have served.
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

func newCommand(o options.Options, library, dir string, command []string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH has the current directory, and a shell would follow it
	}
	cmd.Env = environment(o, library, dir)
	return cmd
}

func conclude(run *run, status syscall.WaitStatus) int {
	if status.Signaled() {
		run.Killed(status.Signal())
		return run.Conclude(128 + int(status.Signal()))
	}
	return run.Conclude(status.ExitStatus())
}

func startError(program string, err error) (int, error) {
	info, statErr := os.Stat(program)
	switch {
	case errors.Is(err, exec.ErrNotFound) && statErr == nil && !info.IsDir():
		return statusNotFound, fmt.Errorf("%s is not in PATH: write ./%[1]s to run the one in this directory", program)
	case errors.Is(err, exec.ErrNotFound):
		return statusNotFound, fmt.Errorf("%s is not in PATH", program)
	case errors.Is(statErr, fs.ErrNotExist):
		return statusNotFound, fmt.Errorf("%s does not exist", program)
	case statErr == nil && info.IsDir():
		return statusCannotRun, fmt.Errorf("%s is a directory", program)
	case errors.Is(err, fs.ErrPermission):
		return statusCannotRun, fmt.Errorf("%s is not executable: use chmod +x, or name its interpreter before it", program)
	case errors.Is(err, fs.ErrNotExist):
		return statusCannotRun, fmt.Errorf("the interpreter that %s names does not exist", program)
	case errors.Is(err, syscall.ENOEXEC):
		return statusCannotRun, fmt.Errorf("%s is neither a program for this machine nor a script with a #! line", program)
	}
	return statusCannotRun, fmt.Errorf("cannot run %s: %w", program, err)
}
