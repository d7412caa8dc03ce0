package report

import (
	"os"

	"golang.org/x/sys/unix"
)

// hostStderr is the standard error of a process that is not clinic's own. Through os.Stderr,
// a pipe without a reader would end the process, even one that ignores SIGPIPE.
type hostStderr struct{}

func (hostStderr) Fd() uintptr { return uintptr(unix.Stderr) }

func (s hostStderr) Write(text []byte) (int, error) {
	duplicate, err := unix.FcntlInt(s.Fd(), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return unix.Write(unix.Stderr, text) // the host may have used up its descriptors
	}
	file := os.NewFile(uintptr(duplicate), "standard error")
	defer file.Close()
	return file.Write(text)
}
