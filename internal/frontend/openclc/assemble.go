package openclc

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"clinic/internal/frontend/tool"
)

// A Target is a GPU that LLVM generates code for.
type Target struct {
	Arguments []string // for Clang's driver, which choose the GPU
	Library   string   // the bitcode of its built-in functions
	Prelude   string   // OpenCL C that comes before the source
}

// ErrBackEnd means that LLVM could not generate code. The log says why.
var ErrBackEnd = errors.New("the back end failed")

var errorMessage = regexp.MustCompile(`(?m)(^|: )(fatal )?error: `)

// Assemble returns optimised assembly for a GPU, with line directives. It gives no warnings, as Compile has those.
func Assemble(input Input, target Target, limit time.Duration) (assembly, log string, err error) {
	options, err := parseOptions(input)
	if err != nil {
		return "", "", err
	}
	compiler, err := findClang()
	if err != nil {
		return "", "", err
	}
	arguments := slices.Concat(target.Arguments, []string{
		"-x", "cl", "-cl-std=CL1.2", "-O2", "-S", "-gline-tables-only", "-fgnu89-inline", "-nogpulib",
		"-Xclang", "-mlink-builtin-bitcode", "-Xclang", target.Library,
		"-w", "-fno-caret-diagnostics", "-fno-crash-diagnostics", "-o", "-", "-",
	}, deviceArguments(input, options), options.arguments, options.permissions)
	for _, directory := range options.searchPath() {
		arguments = append(arguments, "-I", directory)
	}
	output, log, err := tool.Command{
		Path: compiler.path, Arguments: arguments, Input: []byte(target.Prelude + clean(input.Source)), Limit: limit, Unhurried: true,
	}.Run()
	if errorMessage.MatchString(log) { // there may be a part of the assembly
		return "", log, ErrBackEnd
	}
	return string(output), log, err
}
