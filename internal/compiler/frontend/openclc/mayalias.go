package openclc

// The attribute may_alias leaves no trace in unoptimised bitcode. Clang shows it only in the tags for type-based alias
// analysis, so a source that has the attribute is compiled again, with those tags.

import (
	"os"
	"slices"
	"strings"
)

// aliasTagArguments ask for the bitcode that Clang would give its optimiser, which still does not run.
var aliasTagArguments = []string{"-O1", "-U__OPTIMIZE__", "-D__NO_INLINE__=1"}

// mentionsMayAlias looks through all the text of a compilation, which has included the files at some paths.
func mentionsMayAlias(arguments []string, source string, embedded []Header, paths []string) bool {
	texts := append(slices.Clone(arguments), source)
	for _, header := range embedded {
		texts = append(texts, header.Source)
	}
	for _, path := range paths {
		if !isSpecial(path) {
			contents, _ := os.ReadFile(path) // an embedded header has no file
			texts = append(texts, string(contents))
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "may_alias") })
}
