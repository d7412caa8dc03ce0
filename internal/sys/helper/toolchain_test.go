package helper_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"clinic/internal/sys/helper"
)

// The only clang-0 is a link to a wrapper that tells by its own name what to run.
func TestClangBehindAWrapperIsAskedForItsHeaders(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "clang-0")
	include := filepath.Join(dir, "include")
	wrapper := "#!/bin/sh\ncase \"$0 $1\" in */clang-0\\ -print-resource-dir) echo '" + dir + "';; esac\n"
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "wrapper"), []byte(wrapper), 0o700),
		os.Symlink("wrapper", link),
		os.Mkdir(include, 0o700),
		os.WriteFile(filepath.Join(include, "opencl-c-base.h"), nil, 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	if path, headers, err := helper.Clang(0); path != link || headers != include {
		t.Errorf("got %q, %q, %v", path, headers, err)
	}
}
