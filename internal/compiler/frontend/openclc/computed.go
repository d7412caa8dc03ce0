package openclc

import (
	"fmt"
	"regexp"
)

// Only a preprocessor knows what the macro in "#include NAME" stands for. So such a line is turned into an error that spells it.
const (
	askPrelude = "#define CLINIC_QUOTE(...) #__VA_ARGS__\n#define CLINIC_SPELL(...) CLINIC_QUOTE(__VA_ARGS__)\n"
	askFormat  = "#pragma GCC error \"clinic includes %s \" CLINIC_SPELL(%s) %s"
)

var (
	computedLine = regexp.MustCompile(`^\s*#\s*include\s+([A-Za-z_].*?)((?:/[/*].*)?\s*)$`)
	answerLine   = regexp.MustCompile(`(?m)error: clinic includes (\S+) ("[^"]+"|<[^>]+>)$`)
)

// spellOut returns a line with the name of a file in place of a macro, if that is known.
func (f *flattener) spellOut(line, way string) string {
	switch match := computedLine.FindStringSubmatch(line); {
	case match == nil:
	case f.named[way] != "":
		return "#include " + f.named[way] + " " + match[2]
	case f.asking:
		f.asked = true
		return fmt.Sprintf(askFormat, way, match[1], match[2])
	}
	return line
}

// askClang learns the first name that is still unknown, as its file may define the next. It reports whether there was one.
func (f *flattener) askClang(input Input) bool {
	f.asking, f.asked = true, false
	input.Source = askPrelude + f.flatten(input.Source)
	if f.asking = false; !f.asked {
		return false
	}
	output, _ := Compile(input) // it is meant to fail
	answer := answerLine.FindStringSubmatch(output.Log)
	if answer == nil || f.named[answer[1]] != "" {
		return false
	}
	f.named[answer[1]] = answer[2]
	return true
}
