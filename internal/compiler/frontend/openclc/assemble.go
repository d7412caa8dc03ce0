package openclc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"clinic/internal/compiler/llvm"
	"clinic/internal/sys/helper"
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
// Unless only is empty, it names the one kernel that the back end gets to see.
func Assemble(input Input, target Target, only string, limit time.Duration) (assembly, log string, err error) {
	options, err := parseOptions(input)
	if err != nil {
		return "", "", err
	}
	compiler, err := findClang()
	if err != nil {
		return "", "", err
	}
	quietly := []string{"-O2", "-nogpulib", "-w", "-fno-caret-diagnostics", "-fno-crash-diagnostics", "-o", "-"}
	arguments := slices.Concat(target.Arguments, quietly, []string{
		"-x", "cl", "-cl-std=CL1.2", "-gline-tables-only", "-fgnu89-inline",
		"-Xclang", "-mlink-builtin-bitcode", "-Xclang", target.Library, "-",
	}, deviceArguments(input, options), options.arguments, options.codeGeneration)
	for _, directory := range options.searchPath() {
		arguments = append(arguments, "-I", directory)
	}
	steps := []helper.Command{{Path: compiler.path, Arguments: append(arguments, "-S")}}
	if only != "" {
		opt, err := helper.Find(fmt.Sprint("opt-", llvm.MajorVersion))
		if err != nil {
			return "", "", err
		}
		generate := []string{"-S", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-"}
		steps = []helper.Command{
			{Path: compiler.path, Arguments: append(arguments, "-c", "-emit-llvm")},
			{Path: opt, Arguments: []string{"-passes=internalize,globaldce", "-internalize-public-api-list=" + only}},
			{Path: compiler.path, Arguments: slices.Concat(target.Arguments, quietly, generate)},
		}
	}
	code := []byte(target.Prelude + clean(input.Source))
	for _, step := range steps {
		step.Input = code
		step.Limit = limit
		step.Unhurried = true
		code, log, err = step.Run()
		if errorMessage.MatchString(log) { // even without err, as the back end may have written a part of the assembly
			return "", log, ErrBackEnd
		}
		if err != nil {
			return "", log, err
		}
	}
	return string(code), log, nil
}
