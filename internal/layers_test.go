package internal_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up. A package imports only from its own folder and from lower layers.
// The two ways in, icd and cli, share a layer and know nothing of each other.
var layers = [][]string{
	{"sys"}, {"core"}, {"compiler"}, {"report"}, {"check"}, {"exec"}, {"opencl"}, {"tool"}, {"icd", "cli"}, {"dev"},
}

// place returns the folder of a package, and its layer, or -1.
func place(pkg string) (folder string, layer int) {
	folder, _, _ = strings.Cut(pkg, "/")
	return folder, slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) })
}

func servesTests(pkg string) bool { return strings.Contains(pkg, "test") }

// imports returns the project's packages that a directory imports outside its tests.
func imports(t *testing.T, dir string) (own []string) {
	t.Helper()
	pkg, err := build.ImportDir(dir, 0)
	if err != nil && len(pkg.InvalidGoFiles) > 0 {
		t.Fatal(err)
	}
	for _, imported := range pkg.Imports {
		if name, ok := strings.CutPrefix(imported, "clinic/internal/"); ok {
			own = append(own, name)
		}
	}
	return own
}

func TestImportsRunDownwards(t *testing.T) {
	err := filepath.WalkDir(".", func(pkg string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || pkg == "." || servesTests(pkg) {
			return err
		}
		name, layer := place(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range imports(t, pkg) {
			if other, below := place(imported); servesTests(imported) || other != name && below >= layer {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The command must start where LLVM is missing, and a vendor's driver brings an LLVM of its own.
func TestProgramsThatLinkNoLLVM(t *testing.T) {
	for _, program := range []string{"clinic", "clinic-vendor"} {
		seen, work := map[string]bool{}, imports(t, "../cmd/"+program)
		for ; len(work) > 0; work = work[1:] {
			if !seen[work[0]] {
				seen[work[0]], work = true, append(work, imports(t, work[0])...)
			}
		}
		if len(seen) == 0 || seen["compiler/llvm"] {
			t.Errorf("%s links %v", program, seen)
		}
	}
}
