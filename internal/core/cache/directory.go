package cache

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clinic/internal/sys/directory"
)

// Dir returns clinic's cache directory, which it makes if need be. It refuses one that
// another user could write, because the machine code that is kept there gets run.
func Dir() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "clinic")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	private, err := directory.IsPrivate(dir)
	if err != nil {
		return "", err
	}
	if !private {
		return "", fmt.Errorf("%s belongs to another user, or others may write it", dir)
	}
	return dir, nil
}

// Touch marks a file as used, for Trim.
func Touch(path string) {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // if this fails, the file is merely removed too early
}

// Trim removes the files below a directory that were used least recently, until the rest fit a limit in bytes.
func Trim(dir string, limit int64) {
	const block = 4 << 10 // a file takes a whole number of these on disk
	type file struct {
		fs.FileInfo
		path string
	}
	var files []file
	// Other processes trim too, so any step may fail.
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			files = append(files, file{info, path})
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files {
		limit -= (f.Size() + block - 1) / block * block
		if limit >= 0 {
			continue
		}
		if err := os.Remove(f.path); err == nil && filepath.Dir(f.path) != dir {
			_ = os.Remove(filepath.Dir(f.path)) // this succeeds only if the directory has become empty
		}
	}
}
