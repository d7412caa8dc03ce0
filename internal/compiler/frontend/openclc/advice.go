package openclc

import (
	"cmp"
	"fmt"
	"regexp"
)

// ranToItsEnd matches the log of a failed build that Clang finished by itself, without hitting a limit of time or
// memory. Such a build is cheap to try again.
var ranToItsEnd = regexp.MustCompile(`(?m)\d+ errors? generated\.$`)

// adviseOnLanguage returns a note for the log of a build that fails only for lack of -cl-std. Clang's own
// words do not point there: to it a work-group function is "undeclared", or "ambiguous".
func adviseOnLanguage(input Input, options buildOptions, log string) string {
	latest := cmp.Or(input.Language, "3.0")
	if options.standard != "" || latest <= "1.2" || !ranToItsEnd.MatchString(log) {
		return ""
	}
	input.Options += " -cl-std=CL" + latest
	if _, err := Compile(input); err != nil {
		return ""
	}
	return fmt.Sprintf("note: the default language is OpenCL C 1.2; this source builds with -cl-std=CL%s\n", latest)
}
