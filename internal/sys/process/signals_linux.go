package process

import (
	"os"

	"golang.org/x/sys/unix"
)

var userSignals = []os.Signal{unix.SIGUSR1, unix.SIGUSR2}

// inForeground reports whether this process is in the foreground process group of its controlling terminal.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

func sendSignal(pid int, s os.Signal) { _ = unix.Kill(pid, s.(unix.Signal)) }

func signalName(s os.Signal) string { return unix.SignalName(s.(unix.Signal)) }
