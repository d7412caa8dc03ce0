package options

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Engine selects how kernels run.
type Engine string

// The engines that --engine names.
const (
	Auto   Engine = "auto"
	JIT    Engine = "jit"
	Interp Engine = "interp"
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

var (
	engines   = []Engine{Auto, JIT, Interp}
	formats   = []Format{GCC, MSVC}
	colors    = []Color{ColorAuto, ColorAlways, ColorNever}
	lineInfos = []LineInfo{GDB, Perf}
)

// Choices has the words that a flag takes, for a shell to complete.
var Choices = map[string][]string{
	"checks": append([]string{"all", "none"}, checkNames...),
	"engine": names(engines), "format": names(formats), "color": names(colors), "line-info": names(lineInfos),
}

// A flag is one row of a table of flags, and implements pflag.Value. Its usage text names its default, since pflag
// would print the value on this machine, such as its number of cores.
type flag struct {
	name, argument, usage string // a switch has no argument, and is set to "true"

	// set parses a value, and stores it in the options.
	set func(string) error
	// inherited returns the values that the flag must have in the processes that the launcher starts. It is nil for a
	// flag that only the launcher needs, such as --report.
	inherited func() []string
}

func (f *flag) Set(value string) error { return f.set(value) }
func (f *flag) Type() string           { return cmp.Or(f.argument, "bool") }
func (f *flag) String() string         { return "" }

func (o *Options) flags() []*flag {
	return []*flag{
		{
			"checks", "LIST",
			"all (default), none, or some of " + strings.Join(checkNames, ",") + "; all leaves out " +
				OptionalChecks.String(),
			store(&o.Checks, parseChecks), printed(&o.Checks),
		},
		{
			"assume-lockstep", "", "accept the races that a wavefront's lockstep on the device orders",
			store(&o.AssumeLockstep, strconv.ParseBool), ifSet(&o.AssumeLockstep),
		},
		{
			"engine", "NAME", "how kernels run: auto (default), jit or interp",
			store(&o.Engine, oneOf(engines...)), printed(&o.Engine),
		},
		{
			"threads", "N", "threads that run kernels (default: all cores)",
			o.setThreads, func() []string { return o.chosenThreads },
		},
		{
			"kernels", "REGEX", "check only the kernels whose names contain a match",
			store(&o.Kernels, regexp.Compile), ifSet(&o.Kernels),
		},
		{
			"timeout", "DURATION", "stop a launch that runs longer, such as 30s, and say where it stands",
			store(&o.Timeout, parseDuration), printed(&o.Timeout),
		},
		{
			"device", "NAME",
			"take the limits and the hardware of a preset, or of a file of your own; see 'clinic devices'",
			store(&o.Device, parseNameOrPath), ifSet(&o.Device),
		},
		{
			"limit", "KEY=N",
			"change the device's compute_units, global_memory, local_memory, max_constant_buffer or " +
				"max_group_size; may be repeated",
			o.addLimit, func() []string { return o.Limits },
		},
		{
			"build-options", "OPTIONS", "add these to the options of every build",
			store(&o.BuildOptions, anyText), ifSet(&o.BuildOptions),
		},
		{
			"source", "FILE", "replay a capture with its program built from this file",
			store(&o.Source, parsePath), ifSet(&o.Source),
		},
		{
			"dump", "EXPRESSION",
			"after a launch file has run, print this buffer, or a part such as out[8]@4; may be repeated",
			collect(&o.Dumps, anyText), func() []string { return o.Dumps },
		},
		{
			"dump-all", "", "after a launch file has run, print all its buffers",
			store(&o.DumpAll, strconv.ParseBool), ifSet(&o.DumpAll),
		},
		{
			"on", "LIBRARY",
			"run the kernels on this driver, with the bounds check: a library, an .icd file or a platform's name",
			store(&o.On, parseNameOrPath), ifSet(&o.On),
		},
		{
			"report", "FILE",
			"also write the findings to a .jsonl, .sarif or .html file, in whose name %h is the host and %p the " +
				"process; may be repeated",
			collect(&o.Reports, parseReport), nil,
		},
		{
			"coverage", "FILE", "write which lines and branches of the kernels have run, in lcov's format",
			store(&o.Coverage, parseOutputName), nil,
		},
		{
			"log", "FILE", "write the messages to this file in place of standard error",
			store(&o.Log, parseOutputName), o.inheritedLog,
		},
		{
			"build-messages", "", "print all of Clang's messages at once, also for probes and generated code",
			store(&o.BuildMessages, strconv.ParseBool), ifSet(&o.BuildMessages),
		},
		{
			"max-printed", "N", "print only the first N findings of each process; the summary and the reports have all",
			store(&o.MaxPrinted, between(0, math.MaxInt32)), printed(&o.MaxPrinted),
		},
		{
			"error-exitcode", "N", "exit status after an error (default: 66); 0 keeps the program's",
			store(&o.ErrorExitCode, between(0, 255)), o.inheritedExitCode,
		},
		{
			"fail-tests", "", "make each test that has an error fail, under pytest, ctest or another test runner",
			store(&o.FailTests, strconv.ParseBool), ifSet(&o.FailTests),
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
			"baseline", "FILE", "leave out the findings that this file has, and list its rules that match none",
			store(&o.Baseline, parsePath), ifSet(&o.Baseline),
		},
		{
			"update-baseline", "", "add this run's findings to the baseline, and remove the rules that match none",
			store(&o.UpdateBaseline, strconv.ParseBool), nil,
		},
		{
			"show-known", "", "report the findings that clinic knows in libraries, and otherwise only counts",
			store(&o.ShowKnown, strconv.ParseBool), ifSet(&o.ShowKnown),
		},
		{
			"source-dir", "DIR", "look for the kernels' source files here first; may be repeated",
			collect(&o.SourceDirs, parseDirectory), func() []string { return o.SourceDirs },
		},
		{
			"line-info", "FOR", "give compiled kernels file and line information: for gdb or for perf",
			store(&o.LineInfo, oneOf(lineInfos...)), ifSet(&o.LineInfo),
		},
		{
			"format", "NAME", "how messages give their place: gcc (default) or msvc",
			store(&o.Format, oneOf(formats...)), printed(&o.Format),
		},
		{
			"color", "WHEN", "colour the messages: auto (default), always or never",
			store(&o.Color, oneOf(colors...)), printed(&o.Color),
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

// inheritedLog keeps the processes of a run from taking a part of the log's path for a placeholder.
func (o *Options) inheritedLog() []string {
	if o.Log == "" {
		return nil
	}
	return []string{strings.ReplaceAll(o.Log, "%", "%%")}
}

// inheritedExitCode passes the status on only with --fail-tests, as the processes otherwise keep their own.
func (o *Options) inheritedExitCode() []string {
	if !o.FailTests {
		return nil
	}
	return printed(&o.ErrorExitCode)()
}

// addLimit keeps a value that repeats an earlier one too, as the last one for each key decides.
func (o *Options) addLimit(text string) error {
	o.Limits = append(o.Limits, text)
	return nil
}

// anyText is the parser of a flag whose value is checked where it is used.
func anyText(text string) (string, error) { return text, nil }

func (o *Options) setThreads(text string) error {
	o.chosenThreads = []string{text}
	return store(&o.Threads, between(1, maxThreads))(text)
}
