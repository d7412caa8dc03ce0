package openclc

import (
	"regexp"
	"strings"

	"clinic/internal/core/source"
)

var anyInclude = regexp.MustCompile(`(?m)^\s*#\s*include\b`)

// Portable returns a source that Flatten gave as a unit for another compiler. It keeps the directories
// among the options only if some #include is left, under a condition that the other compiler may see otherwise.
func Portable(flat, options string) source.Unit {
	if !anyInclude.MatchString(flat) {
		options = PortableOptions(options)
	}
	return source.Unit{Source: flat, Options: options}
}

// PortableOptions returns build options without their -I options. Those name directories of this machine, which a
// source from Flatten does not need. The other options stay exactly as they were written.
func PortableOptions(text string) string {
	options, err := splitOptions(text)
	if err != nil {
		return strings.TrimSpace(text) // the compiler that gets it will say what is wrong
	}
	var kept strings.Builder
	for _, o := range options {
		if o.name != "-I" {
			kept.WriteString(o.text)
		}
	}
	return strings.TrimSpace(kept.String())
}
