package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"clinic/internal/dev/testbuild"
)

// A saving is a way in which people save a file, and name its directory.
type saving struct {
	mark, comment, newline, directory string
	shown                             string // the directory in messages, if that differs
}

func (s saving) file(lines ...string) string { return s.mark + strings.Join(lines, s.newline) }

// TestSourcesAsSaved wants the same places for every saving: in a header's first line, and in a later line of a program.
func TestSourcesAsSaved(t *testing.T) {
	host, clinic := buildCHost(t), testbuild.Command(t)
	for name, s := range map[string]saving{
		"plain":   {newline: "\n", directory: "src"},
		"Windows": {mark: "\ufeff", comment: "größe", newline: "\r\n", directory: "Mes données (2)"},
		"Latin-1": {comment: "gr\xf6\xdfe \xff", newline: "\n", directory: "donn\xe9es", shown: "donn<E9>es"},
		"old Mac": {newline: "\r", directory: `it's a\b`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shown := s.directory
			if s.shown != "" {
				shown = s.shown
			}
			dir := writeFiles(t, map[string]string{
				s.directory + "/inc/put.h": s.file("void put(global int *to) { to[8] = FIRST; } // " + s.comment),
				s.directory + "/k.cl": s.file(`  #pragma message("first") // `+s.comment, `#include "put.h"`, "/* "+s.comment+" */", "kernel void k(global int *data) {",
					"\tput(data);", "\tdata[9] = \\", "\t\tSECOND;", "}"),
				s.directory + "/k.sim": s.file("k.cl # "+s.comment, "k", "8 1 1", "8 1 1", "<size=32 fill=0>"),
			})
			for _, c := range []struct {
				definitions string
				want        []string
			}{
				{"-DFIRST=1 -DSECOND=2", []string{"/inc/put.h:1:34: error: out-of-bounds", "/k.cl:6:10: error: out-of-bounds"}},
				{"", []string{"/inc/put.h:1:36: error: use of undeclared", "/k.cl:7:3: error: use of undeclared", "/k.cl:1:11: warning: first"}},
			} {
				options := fmt.Sprintf(`--build-options=-I "%s/inc" %s`, s.directory, c.definitions)
				for _, command := range [][]string{
					{clinic, "run", options, "--", host, "build", s.directory + "/k.cl", "launch"},
					{clinic, "kernel", options, s.directory + "/k.sim"},
				} {
					_, _, stderr := runIn(t, dir, "", command...)
					for _, want := range c.want {
						if !strings.Contains("\n"+stderr, "\n"+shown+want) {
							t.Errorf("%q does not say %q:\n%s", command[1:], shown+want, stderr)
						}
					}
				}
			}
		})
	}
}

// hostile would clear the screen, set the title, ring, and turn the text round.
const hostile = "\x1b[2J\x1b]0;x\x07\x08\x7f\u009b\x9b\u202e"

// TestControlCharacters puts them wherever a user's text can, and looks at all that each command writes.
func TestControlCharacters(t *testing.T) {
	host, clinic, vendor := buildCHost(t), testbuild.Command(t), testbuild.RealDriver
	testbuild.VendorHelper(t)
	directory := "in" + hostile
	// Clang allows no control character in a name, but it does in a label for the assembler.
	program := strings.ReplaceAll(`#pragma message("@")
typedef struct { char text[24]; } Note;
int /* @ */ at(global int *data, int i) { return data[i]; /* @ */ }
kernel void k(global int *data) { // @
    Note note = {"\033[2J\a"};
    data[get_global_id(0)] = at(data, 8) + note.text[data[get_global_id(0)]]; // @
}
kernel void other(global int *data) __asm__("\033[2J");
kernel void other(global int *data) { data[get_global_id(0) + 1] = 1; } // @
`, "@", hostile)
	dir := writeFiles(t, map[string]string{
		directory + "/k.cl":       program,
		directory + "/k.sim":      "k.cl k 8 1 1 8 1 1 <size=32 fill=0 dump>",
		directory + "/other.sim":  "k.cl \x1b[2J 8 1 1 8 1 1 <size=32 fill=0 dump>",
		directory + "/absent.sim": "k.cl k" + hostile + " 8 1 1 8 1 1",
		directory + "/broken.cl":  "#error " + hostile + "\n#line 1 \"" + hostile + "\"\nint " + hostile + ";\n#include \"" + hostile + "\"\n",
		directory + "/broken.sim": "broken.cl k 1 1 1 1 1 1",
	})
	const debugging = "break 3\nrun\nlist\nbacktrace\nup\ninfo locals\nprint " + hostile + "\ninfo breakpoints\ndelete\ncontinue\nlist\nquit\n"
	in := func(name string) string { return directory + "/" + name }
	for want, words := range map[string][]string{ // each key shows that the command got far enough
		"out-of-bounds read":     {"kernel", in("k.sim")},
		"out-of-bounds write":    {"kernel", in("other.sim")},
		"has no kernel":          {"kernel", in("absent.sim")},
		"file not found":         {"kernel", in("broken.sim")},
		"no such file":           {"kernel", in("missing.sim")},
		"unknown build option":   {"kernel", "--build-options", "-x" + hostile, in("k.sim")},
		"macro name":             {"kernel", "--build-options", "-D" + hostile, in("k.sim")},
		"a file of suppressions": {"kernel", "--suppressions", in("k.cl"), in("k.sim")},
		".capture":               {"run", "--capture", in("saved"), "--", host, "build", in("k.cl"), "launch"},
		"note = ":                {"debug", in("k.sim")},
		"occupancy":              {"profile", in("other.sim")},
		"registers":              {"analyze", "--device", "rx7900xtx", in("k.cl")},
		"expected identifier":    {"analyze", "--device", "rx7900xtx", in("broken.cl")},
		"out-of-bounds  ":        {"compare", "--against", vendor, in("other.sim")},
		"mismatch":               {"compare", in("k.sim"), in("other.sim")},
	} {
		t.Run(want, func(t *testing.T) {
			_, stdout, stderr := runIn(t, dir, debugging, append([]string{clinic}, words...)...)
			if words[0] == "run" {
				stdout = "" // the host prints its build log as it likes
			}
			for line := range strings.Lines(stdout + stderr) {
				if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
					t.Errorf("%q wrote %q", words, line)
				}
			}
			if !strings.Contains(stdout+stderr, want) {
				t.Errorf("%q wrote only:\n%s", words, stdout+stderr)
			}
		})
	}
}

func TestNothingReachesAShell(t *testing.T) {
	const touch = "$(touch touched)`touch touched`;touch touched"
	dir := writeFiles(t, map[string]string{
		touch + "/k.cl":  "// " + touch + "\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\nkernel void k(void) { printf(TEXT(WORDS)); }",
		touch + "/k.sim": "k.cl k 1 1 1 1 1 1",
	})
	_, stdout, stderr := runIn(t, dir, "", testbuild.Command(t), "kernel", "--build-options", `-DWORDS="`+touch+`" -I"`+touch+`"`, touch+"/k.sim")
	if _, err := os.Stat(filepath.Join(dir, "touched")); err == nil || !strings.HasPrefix(stdout, touch) {
		t.Errorf("the option did not arrive as it was given: %q\n%s", stdout, stderr)
	}
}
