package options

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format is the way in which a message gives its place.
type Format string

// The forms that --format names.
const (
	GCC  Format = "gcc"  // file:line:column:
	MSVC Format = "msvc" // file(line,column):
)

// Color says when messages are coloured.
type Color string

// The choices of --color.
const (
	ColorAuto   Color = "auto"
	ColorAlways Color = "always"
	ColorNever  Color = "never"
)

// LineInfo names the program that is to see the source lines of compiled kernels.
type LineInfo string

// The choices of --line-info.
const (
	GDB  LineInfo = "gdb"
	Perf LineInfo = "perf"
)

// The extensions that pick the form of a report.
const (
	JSONLines = ".jsonl"
	SARIF     = ".sarif"
	HTML      = ".html"
)

const maxThreads = 1024

// A flag is a pflag.Value. Its usage names its default, which may depend on the machine.
type flag struct {
	name, argument, usage string // a switch has no argument, and is set to "true"

	set func(string) error
	// inherited gives the values that the processes of a run need. It is nil
	// for a flag that concerns only whoever ends the run.
	inherited func() []string
}

func (f *flag) Set(value string) error { return f.set(value) }
func (f *flag) Type() string           { return f.argument }
func (f *flag) String() string         { return "" }

func (o *Options) flags() []*flag {
	return []*flag{
		{
			"checks", "LIST", "all (default), none, or some of " + strings.Join(checkNames, ",") + "; all leaves out nan",
			store(&o.Checks, parseChecks), printed(&o.Checks),
		},
		{
			"engine", "NAME", "how kernels run: auto (default), jit or interp",
			store(&o.Engine, oneOf(Auto, JIT, Interp)), printed(&o.Engine),
		},
		{
			"threads", "N", "threads that run kernels (default: all cores)",
			o.setThreads, func() []string { return o.chosenThreads },
		},
		{
			"kernels", "REGEX", "check only the kernels whose names contain a match",
			store(&o.Kernels, regexp.Compile), o.kernelPatterns,
		},
		{
			"timeout", "DURATION", "stop a launch that runs longer, such as 30s, and say where it stands",
			store(&o.Timeout, parseDuration), printed(&o.Timeout),
		},
		{
			"device", "NAME", "take the limits and the hardware of a preset, or of a file of your own; see 'clinic devices'",
			store(&o.Device, parseNameOrPath), ifSet(&o.Device),
		},
		{
			"limit", "KEY=N", "change the device's compute_units, global_memory, local_memory, max_constant_buffer or max_group_size; may be repeated",
			func(text string) error { o.Limits = append(o.Limits, text); return nil }, func() []string { return o.Limits },
		},
		{
			"build-options", "OPTIONS", "add these to the options of every build",
			func(text string) error { o.BuildOptions = text; return nil }, ifSet(&o.BuildOptions),
		},
		{
			"dump-all", "", "after a .sim file has run, print all its buffers",
			store(&o.DumpAll, strconv.ParseBool), ifSet(&o.DumpAll),
		},
		{
			"on", "LIBRARY", "run the kernels on this driver, with the bounds check: a library, an .icd file or a platform's name",
			store(&o.On, parseNameOrPath), ifSet(&o.On),
		},
		{
			"report", "FILE", "also write the findings to a .jsonl, .sarif or .html file; may be repeated",
			collect(&o.Reports, parseReport), nil,
		},
		{
			"log", "FILE", "write the messages to this file in place of standard error",
			store(&o.Log, parsePath), ifSet(&o.Log),
		},
		{
			"max-printed", "N", "print only the first N findings of each process; the summary and the reports have all",
			store(&o.MaxPrinted, between(1, math.MaxInt32)), ifSet(&o.MaxPrinted),
		},
		{
			"error-exitcode", "N", "exit status after an error (default: 66); 0 keeps the program's",
			store(&o.ErrorExitCode, between(0, 255)), nil,
		},
		{
			"suppressions", "FILE", "leave out the findings that this file describes; may be repeated",
			collect(&o.Suppressions, parsePath), func() []string { return o.Suppressions },
		},
		{
			"generate-suppressions", "FILE", "add a suppression for each finding of this run to the file",
			store(&o.GenerateSuppressions, parsePath), nil,
		},
		{
			"source-dir", "DIR", "look for the kernels' source files here first; may be repeated",
			collect(&o.SourceDirs, parseDirectory), func() []string { return o.SourceDirs },
		},
		{
			"line-info", "FOR", "give compiled kernels file and line information: for gdb or for perf",
			store(&o.LineInfo, oneOf(GDB, Perf)), ifSet(&o.LineInfo),
		},
		{
			"format", "NAME", "how messages give their place: gcc (default) or msvc",
			store(&o.Format, oneOf(GCC, MSVC)), printed(&o.Format),
		},
		{
			"color", "WHEN", "colour the messages: auto (default), always or never",
			store(&o.Color, oneOf(ColorAuto, ColorAlways, ColorNever)), printed(&o.Color),
		},
	}
}

// Inherited returns the value of CLINIC_OPTIONS for the processes of a run.
func (o *Options) Inherited() string {
	var words []string
	for _, f := range o.allFlags() {
		if f.inherited == nil {
			continue
		}
		for _, value := range f.inherited() {
			words = append(words, "--"+f.name+"='"+strings.ReplaceAll(value, "'", `'\''`)+"'")
		}
	}
	return strings.Join(words, " ")
}

func (o *Options) setThreads(text string) error {
	o.chosenThreads = []string{text}
	return store(&o.Threads, between(1, maxThreads))(text)
}

func (o *Options) kernelPatterns() []string {
	if o.Kernels == nil {
		return nil
	}
	return []string{o.Kernels.String()}
}

func printed[T any](field *T) func() []string {
	return func() []string { return []string{fmt.Sprint(*field)} }
}

// ifSet is printed for a flag whose zero value cannot be given.
func ifSet[T comparable](field *T) func() []string {
	return func() []string {
		if *field == *new(T) {
			return nil
		}
		return printed(field)()
	}
}

func store[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

func collect(list *[]string, parse func(string) (string, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil && !slices.Contains(*list, value) {
			*list = append(*list, value)
		}
		return err
	}
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(choices, T(text)) {
			return T(text), nil
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		return "", fmt.Errorf("choose one of %s", strings.Join(names, ", "))
	}
}

func between(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("give a whole number from %d to %d", low, high)
		}
		return n, nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("give a time with its unit, such as 500ms, 30s or 2m")
	}
	return duration, nil
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("the name is empty")
	}
	return filepath.Abs(text)
}

// parseNameOrPath takes a text for a path if it has a slash, or an extension and is a file's name. Any other is a name.
func parseNameOrPath(text string) (string, error) {
	if _, err := os.Stat(text); text == "" || strings.Contains(text, "/") || err == nil && filepath.Ext(text) != "" {
		return parsePath(text)
	}
	return text, nil
}

func parseReport(text string) (string, error) {
	if !slices.Contains([]string{JSONLines, SARIF, HTML}, filepath.Ext(text)) {
		return "", fmt.Errorf("the name must end in %s, %s or %s, which picks the form", JSONLines, SARIF, HTML)
	}
	return parsePath(text)
}

func parseDirectory(text string) (string, error) {
	if info, err := os.Stat(text); err != nil || !info.IsDir() {
		return "", errors.New("there is no such directory")
	}
	return parsePath(text)
}
