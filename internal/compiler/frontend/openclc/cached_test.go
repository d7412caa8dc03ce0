package openclc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache"
)

func TestUpgradeOfClangMissesTheCache(t *testing.T) {
	dir := t.TempDir()
	bin := filepath.Join(dir, "bin")
	headers := filepath.Join(dir, "lib/clang", fmt.Sprint(llvm.MajorVersion), "include")
	err := errors.Join(os.Mkdir(bin, 0o700), os.MkdirAll(headers, 0o700),
		os.WriteFile(filepath.Join(headers, "opencl-c-base.h"), nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	keyWith := func(program string) cache.Key {
		path := filepath.Join(bin, fmt.Sprint("clang-", llvm.MajorVersion))
		if err := os.WriteFile(path, []byte(program), 0o700); err != nil {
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
