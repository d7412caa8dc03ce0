package openclc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// buildOptions are a host's options in Clang's terms.
type buildOptions struct {
	arguments          []string
	includeDirectories []string // absolute
	permissions        []string // options that only a GPU's code generator heeds
	standard           string   // the last -cl-std option
}

// switches maps each option without a value to Clang's arguments. Those that only permit
// less exact arithmetic have none: a kernel computes the same bits with and without them.
var switches = map[string][]string{
	"-w":                                     {"-w"},
	"-Werror":                                {"-Werror"},
	"-cl-single-precision-constant":          {"-cl-single-precision-constant"},
	"-cl-fast-relaxed-math":                  {"-D__FAST_RELAXED_MATH__=1"},
	"-cl-uniform-work-group-size":            {"-cl-uniform-work-group-size"},
	"-cl-std=CL1.0":                          {"-cl-std=CL1.0"},
	"-cl-std=CL1.1":                          {"-cl-std=CL1.1"},
	"-cl-std=CL1.2":                          {"-cl-std=CL1.2"},
	"-cl-std=CL2.0":                          {"-cl-std=CL2.0"},
	"-cl-std=CL3.0":                          {"-cl-std=CL3.0"},
	"-cl-denorms-are-zero":                   nil,
	"-cl-finite-math-only":                   nil,
	"-cl-fp32-correctly-rounded-divide-sqrt": nil,
	"-cl-kernel-arg-info":                    nil,
	"-cl-mad-enable":                         nil,
	"-cl-no-signed-zeros":                    nil,
	"-cl-no-subgroup-ifp":                    nil,
	"-cl-opt-disable":                        nil,
	"-cl-strict-aliasing":                    nil,
	"-cl-unsafe-math-optimizations":          nil,
	"-g":                                     nil,
}

var permissions = []string{
	"-cl-denorms-are-zero", "-cl-fast-relaxed-math", "-cl-finite-math-only", "-cl-fp32-correctly-rounded-divide-sqrt",
	"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-opt-disable", "-cl-unsafe-math-optimizations",
}

func parseOptions(input Input) (buildOptions, error) {
	var options buildOptions
	words, err := splitWords(input.Options)
	if err != nil {
		return options, err
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if strings.HasPrefix(word, "-cl-std=") {
			options.standard = word
		}
		if arguments, ok := switches[word]; ok {
			options.arguments = append(options.arguments, arguments...)
			if slices.Contains(permissions, word) {
				options.permissions = append(options.permissions, word)
			}
			continue
		}
		if slices.ContainsFunc(input.VendorOptions, func(start string) bool { return strings.HasPrefix(word, start) }) {
			continue
		}
		if len(word) < 2 || !slices.Contains([]string{"-D", "-U", "-I"}, word[:2]) {
			return options, fmt.Errorf("unknown build option %q", word)
		}
		flag, value := word[:2], word[2:]
		if value == "" && i+1 < len(words) {
			i++
			value = words[i]
		}
		switch {
		case value == "":
			return options, fmt.Errorf("build option %s needs a value", flag)
		case flag == "-I":
			directory, err := filepath.Abs(value)
			if err != nil {
				return options, fmt.Errorf("include directory %q: %w", value, err)
			}
			options.includeDirectories = append(options.includeDirectories, directory)
		default:
			options.arguments = append(options.arguments, flag+value)
		}
	}
	return options, options.holdTo(input.Language)
}

// searchPath returns the directories in which headers are looked for. The working directory comes last.
func (o *buildOptions) searchPath() []string {
	working, err := os.Getwd()
	if err != nil {
		return o.includeDirectories
	}
	return append(o.includeDirectories, working)
}

// holdTo refuses a version of OpenCL C beyond the device's, and makes the default no later than that.
func (o *buildOptions) holdTo(language string) error {
	switch latest := "-cl-std=CL" + language; {
	case language == "":
	case o.standard > latest:
		return fmt.Errorf("%s is beyond the device, which has OpenCL C %s", o.standard, language)
	case o.standard == "" && language < "1.2":
		o.arguments = append(o.arguments, latest)
	}
	return nil
}

// inexactLinkOptions only permit less exact arithmetic. The specification has spelled one of them in two ways.
var inexactLinkOptions = []string{
	"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
	"-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp",
}

// ParseLinkOptions checks the options of clLinkProgram, and reports whether they ask for a library.
func ParseLinkOptions(text string) (library bool, err error) {
	words, err := splitWords(text)
	library = slices.Contains(words, "-create-library")
	for _, word := range words {
		switch {
		case word == "-create-library" || slices.Contains(inexactLinkOptions, word):
		case word != "-enable-link-options":
			return false, fmt.Errorf("unknown link option %q", word)
		case !library:
			return false, errors.New("-enable-link-options needs -create-library")
		}
	}
	return library, err
}

// CheckOptions checks the options of clBuildProgram for a program that has no source.
func CheckOptions(input Input) error {
	_, err := parseOptions(input)
	return err
}

// wordPiece matches the next piece of a word: a character constant, which keeps
// its quotes, quoted text, an escaped quote or space, or plain characters.
var wordPiece = regexp.MustCompile(`^(?:('\\?[^']')|"((?:\\"|[^"])*)"|'([^']*)'|\\(["' ])|([^\s"'\\]+|\\))`)

// splitWords splits options at white space outside quotes. A library for
// shell words will not do, as -DMASK=(1<<4)|1 has no shell operators in it.
func splitWords(text string) ([]string, error) {
	const space = " \t\r\n\f"
	var words []string
	for text = strings.TrimLeft(text, space); text != ""; text = strings.TrimLeft(text, space) {
		var word strings.Builder
		for text != "" && !strings.Contains(space, text[:1]) {
			piece := wordPiece.FindStringSubmatch(text)
			if piece == nil {
				return nil, errors.New("a quotation in the build options does not end")
			}
			word.WriteString(strings.ReplaceAll(cmp.Or(piece[1:]...), `\"`, `"`))
			text = text[len(piece[0]):]
		}
		words = append(words, word.String())
	}
	return words, nil
}

// deviceArguments make Clang's macros and extensions those of the device, not of the SPIR target.
func deviceArguments(input Input, options buildOptions) []string {
	arguments := []string{
		"-U__SPIR__", "-U__SPIR64__", "-U__SPIR", "-U__SPIR64",
		fmt.Sprintf("-D__OPENCL_VERSION__=%d", cmp.Or(input.DeviceVersion, 120)),
	}
	if !slices.Contains(input.Extensions, "__opencl_c_images") {
		arguments = append(arguments, "-U__IMAGE_SUPPORT__")
	}
	enabled := []string{"-cl-ext=-all"}
	for _, name := range input.Extensions {
		enabled = append(enabled, "+"+name)
		// Clang defines macros only for the extensions and features that it knows.
		if strings.HasPrefix(name, "cl_") || options.standard == "-cl-std=CL3.0" {
			arguments = append(arguments, "-D"+name+"=1")
		}
	}
	return append(arguments, strings.Join(enabled, ","))
}
