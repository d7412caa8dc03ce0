package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/dev/testbuild"
)

// writePrograms is writeFiles for files that can be run.
func writePrograms(t *testing.T, programs map[string]string) string {
	t.Helper()
	dir := writeFiles(t, programs)
	for name := range programs {
		if err := os.Chmod(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// toolchainPrelude starts each shell script that sets up a user's environment. The directory bin is first in PATH.
const toolchainPrelude = `
set -e
tools="clang-$LLVM llvm-spirv-15"
mkdir bin
export PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache HOME=$PWD
# script NAME COMMANDS writes a program.
script() { printf '#!/bin/sh\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
# headers makes this directory the prefix of an installation of Clang.
headers() { mkdir -p lib/clang && ln -s /usr/lib/llvm-$LLVM/lib/clang/$LLVM lib/clang; }
# module installs programs that need a library of their own, and fail if anything is preloaded.
module() {
	headers
	echo 'int in_module;' | cc -shared -fPIC -x c -o lib/libmodule.so -
	for tool in $tools; do cc -DTOOL="\"/usr/bin/$tool\"" -o bin/$tool module.c -Llib -lmodule; done
}
`

const moduleProgram = `
#include <stdlib.h>
#include <unistd.h>
extern int in_module;
int main(int argc, char **argv) {
	argv[0] = TOOL;
	return getenv("LD_PRELOAD") ? 1 : execv(TOOL, argv) + in_module;
}
`

// withToolchain runs a shell script that ends by running clinic, which it knows as $CLINIC.
func withToolchain(t *testing.T, script string) (status int, output string) {
	t.Helper()
	dir := writeFiles(t, map[string]string{"module.c": moduleProgram})
	status, stdout, stderr := runIn(t, dir, "", "env", fmt.Sprint("LLVM=", llvm.MajorVersion),
		"CLINIC="+testbuild.Command(t), "sh", "-c", toolchainPrelude+script)
	return status, stdout + stderr
}

func TestKernelsBuildInUsersEnvironments(t *testing.T) {
	const launch = `
		echo 'kernel void k(global int *a) { *a = 42; }' >k.cl
		echo 'k.cl k 1 1 1 1 1 1 <size=4 int fill=0 dump>' >k.sim
		"$CLINIC" kernel k.sim
		"$CLINIC" doctor`
	for name, setUp := range map[string]string{
		"links to ccache":     `for tool in $tools; do ln -s /usr/bin/ccache bin/$tool; done`,
		"hard link to ccache": `cp /usr/bin/ccache bin/clang-$LLVM`,
		"wrapper scripts":     `for tool in $tools; do script $tool "exec /usr/bin/$tool \"\$@\""; done`,
		"scripts that need a variable": `headers; export REAL=/usr/bin
			for tool in $tools; do script $tool "exec \${REAL:?}/$tool \"\$@\""; done`,
		"environment module": `module; export LD_LIBRARY_PATH=$PWD/lib`,
		// Of all the programs, only Clang loads this library.
		"libraries that break Clang": `mkdir conda; export LD_LIBRARY_PATH=$PWD/conda
			echo broken >conda/$(ldd /usr/bin/clang-$LLVM | grep -o 'libclang-cpp[^ ]*' | head -n 1)
			if clang-$LLVM --version; then exit 1; fi`,
	} {
		t.Run(name, func(t *testing.T) {
			status, output := withToolchain(t, setUp+launch)
			for _, want := range []string{"a[0] = 42", "ok       codegen", "llvm-spirv-15 reads no SYCL", "ok       kernel"} {
				if status != 0 || !strings.Contains(output, want) {
					t.Fatalf("status %d, want 0 and %q in:\n%s", status, want, output)
				}
			}
		})
	}
}

func TestDoctorFindsThatNoKernelBuilds(t *testing.T) {
	for name, c := range map[string]struct{ setUp, want string }{
		"Clang only gives its version": {
			`headers; script clang-$LLVM 'test "$1" = --version && echo clang version || echo no licence >&2'`,
			`(?s)ok +Clang.*MISSING +kernel.*no licence`,
		},
		"the module's library is not found": {
			`module`,
			`(?s)MISSING +Clang.*libmodule.so.*MISSING +kernel`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			status, output := withToolchain(t, c.setUp+`; "$CLINIC" doctor`)
			if status != 1 || !regexp.MustCompile(c.want).MatchString(output) {
				t.Errorf("status %d, want 1 and %s in:\n%s", status, c.want, output)
			}
		})
	}
}

func TestDoctorLeavesTheUsersReportAlone(t *testing.T) {
	status, output := withToolchain(t, `echo kept >r.jsonl
		CLINIC_OPTIONS='--report r.jsonl' "$CLINIC" doctor
		cat r.jsonl`)
	if status != 0 || !strings.HasSuffix(output, "kept\n") {
		t.Errorf("status %d:\n%s", status, output)
	}
}
