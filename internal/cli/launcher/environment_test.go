package launcher

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/core/options"
)

func TestEnvironmentKeepsTheUsersLibraries(t *testing.T) {
	library, dir := fakeInstallation(t, t.TempDir()), t.TempDir()
	t.Setenv("LD_PRELOAD", "tracer.so")
	t.Setenv("LD_LIBRARY_PATH", "/opt/lib")
	t.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	t.Setenv("OCL_ICD_FILENAMES", "vendor.so")
	env := variables(environment(options.Default(), library, dir))
	for name, want := range map[string]string{
		"LD_PRELOAD":        HeapLibrary(library) + ":tracer.so:" + dlsymLibrary(library),
		"LD_LIBRARY_PATH":   "/opt/lib:" + loaderLink(dir),
		"ASAN_OPTIONS":      "verify_asan_link_order=0:intercept_tls_get_addr=0:detect_leaks=0",
		"OCL_ICD_FILENAMES": "",
		"OCL_ICD_VENDORS":   vendorsFolder(dir) + "/",
		options.RunVariable: dir,
	} {
		if got := env.get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestHeapLibraryIsOnlyForBounds(t *testing.T) {
	library := fakeInstallation(t, t.TempDir())
	o := options.Default()
	check(t, o.Parse("--checks api"))
	env := variables(environment(o, library, t.TempDir()))
	if preloaded := env.get("LD_PRELOAD"); strings.Contains(preloaded, HeapLibrary(library)) {
		t.Errorf("LD_PRELOAD is %s", preloaded)
	}
}

func TestInstallationMayHaveSeparatorsInItsPath(t *testing.T) {
	t.Setenv("LD_PRELOAD", "")
	library := fakeInstallation(t, filepath.Join(t.TempDir(), "my tools:1"))
	dir := t.TempDir()
	check(t, offerLoader(library, dir))
	env := variables(environment(options.Default(), library, dir))
	preloaded := strings.FieldsFunc(env.get("LD_PRELOAD"), func(r rune) bool { return r == ' ' || r == ':' })
	if len(preloaded) != 2 {
		t.Fatalf("the dynamic linker would load %q", preloaded)
	}
	for _, path := range preloaded {
		_, err := os.Stat(path)
		check(t, err)
	}
}
