// Package cachetest keeps tests away from the user's cache.
package cachetest

import (
	"os"
	"testing"

	_ "clinic/internal/dev/testinstall" // tests that fill the cache compile kernels
)

// Main runs a package's tests with an empty cache, which it removes afterwards.
func Main(m *testing.M) {
	directory, err := os.MkdirTemp("", "clinic-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(directory)
	if err := os.Setenv("XDG_CACHE_HOME", directory); err != nil {
		panic(err)
	}
	m.Run()
}
