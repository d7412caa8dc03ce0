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
	"slices"
	"strings"
	"syscall"

	"clinic/internal/options"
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

// newRun makes a run's directory, which is also where the ICD loader looks for platforms.
func newRun(o options.Options, library string, stderr io.Writer) (*report.Run, error) {
	run, err := report.NewRun(o, stderr)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(run.Dir, "clinic.icd"), []byte(library+"\n"), 0o600); err != nil {
		run.Remove()
		return nil, err
	}
	return run, nil
}

func newCommand(o options.Options, library, dir string, command []string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH has the current directory, and a shell would follow it
	}
	cmd.Env = environment(os.Environ(), o, dir)
	if o.Checks.Has(options.Bounds) {
		cmd.Env = append(cmd.Env, heapTracking(HeapLibrary(library), dir)...)
	}
	return cmd
}

func conclude(run *report.Run, status syscall.WaitStatus) int {
	if status.Signaled() {
		run.Killed(status.Signal())
		return run.Conclude(128 + int(status.Signal()))
	}
	return run.Conclude(status.ExitStatus())
}

// environment makes the ICD loader see the run's directory alone, and passes the options on.
func environment(inherited []string, o options.Options, dir string) []string {
	// Khronos's loader adds the libraries that this variable names to those of the directory.
	kept := slices.DeleteFunc(inherited, func(entry string) bool { return strings.HasPrefix(entry, "OCL_ICD_FILENAMES=") })
	return append(kept,
		"OCL_ICD_VENDORS="+dir+"/", // its older releases put no slash before the file's name
		options.RunVariable+"="+dir,
		options.Variable+"="+o.Inherited(),
	)
}

// HeapLibrary returns the path of the library that notes the bounds of blocks from malloc, given that of the ICD.
func HeapLibrary(library string) string {
	return filepath.Join(filepath.Dir(library), "libclinic-heap.so")
}

// heapTracking returns the variables that preload the heap library. If there are none, a launch that needs it says so.
func heapTracking(library, dir string) []string {
	if _, err := os.Stat(library); err != nil {
		return nil
	}
	const separators = " :" // of LD_PRELOAD, which has no way to quote them
	if strings.ContainsAny(library, separators) {
		link := filepath.Join(dir, filepath.Base(library))
		if strings.ContainsAny(link, separators) || os.Symlink(library, link) != nil {
			return nil
		}
		library = link
	}
	prepend := func(name, value string) string { return strings.TrimSuffix(name+"="+value+":"+os.Getenv(name), ":") }
	// AddressSanitizer insists on coming first lest its malloc be replaced, but the library passes every call on.
	return []string{prepend("LD_PRELOAD", library), prepend("ASAN_OPTIONS", "verify_asan_link_order=0")}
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
