package openclc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/device"
)

// buildOptions are a host's options in Clang's terms.
type buildOptions struct {
	arguments          []string
	includeDirectories []string // absolute
	codeGeneration     []string // options that only a GPU's code generator heeds
	standard           string   // the last -cl-std option
}

// FiniteMathAttribute marks the functions of a build that promises to have no NaNs and no infinities.
const FiniteMathAttribute = "clinic-finite-math"

// switches maps each option without a value to Clang's arguments. Those that only permit
// less exact arithmetic leave the code alone: a kernel computes the same bits with and without them.
var switches = map[string][]string{
	"-w":                                     {"-w"},
	"-Werror":                                {"-Werror"},
	"-cl-single-precision-constant":          {"-cl-single-precision-constant"},
	"-cl-fast-relaxed-math":                  {"-D__FAST_RELAXED_MATH__=1", "-default-function-attr", FiniteMathAttribute + "=true"},
	"-cl-uniform-work-group-size":            {"-cl-uniform-work-group-size"},
	"-cl-std=CL1.0":                          {"-cl-std=CL1.0"},
	"-cl-std=CL1.1":                          {"-cl-std=CL1.1"},
	"-cl-std=CL1.2":                          {"-cl-std=CL1.2"},
	"-cl-std=CL2.0":                          {"-cl-std=CL2.0"},
	"-cl-std=CL3.0":                          {"-cl-std=CL3.0"},
	"-cl-std=CLC++":                          {"-cl-std=CLC++1.0"},
	"-cl-std=CLC++1.0":                       {"-cl-std=CLC++1.0"},
	"-cl-std=CLC++2021":                      {"-cl-std=CLC++2021"},
	"-cl-denorms-are-zero":                   nil,
	"-cl-finite-math-only":                   {"-default-function-attr", FiniteMathAttribute + "=true"},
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

// basisOfCXX has the version of OpenCL C on which each version of C++ for OpenCL builds.
var basisOfCXX = map[string]string{
	"-cl-std=CLC++": "-cl-std=CL2.0", "-cl-std=CLC++1.0": "-cl-std=CL2.0", "-cl-std=CLC++2021": "-cl-std=CL3.0",
}

// basis returns the option for the version of OpenCL C that the build uses, or on which its C++ builds.
func (o *buildOptions) basis() string { return cmp.Or(basisOfCXX[o.standard], o.standard) }

// languageArguments choose between C and C++.
func (o *buildOptions) languageArguments() []string {
	if basisOfCXX[o.standard] != "" {
		return []string{"-x", "clcpp", "-fno-rtti", "-fno-threadsafe-statics"}
	}
	return []string{"-x", "cl", "-fgnu89-inline"} // or a plain inline function has no body
}

// codeGenerationSwitches change the code that a GPU's compiler makes, so Assemble passes them on.
var codeGenerationSwitches = []string{
	"-cl-denorms-are-zero", "-cl-fast-relaxed-math", "-cl-finite-math-only", "-cl-fp32-correctly-rounded-divide-sqrt",
	"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-opt-disable", "-cl-unsafe-math-optimizations",
}

// parseOptions checks the options of a build, and translates them for Clang.
func parseOptions(input Input) (buildOptions, error) {
	var options buildOptions
	given, err := splitOptions(input.Options)
	if err != nil {
		return options, err
	}
	for _, o := range given {
		if err := options.add(o, input.VendorOptions); err != nil {
			return options, err
		}
	}
	return options, options.limitStandard(input.Language)
}

// add translates one option. One that starts with any of vendorPrefixes is accepted and has no effect.
func (o *buildOptions) add(given option, vendorPrefixes []string) error {
	if strings.HasPrefix(given.name, "-cl-std=") {
		o.standard = given.name
	}
	arguments, isSwitch := switches[given.name]
	switch {
	case isSwitch:
		o.arguments = append(o.arguments, arguments...)
		if slices.Contains(codeGenerationSwitches, given.name) {
			o.codeGeneration = append(o.codeGeneration, given.name)
		}
	case slices.ContainsFunc(vendorPrefixes, func(prefix string) bool { return strings.HasPrefix(given.word, prefix) }):
	case !slices.Contains(optionsWithValue, given.name):
		return fmt.Errorf("unknown build option %q", given.word)
	case given.value == "":
		return fmt.Errorf("build option %s needs a value", given.name)
	case given.name == "-I":
		directory, err := filepath.Abs(given.value)
		if err != nil {
			return fmt.Errorf("include directory %q: %w", given.value, err)
		}
		o.includeDirectories = append(o.includeDirectories, directory)
	default:
		o.arguments = append(o.arguments, given.name+given.value)
	}
	return nil
}

// searchPath returns the directories in which headers are looked for. The working directory comes last.
func (o *buildOptions) searchPath() []string {
	working, err := os.Getwd()
	if err != nil {
		return o.includeDirectories
	}
	return append(o.includeDirectories, working)
}

// limitStandard refuses a version of OpenCL C beyond the device's, and makes the default no later than that.
func (o *buildOptions) limitStandard(language string) error {
	switch latest := "-cl-std=CL" + language; {
	case language == "":
	case o.basis() > latest:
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
	options, err := splitOptions(text)
	library = slices.ContainsFunc(options, func(o option) bool { return o.name == "-create-library" })
	for _, o := range options {
		switch {
		case o.name == "-create-library" || slices.Contains(inexactLinkOptions, o.name):
		case o.name != "-enable-link-options":
			return false, fmt.Errorf("unknown link option %q", o.word)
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

// deviceArguments make Clang's macros and extensions those of the device, not of the SPIR target.
func deviceArguments(input Input, options buildOptions) []string {
	arguments := []string{
		"-U__SPIR__", "-U__SPIR64__", "-U__SPIR", "-U__SPIR64",
		fmt.Sprintf("-D__OPENCL_VERSION__=%d", cmp.Or(input.DeviceVersion, 120)),
	}
	if !slices.Contains(input.Extensions, "__opencl_c_images") {
		arguments = append(arguments, "-U__IMAGE_SUPPORT__")
	}
	for _, name := range input.Macros {
		arguments = append(arguments, "-D"+name+"=1")
	}
	enabled := []string{"-cl-ext=-all"}
	for _, name := range input.Extensions {
		enabled = append(enabled, "+"+name)
		// Clang defines macros only for the extensions and features that it knows.
		if strings.HasPrefix(name, "cl_") || options.basis() == "-cl-std=CL3.0" {
			arguments = append(arguments, "-D"+name+"=1")
		}
	}
	// Clang declares the basic sub-group functions, which the extensions build on, where this macro is defined. It
	// defines that by itself only for OpenCL C 3.0's feature, or where the macro of cl_khr_subgroups is.
	if slices.Contains(input.Extensions, device.SubGroups) || slices.Contains(input.Extensions, "cl_khr_subgroups") {
		arguments = append(arguments, "-D__opencl_subgroup_builtins=1")
	}
	return append(arguments, strings.Join(enabled, ","))
}
