package openclc_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/frontend/openclc"
)

func TestEmbeddedHeaders(t *testing.T) {
	for _, value := range []string{"1", "2"} { // the second must not come from the cache
		output, err := openclc.Compile(openclc.Input{
			Source: "#include <lib/outer.h>\n",
			Headers: []openclc.Header{
				{Name: "lib/outer.h", Source: "\uFEFF#include \"inner.h\"\r\n#include \"top.h\""},
				{Name: "lib/inner.h", Source: "\n#warning value " + value},
				{Name: "top.h", Source: ""},
				{Name: "top.h", Source: "#error only the first of a name counts"},
			},
		})
		if want := "<headers>/lib/inner.h:2:2: warning: value " + value; err != nil || !strings.Contains(output.Log, want) {
			t.Errorf("got %v and %s, want %s", err, output.Log, want)
		}
	}
}

func TestLinkOptions(t *testing.T) {
	for text, want := range map[string]string{
		"-cl-fast-relaxed-math":                "",
		"-enable-link-options -create-library": "library",
		"-enable-link-options":                 "-enable-link-options needs -create-library",
		"-DNAME":                               `unknown link option "-DNAME"`,
	} {
		var got string
		if library, err := openclc.ParseLinkOptions(text); err != nil {
			got = err.Error()
		} else if library {
			got = "library"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestFeatureMacrosBelongToVersion3(t *testing.T) {
	const feature = "__opencl_c_work_group_collective_functions"
	for _, options := range []string{"", "-cl-std=CL3.0"} {
		output, err := openclc.Compile(openclc.Input{
			Source:  "#if defined(" + feature + ") != (__OPENCL_C_VERSION__ == 300)\n#error\n#endif",
			Options: options, Extensions: []string{feature},
		})
		if err != nil {
			t.Errorf("%q: %v\n%s", options, err, output.Log)
		}
	}
}
