// Package testbuild builds the command and the library for tests that use them as a user does.
//
// Each is built when first asked for, once for a test binary, whose TestMain must call Main.
package testbuild

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"clinic/internal/dev/testinstall"
	"clinic/internal/dev/testshort"
)

// prefix is laid out like an installation, with bin and lib.
var prefix string

// Main runs the tests, and removes what was built for them.
func Main(m *testing.M) {
	var err error
	if prefix, err = os.MkdirTemp("", "clinic-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(prefix)
	m.Run()
}

var (
	library = sync.OnceValues(func() (string, error) { return build("lib/libclinic.so") })
	command = sync.OnceValues(func() (string, error) { return build("bin/clinic", "all") })
)

// Root returns the directory of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	return must(tb, testinstall.Checkout)
}

// Library returns the path of libclinic.so, with the files that it needs beside it.
// Like Command, it skips the test under -short.
func Library(tb testing.TB) string {
	tb.Helper()
	testshort.Skip(tb, "it builds the whole product")
	return must(tb, library)
}

// Command returns the path of the clinic command, with all else in its place.
func Command(tb testing.TB) string {
	tb.Helper()
	Library(tb)
	return must(tb, command)
}

// Environ returns the environment for a program under test: this process's, without
// the user's settings for clinic and with a cache that goes away with the tests.
func Environ() []string {
	return append(os.Environ(), "CLINIC_OPTIONS=", "CLINIC_RUN=", "XDG_CACHE_HOME="+filepath.Join(prefix, "cache"))
}

func must(tb testing.TB, get func() (string, error)) string {
	tb.Helper()
	path, err := get()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func build(target string, further ...string) (string, error) {
	if prefix == "" {
		panic("TestMain must call testbuild.Main")
	}
	dir, err := testinstall.Checkout()
	if err != nil {
		return "", err
	}
	path := filepath.Join(prefix, target)
	cmd := exec.Command("make", append([]string{"OUT=" + prefix + "/", path}, further...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", target, err, output)
	}
	return path, dependOnSources(dir)
}

// dependOnSources lists the source directories. The go command notes what a test
// opens, and so does not reuse its result after the product has changed.
func dependOnSources(root string) error {
	for _, dir := range []string{"cmd", "internal"} {
		err := filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
