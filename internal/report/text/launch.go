package text

import (
	"fmt"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// maxListed is how many arguments or options a line has. A report file has them all.
const maxListed = 12

// Launch returns the lines that describe the launch of a finding. There are none for a finding outside any launch.
func Launch(f *finding.Finding) []string {
	l := f.Launch
	if l == nil {
		return nil
	}
	const format = "launch %d of %s: global size %s, local size %s"
	line := fmt.Sprintf(format, l.Number, f.Kernel, finding.Tuple(l.Global), finding.Tuple(l.Local))
	if slices.ContainsFunc(l.Offset, func(offset uint64) bool { return offset != 0 }) {
		line += ", offset " + finding.Tuple(l.Offset)
	}
	var arguments, options []string
	for _, argument := range l.Arguments {
		arguments = append(arguments, argument.Name+" = "+argument.Value)
	}
	if len(arguments) > 0 {
		line += "; " + list(arguments, ", ")
	}
	for _, definition := range l.Defines {
		options = append(options, "-D"+definition)
	}
	if len(options) == 0 {
		return []string{line}
	}
	return []string{line, "built with " + list(options, " ")}
}

func list(items []string, separator string) string {
	if len(items) <= maxListed {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], separator), len(items)-maxListed)
}
