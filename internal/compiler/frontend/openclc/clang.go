package openclc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/llvm"
	"clinic/internal/sys/helper"
)

// A clang is an installed compiler.
type clang struct {
	path     string
	headers  string // the directory of its own headers
	identity string // changes with an upgrade
}

func findClang() (clang, error) {
	path, headers, err := helper.Clang(llvm.MajorVersion)
	if err != nil {
		return clang{}, fmt.Errorf("kernels cannot be built: %w", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return clang{}, err
	}
	return clang{path, headers, fmt.Sprint(info.Size(), info.ModTime().UnixNano())}, nil
}

// arguments ask for code that does all that the source says, with its names and positions.
func (c clang) arguments() []string {
	return []string{
		"-cc1", "-triple", "spir64-unknown-unknown", "-cl-std=CL1.2",
		"-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", c.headers,
		"-O0", "-disable-llvm-passes", "-disable-llvm-verifier", "-disable-O0-optnone", "-disable-free",
		"-debug-info-kind=standalone", "-fdebug-compilation-dir=.", "-cl-kernel-arg-info",
		"-ferror-limit", "50",
		"-fpreserve-vec3-type",               // or an access to a 3-vector touches four lanes
		"-fsanitize-address-use-after-scope", // marks where each variable's life starts
		// These keep the operands of 1/0, INT_MAX+1 and (int)1e30f. The importer drops their checks.
		"-fsanitize=integer-divide-by-zero,float-cast-overflow,signed-integer-overflow",
		"-fsanitize-recover=integer-divide-by-zero,float-cast-overflow",
		"-fsanitize-trap=signed-integer-overflow",
		"-header-include-file", "/dev/fd/3",
	}
}

// One of these says what Clang is to make.
var (
	compilingArguments     = []string{"-emit-llvm-bc", "-o", "-"}
	preprocessingArguments = []string{"-E", "-dD", "-o", "-"} // which keeps the definitions of macros
)

// run compiles the source, and returns the headers that it included too. If the source and those headers have errors,
// the output has no bitcode. An error is for a failure that may depend on anything else.
func (c clang) run(arguments []string, source string, embedded []Header) (Output, []string, error) {
	command := helper.Command{Path: c.path, Arguments: arguments, Input: []byte(source), Limit: helper.TimeLimit}
	defer func() {
		for _, file := range command.Files {
			_ = file.Close() // it is only memory
		}
	}()
	for _, header := range slices.Concat([]Header{{}}, embedded) { // the first file takes the list of headers
		file, err := helper.MemoryFile(header.Source)
		if err != nil {
			return Output{}, nil, err
		}
		command.Files = append(command.Files, file)
	}
	bitcode, log, err := command.Run()
	output := Output{Bitcode: bitcode, Log: log}
	exceeded, overLimit := errors.AsType[helper.LimitError](err)
	switch {
	case err == nil:
	case overLimit:
		return refuse(ErrSource, "Clang %s; look for macros or initialisers that expand without bound, "+
			"or an #include of a pipe", string(exceeded))
	case errors.Is(err, helper.ErrArgumentsTooLong):
		return refuse(ErrOptions, "the build options are too long for a command line; "+
			"put long definitions in the source")
	case strings.Contains(log, "\nStack dump:\n"):
		return refuse(ErrSource, "Clang crashed on this source%s", crashCause(log))
	case errors.Is(err, helper.ErrRejected) && fatalError.MatchString(log):
		return output, nil, ErrSource
	case errors.Is(err, helper.ErrRejected) && strings.Contains(log, "error: "):
	default:
		return output, nil, err
	}
	list, err := io.ReadAll(command.Files[0])
	list = []byte(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(list)))
	return output, strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' }), err
}

// refuse returns the results of run for a failure that Clang's own log does not explain. The message replaces that log.
func refuse(cause error, format string, args ...any) (Output, []string, error) {
	return Output{Log: "error: " + fmt.Sprintf(format, args...) + "\n"}, nil, cause
}

// sourceArguments make Clang find the source and the embedded headers under their names, although run passes them as
// file descriptors. Of two headers with one name, the first counts.
func sourceArguments(name string, embedded []Header) []string {
	arguments := []string{"-remap-file", name + ";/dev/stdin", name}
	for i, header := range slices.Backward(embedded) {
		arguments = append(arguments, "-remap-file", fmt.Sprintf("%s/%s;/dev/fd/%d", HeaderDirectory, header.Name, 4+i))
	}
	if len(embedded) > 0 {
		arguments = append(arguments, "-I", HeaderDirectory)
	}
	return arguments
}

// fatalError finds an error such as a missing header. Unlike that about too many errors, it has a place in the source.
var fatalError = regexp.MustCompile(`(?m)^.+: fatal error: `)

// crashPlace finds the innermost place in a stack dump of Clang's.
var crashPlace = regexp.MustCompile(`(?m)^\d+\.\t(.+?:\d+:\d+)(?: <Spelling=.*?>)?: `)

func crashCause(log string) string {
	if place := crashPlace.FindStringSubmatch(log); place != nil {
		return " at " + place[1] + "; write that in another way, with more brackets or in smaller expressions"
	}
	return ", as it does on an expression with tens of thousands of operators"
}
