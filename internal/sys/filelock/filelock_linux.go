package filelock

import (
	"os"

	"golang.org/x/sys/unix"
)

func lock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) }

// hold takes a POSIX record lock, as that is the kind whose owner another process can ask for.
func hold(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
}

func holder(path string) (pid int, held bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	conflict := unix.Flock_t{Type: unix.F_RDLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &conflict) != nil {
		return 0, false
	}
	return int(conflict.Pid), conflict.Type != unix.F_UNLCK && conflict.Pid > 0
}
