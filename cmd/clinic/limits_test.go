package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"clinic/internal/dev/testbuild"
)

// writeFiles makes files, and their directories, under a new directory.
func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// runIn runs a command in a directory, and returns its status and what it wrote.
func runIn(t *testing.T, dir, input string, command ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, testbuild.Environ(), strings.NewReader(input), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

// doubling returns 40 definitions, each of which uses the one before it twice.
func doubling(format string) string {
	var text strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&text, format+"\n", n, n-1)
	}
	return text.String()
}

// TestLimits passes the limits of docs/limits.md, with little memory and processor time to do it in.
func TestLimits(t *testing.T) {
	clinic := testbuild.Command(t)
	for name, c := range map[string]struct {
		before, body, want string
		buffer             string
		seconds, status    int
	}{
		"include depth":  {before: `#include "k.cl"`, want: `k.cl:1:10: error: #include nested too deeply`},
		"included pipe":  {before: `#include "pipe"`, want: `error: Clang has waited 10 s for a file`},
		"included zeros": {before: `#include "/dev/zero"`, body: "missing();", want: `k.cl:3:1: error: use of undeclared identifier`},
		"Clang's time":   {before: "#define M0\n" + doubling("#define M%d M%d M%[2]d") + "M40", seconds: 2, want: `error: Clang needs more than 2 s of processor time`},
		"Clang's memory": {before: "constant int a[] = {[0 ... 1 << 29] = 7};", want: `error: Clang needs more than 1024 MiB of memory`},
		"Clang's stack":  {body: "*out = 1" + strings.Repeat(" + *out", 200_000) + ";", want: `error: Clang crashed on this source`},
		"brackets":       {body: strings.Repeat("(", 300), want: `k.cl:3:\d+: fatal error: bracket nesting level exceeded maximum of 256`},
		"recursion":      {before: "int f(int n) { return n ? f(n - 1) : 0; }", body: "*out = f(*out);", want: `k.cl:1:27: error: 'f' calls itself`},
		"inlining": {
			before: "void f0(void) {}\n" + doubling("void f%d(void) { f%d(); f%[2]d(); }"), body: "f40();",
			want: `k.cl:\d+:\d+: error: the kernel has more than 8388608 operations once its calls are inlined`,
		},
		"private memory": {body: "int a[1L << 40] = {1}; *out = a[*out];", want: `needs 4398046511104 bytes of private memory, and the limit is 1048576`},
		"local memory":   {body: "local int a[1 << 28]; a[*out] = 1;", status: 66, want: `needs 1073741824 bytes of local memory, but .* is 65536`},
		"variable":       {before: "constant int a[1L << 32] = {1};", body: "*out = a[*out];", want: `'a' has 17179869184 bytes, and the limit is 1073741824`},
		"variables": {
			before: "constant char a[9] = {1}, b[1 << 30] = {1};", body: "*out = a[*out] + b[*out];",
			want: `with 'b', the program's variables have 1073741833 bytes, and the limit is 1073741824`,
		},
		"buffer": {buffer: "<size=8589934592 noinit>", want: `8589934592 bytes, and the device's largest buffer has 4294967296`},
		"shadow": {buffer: "<size=600000000 noinit>", body: "out[*out] = 1;", want: `clinic: error: the checks need more memory than the process may have`},
		"printf": {
			body: `for (int i = 0; i < 100000; i++) printf("%999999d", i); out[1] = 0;`, status: 66,
			want: `k.cl:3:34: warning: kernel 'k' prints more than 64 MiB in one launch, and the rest is left out`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := writeFiles(t, map[string]string{
				"k.cl":  c.before + "\nkernel void k(global int *out) {\n" + c.body + "\n}\n",
				"k.sim": "k.cl k 1 1 1 1 1 1 " + cmp.Or(c.buffer, "<size=4 fill=0>"),
			})
			if err := unix.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			capped := fmt.Sprintf(`ulimit -d %d && ulimit -t %d && exec "$0" kernel k.sim >/dev/null`, 1<<20, cmp.Or(c.seconds, 20))
			status, _, stderr := runIn(t, dir, "", "sh", "-c", capped, clinic)
			if want := cmp.Or(c.status, 125); status != want || !regexp.MustCompile(c.want).MatchString(stderr) || strings.Contains(stderr, "internal error") {
				t.Errorf("status %d, want %d and %s in:\n%.3000s", status, want, c.want, stderr)
			}
		})
	}
}
