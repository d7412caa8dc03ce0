package testinstall

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Without this package, a test would use whichever libclc the system has, and would interpret its large kernels.
func TestEveryTestThatCompilesKernelsImportsThisPackage(t *testing.T) {
	const format = `{{.ImportPath}}{{range .Deps}} {{.}}{{end}}`
	list := exec.Command("go", "list", "-test", "-f", format, "clinic/...")
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	compiling := 0
	for line := range strings.Lines(string(output)) {
		packages := strings.Fields(line)
		links := func(name string) bool { return slices.Contains(packages[1:], "clinic/internal/"+name) }
		if !strings.HasSuffix(packages[0], ".test") || !links("compiler/builtins") && !links("compiler/codegen") {
			continue
		}
		compiling++
		if !links("dev/testinstall") {
			t.Errorf(`%s needs: import _ "clinic/internal/dev/testinstall"`, packages[0])
		}
	}
	if compiling == 0 {
		t.Error("no test compiles kernels")
	}
}
