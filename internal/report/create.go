package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"clinic/internal/finding"
)

// unsafeInName matches what a kernel's name, which may come from any file, must not bring into a path.
var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]`)

// CreateFile writes a new file in a directory, which appears whole or not at all, and returns its path.
// It replaces none: where the name is taken, it adds a number.
func CreateFile(dir, name, extension string, write func(io.Writer) error) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	const longestName = 200 // bytes; file systems take 255
	name = unsafeInName.ReplaceAllString(name[max(len(name)-longestName, 0):], "_")
	for n := 1; ; n++ {
		path := filepath.Join(dir, name+extension)
		if n > 1 {
			path = filepath.Join(dir, fmt.Sprintf("%s.%d%s", name, n, extension))
		}
		if err := createFile(path, write); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func createFile(path string, write func(io.Writer) error) error {
	// The partial file also keeps other processes off the name.
	file, err := os.OpenFile(path+".partial", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = os.Lstat(path); err == nil {
		err = fs.ErrExist
	} else {
		buffered := bufio.NewWriter(file)
		err = cmp.Or(write(buffered), buffered.Flush(), file.Sync())
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to tell
	}
	return err
}

// Path returns the name that messages give a file.
func (r *Reporter) Path(path string) string { return r.printer.Position(finding.Frame{File: path}, 0) }
