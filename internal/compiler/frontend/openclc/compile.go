// Package openclc compiles OpenCL C to LLVM bitcode by running Clang.
//
// Clang runs as a child process, so that a crash or a runaway macro cannot harm the host, and without optimisation, so
// that every access of the source reaches the checks. Its results are cached on disk. The package also parses the
// options of builds and links, and can put a source's headers into its text for use elsewhere (Flatten).
package openclc

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
)

// SourceName stands for the file name of a program's own text, in messages and positions.
const SourceName = finding.ProgramFile

// HeaderDirectory is where embedded headers seem to be, in messages and positions.
const HeaderDirectory = "<headers>"

// maxSourceSize bounds the text that a host passes. What it includes is bounded by Clang's memory.
const maxSourceSize = 64 << 20

// A Header is a file that the host passes to clCompileProgram.
type Header struct{ Name, Source string }

// Input is a translation unit.
type Input struct {
	Source  string
	Options string // as given to clBuildProgram
	// Name takes the place of SourceName, to tell apart units that will be linked. It may be empty.
	Name    string
	Headers []Header
	// Extensions are the extensions and optional features that the device claims.
	Extensions []string
	// Macros are defined as 1.
	Macros []string
	// DeviceVersion is the value of __OPENCL_VERSION__, such as 300. Zero stands for 120.
	DeviceVersion int
	// Language is the latest version of OpenCL C that the device compiles, such as "1.2".
	// Empty stands for the latest of all.
	Language string
	// VendorOptions are the beginnings of further options, which are accepted and have no effect.
	VendorOptions []string

	preprocessOnly bool // Output.Bitcode is then the preprocessed text
}

// FromFile returns the input for the text of a file, which positions then name, and beside which its headers may lie.
func FromFile(path, text string) Input {
	return Input{
		Source:  "#line 1 " + quote(path) + "\n" + text,
		Options: `-I "` + strings.ReplaceAll(filepath.Dir(path), `"`, `\"`) + `"`,
	}
}

// ReadFile is FromFile for a file that the user has named.
func ReadFile(path string) (Input, error) {
	data, err := source.ReadRegular(path, source.MaxProgramSize)
	if err != nil {
		return Input{}, err
	}
	if !source.IsText(data) {
		return Input{}, fmt.Errorf("%s is not a text file: name a file of OpenCL C", path)
	}
	absolute, err := filepath.Abs(path)
	return FromFile(absolute, source.Decode(data)), err
}

// For returns the input as a device's compiler gets it.
func (input Input) For(d *device.Device) Input {
	major, minor := device.Version(d.OpenCL)
	input.DeviceVersion = 100*major + 10*minor
	input.Language = d.Language()
	input.Extensions = slices.Concat(d.Extensions, d.Features)
	input.Macros = d.ExtensionFeatures()
	input.VendorOptions = d.VendorOptions
	return input
}

// Output is the result of a compilation. Log is set even if it fails.
type Output struct {
	Bitcode []byte
	Log     string // Clang's errors and warnings
	// Unsequenced has Clang's warnings about unsequenced changes, even if -w keeps them out of the log.
	Unsequenced string
}

// unsequencedIn returns the first line of each such warning in a log.
func unsequencedIn(log string) (warnings string) {
	for line := range strings.Lines(log) {
		if strings.HasSuffix(line, " [-Wunsequenced]\n") {
			warnings += line
		}
	}
	return warnings
}

// The ways in which an input can be wrong. Any other error means that Clang could not be run.
var (
	ErrOptions = errors.New("invalid build options")
	ErrSource  = errors.New("the source has errors")
)

// absentFeatures takes back two macros that Clang's own header defines for OpenCL C 2.0, whatever the device has.
var absentFeatures = Header{
	Name:   "clinic-absent-features.h",
	Source: "#undef __opencl_c_pipes\n#undef __opencl_c_device_enqueue\n",
}

// Compile compiles one translation unit.
func Compile(input Input) (Output, error) {
	options, err := parseOptions(input)
	if err != nil {
		return Output{Log: "error: " + err.Error() + "\n"}, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	if len(input.Source) > maxSourceSize {
		log := fmt.Sprintf("error: the source has %d bytes, and the limit is %d\n", len(input.Source), maxSourceSize)
		return Output{Log: log}, ErrSource
	}
	compiler, err := findClang()
	if err != nil {
		return Output{}, err
	}
	source, embedded := clean(input.Source), slices.Clone(input.Headers)
	for i := range embedded {
		embedded[i].Source = clean(embedded[i].Source)
	}
	arguments := slices.Concat(options.languageArguments(), deviceArguments(input, options), options.arguments)
	if options.basis() == "-cl-std=CL2.0" {
		embedded = append(embedded, absentFeatures)
		arguments = append(arguments, "-include", absentFeatures.Name)
	}
	arguments = slices.Concat(compiler.arguments(), sourceArguments(cmp.Or(input.Name, SourceName), embedded), arguments)
	if input.preprocessOnly {
		arguments = append(arguments, preprocessingArguments...)
	} else {
		arguments = append(arguments, compilingArguments...)
	}
	if slices.Contains(options.arguments, "-w") && !input.preprocessOnly {
		isAboutWarnings := func(argument string) bool { return argument == "-w" || argument == "-Werror" }
		withWarnings := slices.DeleteFunc(slices.Clone(arguments), isAboutWarnings)
		output, err := compiler.runOrLookUp(withWarnings, options.searchPath(), source, embedded)
		if err == nil && len(output.Bitcode) > 0 {
			return Output{Bitcode: output.Bitcode, Unsequenced: unsequencedIn(output.Log)}, nil
		}
	}
	output, err := compiler.runOrLookUp(arguments, options.searchPath(), source, embedded)
	output.Unsequenced = unsequencedIn(output.Log)
	if err == nil && len(output.Bitcode) == 0 {
		err = ErrSource
	}
	if errors.Is(err, ErrSource) {
		output.Log += adviseOnLanguage(input, options, output.Log)
	}
	return output, err
}

// runOrLookUp is run with an include path, unless the result is in the cache.
func (c clang) runOrLookUp(arguments, directories []string, source string, embedded []Header) (Output, error) {
	key := cacheKey(c, arguments, source, embedded)
	if output, ok := lookUp(key, directories); ok {
		return output, nil
	}
	for _, directory := range directories {
		arguments = append(arguments, "-I", directory)
	}
	started := time.Now()
	output, headers, err := c.run(arguments, source, embedded)
	if err == nil && mentionsMayAlias(arguments, source, embedded, headers) {
		output, headers, err = c.run(slices.Concat(arguments, aliasTagArguments), source, embedded)
	}
	unrepeatableHeader := func(h Header) bool { return unrepeatable(h.Source) }
	if err == nil && !unrepeatable(source) && !slices.ContainsFunc(embedded, unrepeatableHeader) {
		remember(key, started, directories, headers, output)
	}
	return output, err
}

// clean prepares a text for Clang. It drops a leading byte-order mark, which Clang would count as three columns, and a
// terminator that the host has included in the length. A mark at the start of a later line, where the host has joined
// two files, becomes three blanks, and a CR without a line feed becomes a line feed, so that no position moves.
func clean(text string) string {
	text = strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\x00")
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	return strings.ReplaceAll(text, "\n\uFEFF", "\n   ")
}

// quote returns a file's name as a string literal that C and Go read alike. It uses octal escapes, as C's hexadecimal
// ones have no fixed length.
func quote(path string) string {
	var literal strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&literal, `\%03o`, c)
		} else {
			literal.WriteByte(c)
		}
	}
	return `"` + literal.String() + `"`
}
