package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"
)

// unsafeInName matches the characters that are kept out of a file's name. The name is often that of a kernel,
// which may come from any input, and could otherwise lead out of the directory.
var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]`)

// CreateFile writes a new file in a directory, which appears whole or not at all, and returns its path.
// It never replaces a file: if the name is taken, it adds a number.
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
	// The partial file is created exclusively, so it also reserves the name against other processes.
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
	err = cmp.Or(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}

// replaceFile writes a file so that a reader sees either its old content or the new.
func replaceFile(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	err = renameio.WriteFile(target, content, 0o666, renameio.WithTempDir(filepath.Dir(target)))
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // leave out its path, which is that of a temporary file
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// replaceWith is replaceFile for what a function writes.
func replaceWith(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return replaceFile(path, content.Bytes())
}
