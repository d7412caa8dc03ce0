package filewatch

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// The flags of F_NOTIFY that ask for a signal at a read, and at every further one.
const (
	dnAccess    = 0x1
	dnMultishot = 0x80000000
)

// watchReads uses F_NOTIFY, which sends SIGIO. Closing an inotify descriptor would take about ten milliseconds.
func watchReads(paths []string, notify func()) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGIO)
	var directories []*os.File
	for _, path := range paths {
		if directory, err := os.Open(path); err == nil {
			_, _ = unix.FcntlInt(directory.Fd(), unix.F_NOTIFY, dnAccess|dnMultishot)
			directories = append(directories, directory)
		}
	}
	go func() {
		for range signals {
			notify()
		}
	}()
	return func() {
		for _, directory := range directories {
			_ = directory.Close()
		}
		signal.Stop(signals)
		close(signals)
	}
}
