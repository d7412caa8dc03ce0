package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/dev/testbuild"
)

// mockApt acts like apt-get on a system with Mesa's driver and stale lists of packages. Installing libclc, or the
// package called rival, removes the driver unless that is forbidden. A download needs the lists to be updated first.
const mockApt = `#!/bin/sh
here=$(dirname "$0")
case " $* " in
*" update "*) touch "$here/updated" ;;
*" download "*)
	test -e "$here/updated" || exit 100
	for package; do :; done
	tree=$here/tree
	mkdir -m 755 -p "$tree/DEBIAN" "$tree/usr/lib/clc" "$tree/usr/share/doc/$package"
	printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' "$package" \
		>"$tree/DEBIAN/control"
	echo downloaded licence >"$tree/usr/share/doc/$package/copyright"
	for name in nvptx64-- tahiti-amdgcn-mesa-mesa3d cedar-r600--; do
		echo "downloaded $name" >"$tree/usr/lib/clc/$name.bc"
	done
	ln -s tahiti-amdgcn-mesa-mesa3d.bc "$tree/usr/lib/clc/gfx1100-amdgcn-mesa-mesa3d.bc"
	dpkg-deb --build "$tree" "${package}_1_all.deb" ;;
*" install "*libclc* | *" install "*rival*)
	case " $* " in *" --no-remove "*) exit 100 ;; esac
	rm "$here/mesa-opencl-icd" ;;
esac
`

// onSystemWithMesa runs a command in the checkout with mocks of Debian's tools, to which no package is installed.
func onSystemWithMesa(t *testing.T, command ...string) (status int, output string) {
	t.Helper()
	mocks := writePrograms(t, map[string]string{
		"apt-get":         mockApt,
		"dpkg-query":      "#!/bin/sh\nexit 1\n",
		"sudo":            "#!/bin/sh\nexec \"$@\"\n",
		"mesa-opencl-icd": "",
	})
	command = append([]string{"env", "PATH=" + mocks + ":" + os.Getenv("PATH")}, command...)
	status, stdout, stderr := runIn(t, testbuild.Root(t), "", command...)
	if _, err := os.Stat(filepath.Join(mocks, "mesa-opencl-icd")); err != nil {
		t.Errorf("%q removed Mesa's driver", command[2:])
	}
	return status, stdout + stderr
}

func TestPackagesAreInstalledBesideMesa(t *testing.T) {
	if status, output := onSystemWithMesa(t, "make", "packages"); status != 0 || !strings.Contains(output, "clang-") {
		t.Errorf("status %d:\n%s", status, output)
	}
}

func TestAConflictRemovesNoPackage(t *testing.T) {
	status, output := onSystemWithMesa(t, "scripts/install-packages", "rival")
	if status == 0 || !strings.Contains(output, "none was removed") {
		t.Errorf("status %d:\n%s", status, output)
	}
}

func TestLibclcIsUnpackedAndNotInstalled(t *testing.T) {
	name := fmt.Sprint("libclc-", llvm.MajorVersion)
	dir := filepath.Join(t.TempDir(), "lib", "libclc")
	if status, output := onSystemWithMesa(t, "scripts/copy-libclc", name, dir); status != 0 {
		t.Fatalf("status %d:\n%s", status, output)
	}
	for file, want := range map[string]string{
		"nvptx64--.bc":                  "downloaded nvptx64--",
		"gfx1100-amdgcn-mesa-mesa3d.bc": "downloaded tahiti",
		name + ".copyright":             "downloaded licence",
	} {
		if text, err := os.ReadFile(filepath.Join(dir, file)); !strings.HasPrefix(string(text), want) {
			t.Errorf("%s has %q, want %q: %v", file, text, want, err)
		}
	}
}

func TestDebianPackageDoesNotDependOnLibclc(t *testing.T) {
	description, err := os.ReadFile(filepath.Join(testbuild.Root(t), "nfpm.yaml"))
	if err != nil || strings.Contains(string(description), "- libclc") {
		t.Errorf("%v\n%s", err, description)
	}
}
