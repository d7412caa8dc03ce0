package openclc

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// An option is one of the options that a host gives to clBuildProgram, clCompileProgram or clLinkProgram.
type option struct {
	// name is the whole option, unless it is -D, -U or -I, whose value is kept apart.
	name, value string
	// word is the first word of the option, without its quotes: "-DN=1" for -DN=1, and "-D" for -D N=1.
	word string
	// text is the option as the host wrote it, with the white space before it.
	text string
}

// optionsWithValue take a value, either in the same word or in the next.
var optionsWithValue = []string{"-D", "-U", "-I"}

const whiteSpace = " \t\r\n\f"

// splitOptions divides a host's text into options, without judging whether they are known. Everything in clinic that
// looks into build options starts from here. For example, this text has three options:
//
//	-D N=4 -I"my headers" -cl-mad-enable
func splitOptions(text string) ([]option, error) {
	var options []option
	for strings.TrimLeft(text, whiteSpace) != "" {
		word, rest, err := cutWord(text)
		if err != nil {
			return nil, err
		}
		o := option{name: word, word: word}
		if len(word) >= 2 && slices.Contains(optionsWithValue, word[:2]) {
			o.name, o.value = word[:2], word[2:]
			if o.value == "" {
				o.value, rest, err = cutWord(rest)
			}
			if err != nil {
				return nil, err
			}
		}
		o.text = text[:len(text)-len(rest)]
		options = append(options, o)
		text = rest
	}
	return options, nil
}

// wordPiece matches the next piece of a word: a character constant, which keeps
// its quotes, quoted text, an escaped quote or space, or plain characters.
var wordPiece = regexp.MustCompile(`^(?:('\\?[^']')|"((?:\\"|[^"])*)"|'([^']*)'|\\(["' ])|([^\s"'\\]+|\\))`)

// cutWord returns the first word of a text, without its quotes, and the text that follows. A word ends at white space
// outside quotes. A library for shell words will not do, as it would find operators in -DMASK=(1<<4)|1.
func cutWord(text string) (word, rest string, err error) {
	var unquoted strings.Builder
	rest = strings.TrimLeft(text, whiteSpace)
	for rest != "" && !strings.Contains(whiteSpace, rest[:1]) {
		piece := wordPiece.FindStringSubmatch(rest)
		if piece == nil {
			return "", "", errors.New("a quotation in the build options does not end")
		}
		unquoted.WriteString(strings.ReplaceAll(cmp.Or(piece[1:]...), `\"`, `"`))
		rest = rest[len(piece[0]):]
	}
	return unquoted.String(), rest, nil
}

// Switches returns those options of a build that take no value, such as -cl-mad-enable or -cl-std=CL2.0, in their
// order. It returns none for a text that cannot be split, which no build accepts.
func Switches(text string) []string {
	var names []string
	options, _ := splitOptions(text)
	for _, o := range options {
		if !slices.Contains(optionsWithValue, o.name) {
			names = append(names, o.name)
		}
	}
	return names
}

// Defines returns the values of the -D options of a build, such as "N=4", in their order.
func Defines(text string) []string {
	var values []string
	options, _ := splitOptions(text)
	for _, o := range options {
		if o.name == "-D" {
			values = append(values, o.value)
		}
	}
	return values
}
