package openclc

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// FuzzOptions wants that no text can give Clang an argument of its own choice.
func FuzzOptions(f *testing.F) {
	f.Add(`-D A=1 -DB="two words" -DC='x' -I "my dir" -Iinc\ 2 -U D -cl-std=CL3.0 -Werror`)
	f.Add("-create-library\t-enable-link-options -cl-fast-relaxed-math\r\n")
	f.Add(`-D -load -I -plugin @file "-DMASK=(1<<4)|1`)
	f.Fuzz(func(t *testing.T, text string) {
		if library, err := ParseLinkOptions(text); err == nil && library && !strings.Contains(text, "y") {
			t.Errorf("%q asks for a library", text)
		}
		options, err := parseOptions(Input{Options: text, Language: "3.0"})
		if err != nil {
			return
		}
		for _, argument := range options.arguments {
			if len(argument) < 2 || switches[argument] == nil && (len(argument) == 2 || !slices.Contains([]string{"-D", "-U"}, argument[:2])) {
				t.Errorf("%q gives the argument %q", text, argument)
			}
		}
		if slices.ContainsFunc(options.includeDirectories, func(path string) bool { return !filepath.IsAbs(path) }) {
			t.Errorf("%q gives the directories %q", text, options.includeDirectories)
		}
		if path, err := strconv.Unquote(quote(text)); path != text {
			t.Errorf("as a path, %q comes back as %q: %v", text, path, err)
		}
	})
}
