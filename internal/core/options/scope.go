package options

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
)

// A Use is what a command line asks clinic to do, apart from its flags.
type Use struct {
	// Command is the name of one of clinic's, such as "run". An editor's launch configuration counts as "debug".
	Command string
	// LaunchFiles are the .sim files and captures that it runs: none, one, or two that are compared with each other.
	LaunchFiles []string
}

// hasSimFile reports whether any of the launch files is not a capture.
func (u Use) hasSimFile() bool {
	return slices.ContainsFunc(u.LaunchFiles, func(path string) bool { return !IsCapture(path) })
}

// IsCapture reports whether a launch file is a capture. One with any other name is read as a .sim file.
func IsCapture(path string) bool { return filepath.Ext(path) == CaptureExtension }

// An exception is a case in which a flag would have no effect.
type exception struct {
	where   string // completes the sentence "--flag has no effect"
	applies func(Use, *Options) bool
}

var (
	inAnalyze = exception{
		"with 'clinic analyze', which only shows code",
		func(u Use, _ *Options) bool { return u.Command == "analyze" },
	}
	betweenTwoFiles = exception{
		"when two launch files are compared with each other",
		func(u Use, _ *Options) bool { return len(u.LaunchFiles) == 2 },
	}
	betweenTwoCaptures = exception{
		"when two captures are compared, which hold their programs as they were compiled",
		func(u Use, _ *Options) bool { return len(u.LaunchFiles) == 2 && !u.hasSimFile() },
	}
	withoutLaunchFile = exception{
		"without a .sim file or a capture",
		func(u Use, _ *Options) bool { return len(u.LaunchFiles) == 0 },
	}
	withoutCaptureFile = exception{
		"unless a capture is replayed",
		func(u Use, _ *Options) bool { return !slices.ContainsFunc(u.LaunchFiles, IsCapture) },
	}
	onDriver = exception{
		"with --on, as the driver runs the kernels",
		// To explain a mismatch, 'clinic compare' runs the launch on the CPU as well.
		func(u Use, o *Options) bool { return o.On != "" && u.Command != "compare" },
	}
	withoutMachineCode = exception{
		"with --engine interp, which makes no machine code",
		// For GDB, kernels are compiled whatever the engine.
		func(_ Use, o *Options) bool { return o.Engine == Interp && o.LineInfo != GDB },
	}
	withoutChecks = exception{
		"with --checks none",
		// The other commands also take --kernels to choose what they show, profile or compare.
		func(u Use, o *Options) bool {
			return o.Checks == 0 && (u.Command == "run" || u.Command == "kernel" || len(u.LaunchFiles) == 2)
		},
	}
	withoutRaceCheck = exception{
		"unless --checks includes races",
		func(_ Use, o *Options) bool { return !o.Checks.Has(Races) },
	}
	withoutCapture = exception{
		"without --capture DIR",
		func(_ Use, o *Options) bool { return o.Capture.Dir == "" },
	}
	withoutProgram = exception{
		"on a launch file, which runs no tests",
		func(u Use, _ *Options) bool { return len(u.LaunchFiles) > 0 },
	}
	inDebugger = exception{
		"in the debugger, which runs the same work-items again and again",
		func(u Use, _ *Options) bool { return u.Command == "debug" },
	}
	onAnyDriver        = exception{onDriver.where, func(_ Use, o *Options) bool { return o.On != "" }}
	withoutErrorStatus = exception{
		"with --error-exitcode 0",
		func(_ Use, o *Options) bool { return o.ErrorExitCode == 0 },
	}
	withoutBaseline = exception{
		"without --baseline FILE",
		func(_ Use, o *Options) bool { return o.Baseline == "" },
	}
	withoutTrace = exception{
		"without --trace FILE",
		func(_ Use, o *Options) bool { return o.Profile.Trace == "" },
	}
)

// exceptions says where each flag has no effect. A flag that is not listed has one in every command that takes it.
var exceptions = map[string][]exception{
	"checks":           {inAnalyze},
	"assume-lockstep":  {inAnalyze, onDriver, withoutRaceCheck},
	"engine":           {inAnalyze, onDriver},
	"threads":          {inAnalyze, onDriver},
	"kernels":          {withoutChecks},
	"build-options":    {betweenTwoCaptures},
	"source":           {betweenTwoFiles, withoutCaptureFile},
	"dump":             {inAnalyze, betweenTwoFiles, withoutLaunchFile},
	"dump-all":         {inAnalyze, betweenTwoFiles, withoutLaunchFile},
	"on":               {inAnalyze, betweenTwoFiles},
	"coverage":         {inAnalyze, betweenTwoFiles, inDebugger, onAnyDriver},
	"fail-tests":       {inAnalyze, withoutProgram, withoutErrorStatus},
	"baseline":         {inAnalyze},
	"update-baseline":  {inAnalyze, withoutBaseline},
	"show-known":       {inAnalyze},
	"line-info":        {inAnalyze, betweenTwoFiles, withoutMachineCode},
	"capture":          {inAnalyze, betweenTwoFiles},
	"capture-kernels":  {inAnalyze, betweenTwoFiles, withoutCapture},
	"capture-launches": {inAnalyze, betweenTwoFiles, withoutCapture},
	"capture-limit":    {inAnalyze, betweenTwoFiles, withoutCapture},
	"capture-size":     {inAnalyze, betweenTwoFiles, withoutCapture},
	"driver-timeout":   {betweenTwoFiles},
	"reproducers":      {betweenTwoFiles},
	"trace-wavefront":  {withoutTrace},
	"trace-only":       {withoutTrace},
	"trace-lines":      {withoutTrace},
}

// CheckFlag returns an error if a flag would have no effect in a use, given the other options.
func (o *Options) CheckFlag(name string, use Use) error {
	for _, e := range exceptions[name] {
		if e.applies(use, o) {
			return fmt.Errorf("--%s has no effect %s", name, e.where)
		}
	}
	return nil
}

// CheckCommandLine refuses the first flag of a parsed command line that would have no effect. Flags from the
// environment are not refused, as one setting of it serves many commands.
func (o *Options) CheckCommandLine(flags *pflag.FlagSet, use Use) (err error) {
	o.NeedsSource = flags.Changed("build-options") && len(use.LaunchFiles) > 0
	flags.Visit(func(f *pflag.Flag) {
		if err == nil {
			err = o.CheckFlag(f.Name, use)
		}
	})
	return err
}

// workerFlags are those by which the launcher tells the processes of a run what it has worked out.
func (o *Options) workerFlags() []*flag {
	return []*flag{{
		"coverage-dir", "DIR", "leave the counts of coverage in this directory; set by clinic itself",
		store(&o.CoverageDir, parsePath), ifSet(&o.CoverageDir),
	}, {
		// Only clinic-worker can tell what kind of program a .sim file names.
		"needs-source", "", "refuse launch files that name no OpenCL C; set by clinic itself",
		store(&o.NeedsSource, strconv.ParseBool), ifSet(&o.NeedsSource),
	}}
}
