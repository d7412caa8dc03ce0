package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"

	"clinic/internal/core/options"
	"clinic/internal/sys/process"
)

// The exit statuses of a program that could not be started, as a shell has them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// newCommand prepares the user's command for a run, given the path of the ICD and the run's directory.
func newCommand(o options.Options, library, dir string, command []string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH has the current directory, and a shell would follow it
	}
	cmd.Env = environment(o, library, dir)
	return cmd
}

// explainStartError returns the exit status and the message for a program that could not be started.
func explainStartError(program string, err error) (int, error) {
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
		const message = "%s is not executable: use chmod +x, or name its interpreter before it"
		return statusCannotRun, fmt.Errorf(message, program)
	case errors.Is(err, fs.ErrNotExist):
		return statusCannotRun, fmt.Errorf("the interpreter that %s names does not exist", program)
	case process.IsUnknownFormat(err):
		const message = "%s is neither a program for this machine nor a script with a #! line"
		return statusCannotRun, fmt.Errorf(message, program)
	}
	return statusCannotRun, fmt.Errorf("cannot run %s: %w", program, err)
}
