package openclc

import (
	"regexp"
	"strings"

	"clinic/internal/core/source"
)

var anyInclude = regexp.MustCompile(`(?m)^\s*#\s*include\b`)

// Portable makes a unit for another compiler from a source that Flatten has returned. It drops the -I options, unless
// the source still has an #include. Flatten leaves one that it cannot resolve, which may stand under a condition that
// is false for clinic but true for the other compiler.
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
