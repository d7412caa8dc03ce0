package testbuild

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// cPrograms maps the name and the arguments of each C program to the function that compiles it once.
var cPrograms sync.Map

// CProgram runs gcc with some arguments, and returns the path of the program, which ends in the given name.
// Tests that ask for the same program share it, so they must not change it.
func CProgram(tb testing.TB, name string, arguments ...string) string {
	tb.Helper()
	compile := sync.OnceValues(func() (string, error) { return compileC(name, arguments) })
	shared, _ := cPrograms.LoadOrStore(fmt.Sprintf("%q %q", name, arguments), compile)
	return must(tb, shared.(func() (string, error)))
}

func compileC(name string, arguments []string) (string, error) {
	dir, err := os.MkdirTemp(prefix, "program-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if output, err := exec.Command("gcc", append([]string{"-o", path}, arguments...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling %s: %w\n%s", name, err, output)
	}
	return path, nil
}
