package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// hostStderr writes through a duplicate of the descriptor, as Go ends the process only for descriptors 1 and 2.
type hostStderr struct{}

func (hostStderr) Fd() uintptr { return uintptr(unix.Stderr) }

func (hostStderr) Write(text []byte) (int, error) {
	file, err := duplicate(unix.Stderr, "standard error")
	if err != nil {
		return unix.Write(unix.Stderr, text) // the host may have used up its descriptors
	}
	defer file.Close()
	return file.Write(text)
}

// duplicate returns a copy of a descriptor that children do not inherit, and that is none of the standard three.
func duplicate(descriptor int, name string) (*os.File, error) {
	copied, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), name), nil
}

func redirectStdout(to *os.File) (*os.File, error) {
	original, err := duplicate(unix.Stdout, "standard output")
	if err != nil {
		return nil, err
	}
	if err := unix.Dup3(int(to.Fd()), unix.Stdout, 0); err != nil {
		_ = original.Close()
		return nil, err
	}
	return original, nil
}
