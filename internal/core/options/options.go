// Package options holds the settings of a run, and the flags that set them.
//
// The command line and the variable CLINIC_OPTIONS take the same flags. That is how settings reach the platform, which
// runs inside the user's process: the launcher parses its command line, and Options.Inherited turns the result back
// into flags for the variable. Each process then reads it once, with FromEnvironment.
//
// Each flag is one row of a table, which gives its help text, its parser and the value to pass on. The table of the
// common flags is in flags.go, and each tool has its own. scope.go refuses flags that would have no effect, and
// oclgrind.go translates Oclgrind's.
package options

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/charmap"
)

// The environment variables that clinic defines.
const (
	// Variable holds flags, quoted as in a shell.
	Variable = "CLINIC_OPTIONS"
	// RunVariable is set by the launcher. It names the directory in which the processes of a run leave their results.
	RunVariable = "CLINIC_RUN"
)

// Options are the settings of a run. Paths are absolute, as the program may change directory.
type Options struct {
	Checks  Checks
	Engine  Engine
	Threads int            // at least 1
	Timeout time.Duration  // of one launch; 0 for none
	Kernels *regexp.Regexp // the kernels to check; nil for all
	Device  string         // a preset's name or the path of a file; empty for the default
	On      string         // the driver that runs the kernels; empty for the CPU

	// AssumeLockstep makes the race check accept what is ordered within one wavefront.
	AssumeLockstep bool

	Limits       []string // changes to the device's limits, each as KEY=NUMBER
	BuildOptions string   // added to the options of every build
	NeedsSource  bool     // the command line has --build-options, so a launch file must name OpenCL C
	Source       string   // the file that a capture's program is built from; empty for the captured code
	Dumps        []string // the expressions to print after a launch file has run
	DumpAll      bool     // print all buffers after a launch file has run
	LineInfo     LineInfo // empty for none

	// PrintAfter has the names of the compiler's passes whose results are printed. Only a process that has the compiler
	// knows those names, so they are checked there.
	PrintAfter []string
	TimePasses bool

	Analyze  Analyze
	Capture  Capture
	Compare  Compare
	Debug    Debug
	Profile  Profile
	Oclgrind Oclgrind

	Log                  string // empty for standard error
	BuildMessages        bool   // print even those of Clang's messages that are likely clutter
	MaxPrinted           int    // how many findings each process prints
	Reports              []string
	ErrorExitCode        int
	Suppressions         []string
	GenerateSuppressions string
	Baseline             string
	UpdateBaseline       bool
	ShowKnown            bool // report the known findings in libraries like any others
	FailTests            bool
	Coverage             string // the file to write
	SourceDirs           []string
	Format               Format
	Color                Color

	// CoverageDir is the directory of the run that has asked for Coverage. That may be a run around this process's own.
	CoverageDir string
	// RunDir is empty when there is no launcher.
	RunDir string
	// PlainTerminal says that NO_COLOR or TERM asks for no colour. --color=always overrides it.
	PlainTerminal bool

	// chosenThreads holds the value of --threads, if it was given. The default is not passed on to the processes of a
	// run: each counts its own cores, as mpirun may have bound it to a few.
	chosenThreads []string
}

// NeedsPortableGroups reports whether launches may reach a driver or the model of a GPU, now or from a capture.
// A local size that clinic chooses must then be one that the host could have given.
func (o *Options) NeedsPortableGroups() bool {
	return o.On != "" || o.Compare.Against != "" || o.Profile.Record != "" || o.Capture.Dir != ""
}

// CountsCoverage reports whether the kernels of this process count the lines that they run. They cannot on a driver,
// nor in the debugger, which runs groups again and again.
func (o *Options) CountsCoverage() bool {
	return o.CoverageDir != "" && o.On == "" && o.Debug.Channel == ""
}

// Default returns the settings that apply when no flag is given.
func Default() Options {
	return Options{
		Checks:        AllChecks,
		Engine:        Auto,
		Threads:       runtime.GOMAXPROCS(0),
		MaxPrinted:    math.MaxInt32,
		ErrorExitCode: 66,
		Format:        GCC,
		Color:         ColorAuto,
	}
}

// FromEnvironment returns the defaults as changed by the environment.
func FromEnvironment() (Options, error) {
	o := Default()
	err := o.readEnvironment()
	if command := o.Oclgrind.Command; command != "" {
		o.Oclgrind.note("a variable of Oclgrind's asks for what 'clinic %s' does", command)
	}
	return o, err
}

func (o *Options) readEnvironment() error {
	o.RunDir = os.Getenv(RunVariable)
	if o.RunDir == "" { // a launcher would have turned Oclgrind's variables into flags already
		if err := o.applyOclgrindVariables(); err != nil {
			return err
		}
	}
	o.PlainTerminal = os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb"
	if err := o.Parse(os.Getenv(Variable)); err != nil {
		return fmt.Errorf("%s: %w", Variable, err)
	}
	return nil
}

// Parse applies flags that are quoted as in a shell.
func (o *Options) Parse(line string) error {
	parser := shellwords.NewParser()
	// The parser would corrupt a path that is not UTF-8. So each byte is turned into one character for it, by way of
	// Latin-1, and back afterwards. Neither conversion can fail.
	characters, _ := charmap.ISO8859_1.NewDecoder().String(line)
	words, err := parser.Parse(characters)
	if err != nil || parser.Position >= 0 {
		return fmt.Errorf("cannot split %q into words: close every quote, and put quotes around ( ) | & ; < >", line)
	}
	for i, word := range words {
		words[i], _ = charmap.ISO8859_1.NewEncoder().String(word)
	}
	return o.parseWords(words)
}

func (o *Options) parseWords(words []string) error {
	flags := flagSet(o.allFlags())
	flags.SetOutput(io.Discard)
	if err := flags.Parse(words); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	return nil
}

// Flags returns the flags that all commands share, which write to o.
func (o *Options) Flags() *pflag.FlagSet {
	return flagSet(slices.Concat(o.flags(), o.Capture.flags(), o.passFlags()))
}

// MergeFlags returns the flags of 'clinic merge', which are those that only concern the output.
func (o *Options) MergeFlags() *pflag.FlagSet {
	taken := []string{"report", "log", "max-printed", "error-exitcode", "format", "color"}
	return flagSet(slices.DeleteFunc(o.flags(), func(f *flag) bool { return !slices.Contains(taken, f.name) }))
}

// ForMerge returns the defaults, with the values that the MergeFlags have in o.
func (o *Options) ForMerge() Options {
	kept := Default()
	kept.Reports = o.Reports
	kept.Log = o.Log
	kept.MaxPrinted = o.MaxPrinted
	kept.ErrorExitCode = o.ErrorExitCode
	kept.Format = o.Format
	kept.Color = o.Color
	kept.PlainTerminal = o.PlainTerminal
	return kept
}

func (o *Options) allFlags() []*flag {
	return slices.Concat(o.flags(), o.Capture.flags(), o.Compare.flags(), o.Debug.flags(), o.Profile.flags(),
		o.Analyze.flags(),
		o.passFlags(), o.workerFlags())
}

func flagSet(flags []*flag) *pflag.FlagSet {
	set := pflag.NewFlagSet("clinic", pflag.ContinueOnError)
	set.SortFlags = false
	for _, f := range flags {
		added := set.VarPF(f, f.name, "", f.usage)
		if f.argument == "" {
			added.NoOptDefVal = "true"
		}
	}
	return set
}

// ChecksKernel reports whether --kernels selects the kernel.
func (o *Options) ChecksKernel(name string) bool {
	return o.Kernels == nil || o.Kernels.MatchString(name)
}

// WithBuildOptions adds --build-options to the options of a build.
func (o *Options) WithBuildOptions(own string) string {
	if o.BuildOptions == "" {
		return own
	}
	return own + " " + o.BuildOptions
}
