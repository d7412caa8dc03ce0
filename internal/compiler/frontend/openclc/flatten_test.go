package openclc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlattenNeedsNoFileAndKeepsPositions(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "with space")
	for name, text := range map[string]string{
		"once.h":    "\ufeff#pragma once\r\nint once(void) { return 1; } /* caf\xe9 */",
		"sub/a.h":   "#ifndef A\n#define A\n#include \"b.h\"\n#warning in a\n#endif\n",
		"sub/b.h":   "#include \"a.h\"\n#include \"../once.h\"\n",
		"comment.h": "/* */ not C\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	source := "#include <once.h> /* a comment\n#include <comment.h>\nends */\n#line 40 \"mine.cl\"\n  # include \"sub/a.h\"\n#warning in mine\n" +
		"kernel void k(global int *p) { *p = once() + X; }"
	options := `-I "` + dir + `" -DX=1`
	flat := Flatten(Input{Source: source, Options: options})
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if options = PortableOptions(options); options != "-DX=1" {
		t.Errorf("the options are %q", options)
	}
	output, err := Compile(Input{Source: flat, Options: options})
	if err != nil || !strings.Contains(output.Log, dir+"/sub/a.h:4:2: warning: in a") || !strings.Contains(output.Log, "mine.cl:41:2: warning: in mine") {
		t.Errorf("%v\n%s\n%s", err, output.Log, flat)
	}
}

func TestFlattenFindsWhatMacrosName(t *testing.T) {
	flat := Flatten(Input{
		Source: "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x.h)\n#include FIRST // from an option\n" +
			"#define PART one\n#include \"sub/pick.h\"\n#undef PART\n#define PART two\n#include SECOND\r\n" +
			"#if 0\n#include NOTHING\n#endif\n#warning last\nkernel void k(global int *p) { *p = one + two; }",
		Options: "-DFIRST=<first.h>",
		Headers: []Header{
			{"first.h", `#define SECOND "sub/pick.h"`},
			{"sub/pick.h", "#include NAME(PART) /* beside\nthis file */"},
			{"sub/one.h", "constant int one = 1;"},
			{"sub/two.h", "constant int two = 2;"},
		},
	})
	if output, err := Compile(Input{Source: flat}); err != nil || !strings.Contains(output.Log, ":12:2: warning: last") {
		t.Errorf("%v\n%s\n%s", err, output.Log, flat)
	}
}

func FuzzFlatten(f *testing.F) {
	f.Add("#include \"none.h\" /* '\"' \n#line 7 \"x\\\"\"\n*/ // /*", "-I 'a b' -I")
	f.Fuzz(func(t *testing.T, source, options string) {
		PortableOptions(options)
		if flat := Flatten(Input{Source: source, Options: options}); !strings.Contains(flat, "#line") && clean(flat) != clean(source) && clean(flat) != clean(clean(source)) {
			t.Errorf("with nothing included, %q became %q", source, flat)
		}
	})
}
