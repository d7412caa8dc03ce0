package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/dev/testbuild"
)

// withCodeGenerator makes an installation whose clinic-codegen runs a shell script first, and returns its command.
func withCodeGenerator(t *testing.T, script string) string {
	t.Helper()
	built := filepath.Dir(filepath.Dir(testbuild.Command(t)))
	root := t.TempDir()
	// Links will not do for the programs, which find the installation from where they really are.
	const install = `set -e; mkdir bin lib; cp -s -R "$0"/lib/. lib
		for file in bin/clinic lib/clinic-worker; do rm -f $file; ln "$0"/$file $file; done
		rm lib/clinic-codegen
		printf '#!/bin/sh\nexport PATH=/usr/bin:/bin\n%s\nexec "%s" "$@"\n' "$1" "$0"/lib/clinic-codegen >lib/clinic-codegen
		chmod +x lib/clinic-codegen`
	if status, _, stderr := runIn(t, root, "", "sh", "-c", install, built, script); status != 0 {
		t.Fatal(stderr)
	}
	return filepath.Join(root, "bin", "clinic")
}

// TestLargeKernelsGetCheaperCode has clinic-codegen fail, on a kernel that is too large to be compiled without it.
func TestLargeKernelsGetCheaperCode(t *testing.T) {
	const (
		exhausted = "echo 'LLVM ERROR: out of memory' >&2; exit 1"
		onlyPlain = `case "$1 $5" in "generate 2") ` + exhausted + ";; esac"
		confess   = `cat >/dev/null; while [ "$(ulimit -t)" = unlimited ]; do sleep 0.01; done; echo "given $(ulimit -t) s" >&2; exit 1`
		sums      = `total\[0\] = 3840\n`
	)
	// The one group may be long, and its write to any address could not be undone. So --engine auto wants code at once.
	source := "kernel void k(global int *total, global int *at) {\nint s = 0; if (at[0]) *(global int *)(ulong)at[1] = 1;\n" +
		"for (int n = 0; n < at[64]; n++) {\n" +
		strings.Repeat("s += atomic_inc(total + at[s & 63]) < 0; if (s == -7) s += total[at[s]];\n", 30) + "}\nat[65 + s] = get_global_id(0);\n}\n"
	for name, c := range map[string]struct {
		engine, script string
		stack, status  int // the first in KiB
		want           string
	}{
		"optimised":   {"jit", "", 8192, 66, `\A[^\n]*k.cl:35:\d+: error: data race`},
		"unoptimised": {"jit", onlyPlain, 8192, 66, `note: kernel 'k' runs as slower code, .*: LLVM needs more than 4096 MiB`},
		"interpreted": {"auto", exhausted, 8192, 66, `note: kernel 'k' is interpreted, .*: LLVM needs more than 4096 MiB`},
		"large frame": {"auto", onlyPlain, 64, 66, `note: kernel 'k' is interpreted, .*: its code needs more than 48 KiB of stack`},
		"not loaded":  {"auto", "cat >/dev/null; echo no object file; exit", 8192, 66, `note: kernel 'k' is interpreted, .*: its code cannot be loaded`},
		"refused":     {"jit", confess, 8192, 125, `error: kernel 'k' cannot be compiled for --engine jit: .* given 30 s`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := writeFiles(t, map[string]string{
				"k.cl":  source,
				"k.sim": "k.cl k 64 1 1 64 1 1 <size=4 int fill=0 dump> <size=264 int> " + strings.Repeat("0 ", 64) + "2 0",
			})
			clinic := withCodeGenerator(t, c.script)
			status, stdout, stderr := runIn(t, dir, "", "prlimit", fmt.Sprintf("--stack=%d:", c.stack<<10),
				"env", "PATH="+dir, "XDG_CACHE_HOME="+dir, clinic, "run", "--engine", c.engine, "k.sim")
			if status != c.status || !regexp.MustCompile(c.want).MatchString(stderr) || status != 125 && !regexp.MustCompile(sums).MatchString(stdout) {
				t.Errorf("status %d, want %d and %s in:\n%s%s", status, c.status, c.want, stdout, stderr)
			}
		})
	}
}

func TestTooManyOperationsForTheJIT(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"k.cl": "uint f0(uint x) { return " + strings.Repeat("(", 16) + "x" + strings.Repeat(" * x + 1)", 16) + "; }\n" +
			doubling("uint f%d(uint x) { return f%d(f%[2]d(x)); }") + "kernel void k(global uint *x) { *x = f15(*x); }",
		"k.sim": "k.cl k 1 1 1 1 1 1 <size=4 fill=0>",
	})
	status, _, stderr := runIn(t, dir, "", testbuild.Command(t), "kernel", "--engine", "jit", "--checks", "none", "k.sim")
	if status != 125 || !strings.Contains(stderr, "cannot be compiled for --engine jit: it has more than 1048576 operations") {
		t.Errorf("status %d:\n%s", status, stderr)
	}
}
