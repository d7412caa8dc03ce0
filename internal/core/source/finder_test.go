package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/core/finding"
)

// In the texts of these tests, @ marks the place in the program, and where it must be found.
const kernel = `__kernel void shift(__global int *out, __global const int *in) {
    int i = get_global_id(0);
    out[i] @= in[i + 1]; // the last one is outside
}
`

var unmarked = strings.ReplaceAll(kernel, "@", "")

type files = map[string]string

// mark returns the text without its mark, and the frame that the mark stands for.
func mark(marked, file string) (string, finding.Frame) {
	text, at := strings.Replace(marked, "@", "", 1), strings.Index(marked, "@")
	if at < 0 {
		return text, finding.Frame{}
	}
	lines := splitLines(text)
	line := lines.lineAt(at)
	return text, finding.Frame{File: file, Line: line, Column: at - lines.starts[line-1] + 1, Source: lines.line(line)}
}

// setUp writes the files, and returns a finder that works in "work" and the frame of the marked file.
func setUp(t *testing.T, tree files) (*Finder, finding.Frame) {
	t.Helper()
	root := t.TempDir()
	var want finding.Frame
	for name, marked := range tree {
		path := filepath.Join(root, name)
		text, frame := mark(marked, path)
		if frame.Line > 0 {
			want = frame
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	work := filepath.Join(root, "work")
	if err := os.MkdirAll(work, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(work)
	return NewFinder(Places{
		SourceDirs: []string{filepath.Join(root, "named")}, WorkingDir: work, SaveDir: filepath.Join(work, "saved"),
		Command: []string{filepath.Join(root, "bin", "python"), "-u", "../scripts/run.py"},
	}), want
}

func locate(finder *Finder, program string) finding.Frame {
	text, frame := mark(program, finding.ProgramFile)
	frame.Source = ""
	finder.LocateFrame(&frame, text)
	return frame
}

func literals(prefix, suffix string) string {
	var out string
	for line := range strings.Lines(kernel) {
		out += prefix + strings.TrimSuffix(line, "\n") + suffix + "\n"
	}
	return out
}

func TestSearchByContent(t *testing.T) {
	const preamble, tail = "#define N 64\n#define M 3\n", "\n\n__constant int defeat_cache_0123456789abcdef = 0;"
	mended := strings.Replace(unmarked, "i + 1", "i", 1)
	for name, test := range map[string]struct {
		program string
		tree    files
	}{
		"a file":                  {kernel, files{"work/a.cl": mended, "work/deep/er/é b.cl": kernel}},
		"with text around":        {preamble + kernel + tail, files{"work/a.cl": kernel}},
		"the second of two":       {mended + kernel, files{"work/a.cl": mended, "work/b.cl": kernel}},
		"a repeated function":     {unmarked + kernel + "int x;", files{"work/a.cl": "\n" + unmarked + kernel + "int x;"}},
		"the closest copy":        {"int f();\n" + kernel, files{"work/a.cl": unmarked, "work/b.cl": "int f();\n" + kernel}},
		"not the build's copy":    {kernel, files{"work/k.cl": kernel, "work/build/k.cl": unmarked, "work/embedded.h": unmarked}},
		"the same layout":         {kernel, files{"work/a.cl": strings.ReplaceAll(unmarked, "    ", "\t"), "work/b.cl": kernel}},
		"--source-dir first":      {kernel, files{"work/k.cl": unmarked, "named/k.cl": kernel}},
		"beside the program":      {kernel, files{"bin/kernels/k.cl": kernel}},
		"beside the script":       {kernel, files{"scripts/k.cl": kernel}},
		"the script, not a twin":  {kernel + tail, files{"scripts/a.py": unmarked + "__x", "scripts/run.py": "S = '''\n" + kernel + "'''"}},
		"CRLF":                    {kernel, files{"work/k.cl": "\r\n" + strings.ReplaceAll(kernel, "\n", "\r\n")}},
		"CR":                      {strings.ReplaceAll(kernel, "\n", "\r"), files{"work/k.cl": strings.ReplaceAll(kernel, "\n", "\r")}},
		"Latin-1, decoded":        {strings.Replace(kernel, "out[", "/*é*/out[", 1), files{"work/k.cl": strings.Replace(kernel, "out[", "/*\xe9*/out[", 1)}},
		"indented, then dedented": {kernel, files{"work/a.py": "s = dedent(\"\"\"\n" + literals("\t\t", "") + "\"\"\")"}},
		"C literals":              {kernel, files{"work/a.c": "const char *s =\n" + literals(`  "`, `\n" /* a "note" */ // more`) + ";"}},
		"an array of literals":    {kernel, files{"work/a.cpp": literals(`"`, `\n",`)}},
		"one continued literal":   {kernel, files{"work/a.c": `s = "` + literals("", `\n\`) + `";`}},
		"Go literals":             {kernel, files{"work/a.go": literals("\t\"", `\n" +`)}},
		"escapes":                 {"void f() {\nprintf(\"a\\n\", 1); x @+= 2;\n}", files{"work/a.c": `"void f() {\nprintf(\"a\\n\", 1); x @+= 2;\n}"`}},
		"a macro's argument":      {"kernel void k(global int *a) { a[1] @= 2; }", files{"work/a.c": "STR(\nkernel void k(global int *a) {\n  a[1] @= 2;\n})"}},
		"past the line's end":     {"void f() {\n  int x = 1@\n}", files{"work/a.cl": "\nvoid f() {\n\tint x = 1@\n}"}},
	} {
		t.Run(name, func(t *testing.T) {
			finder, want := setUp(t, test.tree)
			if got := locate(finder, test.program); got != want {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestUnknownTextIsSaved(t *testing.T) {
	const pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
	filler := strings.Repeat("in[i] * ", 20)
	long := strings.Replace(kernel, "1];", "1] * "+filler+"7777;\n    i = "+filler+"9999;", 1)
	edit := func(marked, old, replacement string) string {
		return strings.Replace(strings.Replace(marked, "@", "", 1), old, replacement, 1)
	}
	for name, test := range map[string]struct {
		program string
		tree    files
	}{
		"no file":             {kernel, nil},
		"the line alone":      {kernel, files{"work/a.cl": strings.Replace(unmarked, "get_global_id(0)", "7", 1)}},
		"a commonplace line":  {"@" + pragma + unmarked, files{"work/a.cl": pragma + "void other() {}"}},
		"the line's far end":  {long, files{"work/a.cl": edit(long, "7777", "8888"), "work/a.py": edit(long, "7777", "8888")}},
		"far in the function": {long, files{"work/a.cl": edit(long, "9999", "8888")}},
		"a plus sign":         {kernel, files{"work/a.cl": edit(kernel, "= in", "+= in"), "work/a.c": edit(kernel, "[i]", "[i++]")}},
		"more on the line":    {kernel, files{"work/a.cl": edit(kernel, "}", "in[0] = 1; }") + edit(kernel, "// the", "i--; // the")}},
		"hidden, or too deep": {kernel, files{"work/.git/k.cl": unmarked, "work/1/2/3/4/5/6/7/8/k.cl": unmarked}},
	} {
		t.Run(name, func(t *testing.T) {
			finder, _ := setUp(t, test.tree)
			got := locate(finder, test.program)
			text, want := mark(test.program, got.File)
			if saved, _ := readFile(got.File); got != want || saved != text || !strings.Contains(got.File, "/work/saved/") {
				t.Errorf("got %+v, which holds %q", got, saved)
			}
		})
	}
}

func TestSavingWithoutACache(t *testing.T) {
	finder, _ := setUp(t, files{"work/saved": "not a directory"})
	t.Setenv("TMPDIR", t.TempDir())
	if saved, _ := readFile(locate(finder, kernel).File); saved != unmarked {
		t.Errorf("the copy holds %q", saved)
	}
}

func TestFileWrittenDuringTheRun(t *testing.T) {
	finder, want := setUp(t, files{"work/k.cl": kernel})
	locate(finder, kernel)
	if err := os.WriteFile("k.cl", []byte("// new\n"+unmarked), 0o600); err != nil {
		t.Fatal(err)
	}
	want.Line++
	if got := locate(finder, "// new\n"+kernel); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestByteOrderMarkIsNoColumn(t *testing.T) {
	const line = "void f(int *a) { a[1] @= 2; }"
	finder, _ := setUp(t, files{"work/k.cl": byteOrderMark + line})
	for _, program := range []string{line, byteOrderMark + line} {
		text, got := mark(line, finding.ProgramFile) // the compiler never counts the mark
		got.Source = ""
		finder.LocateFrame(&got, strings.TrimSuffix(program, line)+text)
		if _, want := mark(line, got.File); got != want || filepath.Base(got.File) != "k.cl" {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestLineDirectives(t *testing.T) {
	for name, test := range map[string]struct {
		directive, file string
		line            int
		tree            files
	}{
		"a file":                  {`#line 1 "sub/k.cl"`, "sub/k.cl", 3, files{"work/sub/k.cl": kernel, "work/a.cl": unmarked}},
		"a host's literal":        {`# 2 "a.c"`, "a.c", 4, files{"bin/a.c": "\n" + literals(`  "`, `\n"`)}},
		"built elsewhere":         {`#line 1 "/gone/sub/k.cl"`, "/gone/sub/k.cl", 3, files{"named/sub/k.cl": kernel}},
		"a file that is gone":     {`#line 50 "gone.cl"`, "gone.cl", 52, files{"work/a.cl": kernel}},
		"a pipe":                  {`#line 1 "pipe"`, "pipe", 3, files{"work/a.cl": kernel}},
		"a file with new lines":   {`#line 1 "k.cl"`, "k.cl", 3, files{"work/k.cl": "// one\n// two\n" + kernel}},
		"a header with new lines": {`#line 1 "k.h"` + CopyMark, "k.h", 3, files{"work/k.h": "// one\n" + kernel}},
		"a number alone":          {"#line 1", finding.ProgramFile, 3, files{"work/a.cl": kernel}},
	} {
		t.Run(name, func(t *testing.T) {
			finder, want := setUp(t, test.tree)
			if err := syscall.Mkfifo("pipe", 0o600); err != nil {
				t.Fatal(err)
			}
			got := finding.Frame{File: test.file, Line: test.line, Column: 12}
			if finder.LocateFrame(&got, "int a;\nint b;\nint c;\n"+test.directive+"\n"+unmarked); got != want {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestTheHostsStackShowsWhereToLook(t *testing.T) {
	finder, want := setUp(t, files{"src/main.c": "launch();\n", "src/kernels/k.cl": kernel})
	frame := finding.Frame{File: finding.ProgramFile, Line: 3, Column: 12}
	f := finding.Finding{
		Stack: finding.Stack{frame}, Related: []finding.Related{{Stack: finding.Stack{frame}}},
		HostStack: finding.Stack{{File: "../src/main.c", Line: 1}},
	}
	finder.Locate(&f, unmarked)
	if f.Stack[0] != want || f.Related[0].Stack[0] != want || f.HostStack[0].Source != "launch();" {
		t.Errorf("got %+v, want %+v", f, want)
	}
}

func TestEveryPlaceIsALineOfAFile(t *testing.T) {
	finder, _ := setUp(t, nil)
	pieces := []string{"\n", "\r", "{", "}", `"`, `\n"`, `\`, "//", "/*", " ", "x", "y = 1;", "\xe9", "#line 2\n", kernel}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		shared := text.Draw(t, "shared")
		if err := os.WriteFile("k.cl", []byte(text.Draw(t, "file")+shared), 0o600); err != nil {
			t.Fatal(err)
		}
		finder.latest = nil
		got := finding.Frame{File: finding.ProgramFile, Line: rapid.IntRange(0, 9).Draw(t, "line"), Column: rapid.IntRange(0, 20).Draw(t, "column")}
		finder.LocateFrame(&got, shared+text.Draw(t, "tail"))
		if content, ok := readFile(got.File); !ok || splitLines(content).line(got.Line) != got.Source {
			t.Fatalf("%+v is not in %q", got, content)
		}
	})
}

func TestNamedFileThatReadsOtherwiseIsNotQuoted(t *testing.T) {
	_, ran := mark(kernel, "")
	commented := strings.Replace(unmarked, "out[i]", "// out[i]", 1)
	for directive, wantFile := range map[string]string{
		`#line 1 "k.cl"`:           "program.cl",
		`#line 1 "k.h"` + CopyMark: "program.cl",
		`#line 1 "k.py"`:           "k.py",
	} {
		finder, _ := setUp(t, files{"work/k.cl": commented, "work/k.h": commented, "work/k.py": "a\nb\nc\n"})
		got := finding.Frame{File: strings.Split(directive, `"`)[1], Line: ran.Line, Column: ran.Column}
		finder.LocateFrame(&got, directive+"\n"+unmarked)
		if got.Source != ran.Source || filepath.Base(got.File) != wantFile {
			t.Errorf("%s gives %+v", directive, got)
		}
	}
}

func TestLinesAreThoseThatRan(t *testing.T) {
	finder, _ := setUp(t, files{"work/k.cl": kernel})
	frame := locate(finder, kernel)
	if err := os.WriteFile("k.cl", []byte("// new\n"+unmarked), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := finder.Lines(frame.File)[frame.Line-1]; got != frame.Source {
		t.Errorf("line %d is %q, and was %q", frame.Line, got, frame.Source)
	}
}
