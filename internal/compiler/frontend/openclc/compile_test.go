package openclc_test

import (
	"bytes"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinic/internal/compiler/frontend/openclc"
)

// isolate gives a test its own working directory and cache.
func isolate(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func write(t *testing.T, path, contents string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func mustCompile(t *testing.T, input openclc.Input) openclc.Output {
	t.Helper()
	output, err := openclc.Compile(input)
	if err != nil || !bytes.HasPrefix(output.Bitcode, []byte("BC")) {
		t.Fatalf("%+v: %v\n%s", input, err, output.Log)
	}
	return output
}

// expansion returns what a macro stands for, through a warning.
func expansion(t *testing.T, preamble, macro, options string) string {
	t.Helper()
	source := preamble + "\n#define TEXT(...) #__VA_ARGS__\n#define SHOW(x) TEXT(x)\n#pragma message(SHOW(" + macro + "))\n"
	_, after, _ := strings.Cut(mustCompile(t, openclc.Input{Source: source, Options: options}).Log, "warning: ")
	text, _, _ := strings.Cut(after, " [-W#pragma-messages]")
	return text
}

func TestOptionsAreSplitWithoutAShell(t *testing.T) {
	isolate(t)
	for options, want := range map[string]string{
		`-DX=(1<<4)|a;b&$HOME`:      `(1<<4)|a;b&$HOME`,
		"\t-D  X=1\n-cl-mad-enable": "1",
		`-D X="a + b"`:              "a + b",
		`-D 'X=a + b' -g`:           "a + b",
		`-DX=\"text\"`:              `"text"`,
		`-DX="\"a b\""`:             `"a b"`,
		`-DX='c'`:                   `'c'`,
		`-DX=1 -UX -DX=2`:           "2",
	} {
		if got := expansion(t, "", "X", options); got != want {
			t.Errorf("%s: X is %s, want %s", options, got, want)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for options, want := range map[string]string{
		"-cl-fast":        `unknown build option "-cl-fast"`,
		"-o /tmp/x":       `unknown build option "-o"`,
		"-cl-std=CL9.9":   `unknown build option "-cl-std=CL9.9"`,
		"-w -D":           "build option -D needs a value",
		`-DX="unfinished`: "does not end",
	} {
		output, err := openclc.Compile(openclc.Input{Options: options})
		if !errors.Is(err, openclc.ErrOptions) || !strings.Contains(output.Log, want) {
			t.Errorf("%s: got %v and %q, want %q", options, err, output.Log, want)
		}
	}
}

func TestMacrosAreTheDevices(t *testing.T) {
	isolate(t)
	for _, version := range []string{"CL1.1", "CL1.2", "CL3.0"} {
		mustCompile(t, openclc.Input{
			Options:       "-Werror -cl-fast-relaxed-math -cl-std=" + version,
			Extensions:    []string{"cl_khr_fp64", "__opencl_c_fp64", "cl_khr_icd"},
			DeviceVersion: 300,
			Source: `
#if __OPENCL_VERSION__ != 300 || !__ENDIAN_LITTLE__ || !__FAST_RELAXED_MATH__ || !cl_khr_fp64 || !cl_khr_icd
#error something is missing
#endif
#if __SPIR__ || __IMAGE_SUPPORT__ || cl_khr_fp16 || cl_khr_subgroups || cl_khr_subgroup_ballot || __opencl_c_pipes
#error something has leaked
#endif`,
		})
	}
}

func TestPositionsSurviveHowAFileWasSaved(t *testing.T) {
	isolate(t)
	const clean = "kernel void k() { a; }\n// cafe\nkernel void l() { /* e */ b; }"
	saved := "\uFEFF" + strings.NewReplacer("\n", "\r\n", "cafe", "caf\xe9", " e ", " \xe9 ").Replace(clean) + "\x00"
	for _, source := range []string{clean, saved} {
		output, err := openclc.Compile(openclc.Input{Source: source})
		if !errors.Is(err, openclc.ErrSource) || strings.Contains(output.Log, "warning") ||
			!strings.Contains(output.Log, "<program>:1:19: error") || !strings.Contains(output.Log, "<program>:3:27: error") {
			t.Errorf("%q: %v\n%s", source, err, output.Log)
		}
	}
}

func TestCacheFollowsHeaders(t *testing.T) {
	isolate(t)
	check := func(want string) {
		t.Helper()
		for range 2 {
			if got := expansion(t, `#include "outer.h"`, "X", `-I "first dir" -I sécond`); got != want {
				t.Errorf("X is %s, want %s", got, want)
			}
		}
	}
	write(t, "outer.h", "#include <inner.h>")
	write(t, "sécond/inner.h", "#define X 1")
	check("1")
	write(t, "sécond/inner.h", "#define X 2")
	check("2")
	write(t, "first dir/inner.h", "#define X 3")
	check("3")
	t.Chdir(t.TempDir())
	write(t, "outer.h", "#define X 4")
	check("4")
}

func cacheEntries() []string {
	entries, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "clinic", "code", "*", "*"))
	return entries
}

// Its new text would otherwise stand for the code of the old one.
func TestHeaderThatIsEditedDuringABuildIsNotCached(t *testing.T) {
	isolate(t)
	write(t, "edited.h", "")
	if err := os.Chtimes("edited.h", time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	mustCompile(t, openclc.Input{Source: `#include "edited.h"`})
	if entries := cacheEntries(); len(entries) > 0 {
		t.Errorf("the cache has %q", entries)
	}
}

func TestSecondBuildDoesNotRunClang(t *testing.T) {
	isolate(t)
	write(t, "empty.h", "")
	input := openclc.Input{Source: "#include \"empty.h\"\n#warning mind\n"}
	first := mustCompile(t, input)
	entries := cacheEntries()
	if len(entries) != 1 {
		t.Fatalf("the cache has %q", entries)
	}
	before, _ := os.Stat(entries[0])
	if second := mustCompile(t, input); second.Log != first.Log || !strings.Contains(second.Log, "mind") {
		t.Errorf("the log was %q, and is %q", first.Log, second.Log)
	}
	if after, _ := os.Stat(entries[0]); !os.SameFile(before, after) {
		t.Error("the entry was written again")
	}
}

func TestHostThatIgnoresChildren(t *testing.T) {
	isolate(t)
	signal.Ignore(syscall.SIGCHLD)
	defer signal.Notify(make(chan os.Signal, 1), syscall.SIGCHLD) // Reset would leave it ignored
	mustCompile(t, openclc.Input{Source: "kernel void k() {}"})
	if _, err := openclc.Compile(openclc.Input{Source: "kernel void k() {"}); !errors.Is(err, openclc.ErrSource) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsAreCachedUnlessAHeaderIsMissing(t *testing.T) {
	isolate(t)
	input := openclc.Input{Source: `#include "late.h"`, Options: "-cl-std=CL1.2"}
	check := func(log string, entries int) {
		t.Helper()
		for range 2 {
			output, err := openclc.Compile(input)
			if !errors.Is(err, openclc.ErrSource) || !strings.Contains(output.Log, log) || len(cacheEntries()) != entries {
				t.Errorf("got %v and %q, and the cache has %q", err, output.Log, cacheEntries())
			}
		}
	}
	check("not found", 0)
	write(t, "late.h", "#error wrong")
	check("wrong", 1)
	write(t, "late.h", "")
	mustCompile(t, input)
}

func TestOpenCLC2HasNoMacrosForAbsentFeatures(t *testing.T) {
	isolate(t)
	const macros = "__opencl_c_pipes __opencl_c_device_enqueue __opencl_c_generic_address_space"
	if got := expansion(t, "", macros, "-cl-std=CL2.0"); got != "__opencl_c_pipes __opencl_c_device_enqueue 1" {
		t.Errorf("the macros are %q", got)
	}
}
