package helper

import (
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// tieToParent has the kernel kill a helper with its parent, and takes it out of the terminal's process group.
func tieToParent(command *exec.Cmd) {
	command.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL, Setpgid: true}
}

func askToEnd(process *os.Process) error { return process.Signal(unix.SIGTERM) }

func newMemoryFile() (*os.File, error) {
	descriptor, err := unix.MemfdCreate("clinic", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), "memory"), nil
}
