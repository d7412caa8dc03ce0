package cache

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Dir returns clinic's cache directory, which it makes if need be. It refuses one that
// another user could write, as what is kept there is run.
func Dir() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "clinic")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode().Perm()&0o022 != 0 {
		return "", fmt.Errorf("%s belongs to another user, or others may write it", dir)
	}
	return dir, nil
}

// Touch marks a file as used, for Trim.
func Touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) } // at worst it goes too early

// Trim removes the files below a directory that were used least lately, until the rest fit a limit.
func Trim(dir string, limit int64) {
	const block = 4 << 10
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
		if limit -= (f.Size() + block - 1) / block * block; limit < 0 && os.Remove(f.path) == nil && filepath.Dir(f.path) != dir {
			_ = os.Remove(filepath.Dir(f.path)) // if it is empty now
		}
	}
}
