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

var includeOption = regexp.MustCompile(`(?:^|\s)-I\s*(?:"[^"]*"|'[^']*'|\\ |\S)+`)

// PortableOptions returns build options without those that name this machine's directories, for a source that Flatten gave.
func PortableOptions(options string) string {
	return strings.TrimSpace(includeOption.ReplaceAllString(options, ""))
}
