package openclc

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"clinic/internal/cache"
	"clinic/internal/llvm"
)

func TestUpgradeOfClangMissesTheCache(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	keyWith := func(program string) cache.Key {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("clang-", llvm.MajorVersion)), []byte(program), 0o700); err != nil {
			t.Fatal(err)
		}
		compiler, err := findClang()
		if err != nil {
			t.Fatal(err)
		}
		return cacheKey(compiler, nil, "kernel void k() {}", nil)
	}
	if keyWith("old") == keyWith("newer") {
		t.Error("the key is the same")
	}
}
