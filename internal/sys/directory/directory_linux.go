package directory

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// checkWritable appends a dot, which only a directory can have below it.
func checkWritable(path string) error { return unix.Access(path+"/.", unix.W_OK) }

func isPrivate(path string) (bool, error) {
	var status unix.Stat_t
	if err := unix.Stat(path, &status); err != nil {
		return false, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	return int(status.Uid) == os.Geteuid() && status.Mode&(unix.S_IWGRP|unix.S_IWOTH) == 0, nil
}

func isSystem(path string) bool {
	return slices.Contains([]string{"/proc", "/sys", "/dev", "/bin", "/usr/bin"}, path)
}

func open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0) }
