package kernel_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// TestFiles runs testdata/TOPIC/NAME.cl as the subtest TOPIC/NAME. Package kerneltest describes the files.
func TestFiles(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files (%v)", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".cl"), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			kerneltest.Check(t, string(source))
		})
	}
}
