package openclc

import (
	"errors"
	"fmt"
	"regexp"

	"clinic/internal/core/cache"
	"clinic/internal/sys/helper"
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
	answer := answerLine.FindStringSubmatch(preprocessorLog(input))
	if answer == nil || f.named[answer[1]] != "" {
		return false
	}
	f.named[answer[1]] = answer[2]
	return true
}

// preprocessorLog returns the errors of preprocessing an input whose headers are all a part of its text. So the input
// alone decides them, and they can be cached although the run fails.
func preprocessorLog(input Input) string {
	settings := input
	settings.Source = ""
	key := cache.NewKey("preprocessor's log", input.Source, fmt.Sprintf("%#v", settings))
	if log, found := cache.Get(key); found {
		return string(log)
	}
	input.preprocessOnly = true
	output, err := Compile(input)
	if errors.Is(err, helper.ErrRejected) || answerLine.MatchString(output.Log) {
		cache.Put(key, []byte(output.Log))
	}
	return output.Log
}
