package openclc

import (
	"fmt"
	"regexp"
)

// A computed include is a line such as "#include NAME", where NAME is a macro. Only a preprocessor knows which file it
// means. To find out, Flatten replaces the line by a pragma that gives an error with the macro's expansion, preprocesses
// the text, and reads the answer in Clang's log.
const (
	askPrelude = "#define CLINIC_QUOTE(...) #__VA_ARGS__\n#define CLINIC_SPELL(...) CLINIC_QUOTE(__VA_ARGS__)\n"
	askFormat  = "#pragma GCC error \"clinic includes %s \" CLINIC_SPELL(%s) %s"
)

var (
	computedLine = regexp.MustCompile(`^\s*#\s*include\s+([A-Za-z_].*?)((?:/[/*].*)?\s*)$`)
	answerLine   = regexp.MustCompile(`(?m)error: clinic includes (\S+) ("[^"]+"|<[^>]+>)$`)
)

// spellOut rewrites a computed include: with the name of its file if that is known, or else, while Clang is being
// asked, as the pragma that asks for it. Any other line stays as it is.
func (f *flattener) spellOut(line, chain string) string {
	switch match := computedLine.FindStringSubmatch(line); {
	case match == nil:
	case f.named[chain] != "":
		return "#include " + f.named[chain] + " " + match[2]
	case f.asking:
		f.asked = true
		return fmt.Sprintf(askFormat, chain, match[1], match[2])
	}
	return line
}

// askClang finds the file of the first computed include that is still unknown, and reports whether there was one. It
// finds only one at a time, as that file may define the macro of the next.
func (f *flattener) askClang(input Input) bool {
	f.asking = true
	f.asked = false
	input.Source = askPrelude + f.flatten(input.Source)
	f.asking = false
	if !f.asked {
		return false
	}
	input.preprocessOnly = true
	output, _ := Compile(input) // it is meant to fail
	answer := answerLine.FindStringSubmatch(output.Log)
	if answer == nil || f.named[answer[1]] != "" {
		return false
	}
	f.named[answer[1]] = answer[2]
	return true
}
