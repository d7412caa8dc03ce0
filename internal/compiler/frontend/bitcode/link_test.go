package bitcode_test

import (
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
)

func link(t *testing.T, sources ...string) ([]byte, error) {
	t.Helper()
	var modules [][]byte
	for i, source := range sources {
		output, err := openclc.Compile(openclc.Input{
			Source: source, Name: fmt.Sprint("unit", i),
			Headers: []openclc.Header{{Name: "twice.h", Source: "inline int twice(int n) { return 2 * n; }"}},
		})
		if err != nil {
			t.Fatalf("%v\n%s", err, output.Log)
		}
		modules = append(modules, output.Bitcode)
	}
	return bitcode.Link(modules...)
}

func TestLinkedFunctionsKeepTheirOwnFiles(t *testing.T) {
	library, err := link(t,
		"#include \"twice.h\"\nstatic int own(void) { return 1; } int other(void); int one(void) { return twice(own()) + other(); }",
		"#include \"twice.h\"\nstatic int own(void) { return 2; } int other(void) { return twice(own()); }")
	if err != nil {
		t.Fatal(err)
	}
	user, err := link(t, "int one(void); kernel void k(global int *p) { *p = one(); }")
	if err != nil {
		t.Fatal(err)
	}
	linked, err := bitcode.Link(user, library)
	if err != nil {
		t.Fatal(err)
	}
	module, err := bitcode.Import(linked)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range module.Functions {
		for v := range f.Values {
			if v.Op == ir.Return && v.Pos != nil {
				got = append(got, v.Pos.Function+" "+v.Pos.File)
			}
		}
	}
	if want := "k unit0, one unit0, own unit0, twice <headers>/twice.h, other unit1, own unit1"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestLinkErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\nint f(void) { return 1; }": "unit1:2:1: error: the function 'f' is defined in two of the programs",
		"constant int limit = 1;":     "error: Linking globals named 'limit': symbol multiply defined!",
	} {
		if _, err := link(t, source, source); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := bitcode.Link([]byte("text")); err == nil || !strings.Contains(err.Error(), "not valid LLVM bitcode") {
		t.Errorf("got %v for text", err)
	}
}
