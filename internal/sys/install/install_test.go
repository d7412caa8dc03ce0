package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLibIsFoundFromAnyFileOfAnInstallation(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"lib", "lib64"} {
		lib := filepath.Join(root, name)
		if err := errors.Join(os.Mkdir(lib, 0o700), os.WriteFile(filepath.Join(lib, Library), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{"bin/clinic": "lib", "lib/" + Worker: "lib", "lib64/" + Library: "lib64"} {
		if got := libDirectoryOf(filepath.Join(root, file)); got != filepath.Join(root, want) {
			t.Errorf("%s belongs to %s, want %s", file, got, want)
		}
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	want := filepath.Join(filepath.Dir(self), "..", "lib", "absent") + " is missing"
	if path, err := Find("absent"); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %q and %v, want %q", path, err, want)
	}
}
