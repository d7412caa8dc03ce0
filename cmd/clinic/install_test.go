package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/dev/testbuild"
)

func TestInstallationStandsAlone(t *testing.T) {
	stage, built := filepath.Join(t.TempDir(), "a stage"), filepath.Dir(filepath.Dir(testbuild.Command(t)))
	runMake := func(target string) {
		t.Helper()
		// The other tests are using what was built.
		cmd := exec.Command("make", "--old-file=all", "--old-file=packages", target, "OUT="+built+"/", "DESTDIR="+stage, "PREFIX=/opt/tools")
		cmd.Dir = testbuild.Root(t)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("make %s: %v\n%s", target, err, output)
		}
	}
	runMake("install")
	prefix := filepath.Join(stage, "opt", "tools")
	run := func(program string, args ...string) string {
		cmd := exec.Command(filepath.Join(prefix, program), args...)
		cmd.Dir, cmd.Env = t.TempDir(), testbuild.Environ()
		output, _ := cmd.CombinedOutput() // the text tells
		return string(output)
	}
	diagnosis := run("bin/clinic", "doctor")
	sort := []string{buildRadixSort(t), filepath.Join(testbuild.Root(t), "examples", "radixsort", "sort.cl")}
	for _, c := range []struct{ output, want string }{
		{run("bin/clinic", append([]string{"run", "--"}, sort...)...), "error: out-of-bounds write"},
		{run("lib/clinic/oclgrind/oclgrind", sort...), "error: out-of-bounds write"},
		{diagnosis, filepath.Join(prefix, "lib/clinic/lib/libclinic.so") + "' | sudo tee"},
		{diagnosis, filepath.Join(prefix, "lib/clinic/lib/libclc/nvptx64--.bc")},
		{diagnosis, "clinic is ready"},
	} {
		if !strings.Contains(c.output, c.want) {
			t.Errorf("want %q in:\n%s", c.want, c.output)
		}
	}
	for path, want := range map[string]string{
		"share/man/man1/clinic-run.1": "checks", "share/bash-completion/completions/clinic": "complete", "share/zsh/vendor-completions/_clinic": "compdef",
		"lib/clinic/lib/libclc/Apache-2.0": "Apache License",
	} {
		if text, err := os.ReadFile(filepath.Join(prefix, path)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", path, want, err)
		}
	}
	// Kernels get their built-in functions from the installation's libclc, whichever one the system has.
	if err := os.Truncate(filepath.Join(prefix, "lib/clinic/lib/libclc/nvptx64--.bc"), 100); err != nil {
		t.Fatal(err)
	}
	if output := run("bin/clinic", "doctor"); !strings.Contains(output, "cannot read libclc at "+prefix) {
		t.Errorf("a damaged libclc goes unnoticed:\n%s", output)
	}
	checkLinks(t, filepath.Join(prefix, "share/doc/clinic"))
	// This also shows that nothing lay outside the prefix, as a registration would.
	runMake("uninstall")
	err := filepath.WalkDir(stage, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s is left", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
