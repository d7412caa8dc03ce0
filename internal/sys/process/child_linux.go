package process

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func childAttributes(session Session) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: session == NewSession, Pdeathsig: unix.SIGKILL}
}

func awaitExitWithoutReaping(pid int) {
	for {
		err := unix.Waitid(unix.P_PID, pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

func exitOf(state *os.ProcessState) Exit {
	status := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return Exit{Status: StatusAfter(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Status: status.ExitStatus()}
}

func isUnknownFormat(err error) bool { return errors.Is(err, unix.ENOEXEC) }
