package options

import (
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// An oclgrindFlag is a flag of Oclgrind's, with what it means to clinic. Each can also be set by an environment
// variable: that of --data-races is OCLGRIND_DATA_RACES.
type oclgrindFlag struct {
	name, short string
	argument    string // empty for a switch

	// At most one of these four is set.
	flag    string // the flag of clinic's to which it passes its value
	checks  Checks // the checks that it turns on
	command string // the command of clinic's that it chooses
	lacking string // why clinic has no counterpart

	// most is the greatest number that clinic's flag takes, if Oclgrind takes greater ones.
	most uint64
}

var oclgrindFlags = []oclgrindFlag{
	{name: "data-races", checks: Races},
	{name: "uniform-writes"}, // the race check always warns of such writes
	{name: "uninitialized", checks: Uninit},
	{name: "check-api", checks: API},
	{name: "inst-counts", command: "profile"},
	{name: "interactive", short: "i", command: "debug"},
	{name: "build-options", argument: "OPTIONS", flag: "--build-options="},
	{name: "log", argument: "FILE", flag: "--log="},
	{name: "max-errors", argument: "N", flag: "--max-printed=", most: math.MaxInt32},
	{name: "num-threads", argument: "N", flag: "--threads=", most: maxThreads},
	{name: "compute-units", argument: "N", flag: "--limit=compute_units=", most: 4096},
	{name: "global-mem-size", argument: "BYTES", flag: "--limit=global_memory="},
	{name: "constant-mem-size", argument: "BYTES", flag: "--limit=max_constant_buffer="},
	{name: "local-mem-size", argument: "BYTES", flag: "--limit=local_memory=", most: 16 << 20},
	{name: "max-wgsize", argument: "N", flag: "--limit=max_group_size=", most: 65536},
	{name: "quick", short: "q", lacking: "every work-group runs"},
	{name: "plugins", argument: "LIBRARIES", lacking: "no plug-in is loaded"},
	{name: "dump-spir", lacking: "nothing is saved; --capture saves a launch with its program"},
	{name: "disable-pch", lacking: "there are no precompiled headers"},
	{name: "pch-dir", argument: "DIR", lacking: "there are no precompiled headers"},
}

// Oclgrind holds what Oclgrind's flags and variables ask for, where no flag of clinic's can express that.
type Oclgrind struct {
	// Command is the command of clinic's that they choose, such as "debug", or empty.
	Command string
	// Notes tell the user of those that have no effect, or only a part of it.
	Notes []string

	Help, Version bool
}

// apply applies a value of the flag, which for a switch is a Boolean. Spelling is the name of the flag or the variable
// that the user wrote, for messages.
func (f *oclgrindFlag) apply(o *Options, spelling, value string) error {
	switch {
	case f.argument == "" && value != "1" && value != "true":
	case f.lacking != "":
		o.Oclgrind.note("%s has no counterpart in clinic: %s", spelling, f.lacking)
	case f.command != "" && o.Oclgrind.Command != "" && o.Oclgrind.Command != f.command:
		o.Oclgrind.Command = "debug"
		o.Oclgrind.note("instructions are not counted, as clinic cannot debug and profile in one run")
	case f.command != "":
		o.Oclgrind.Command = f.command
	case f.flag != "":
		if n, err := strconv.ParseUint(value, 10, 64); err == nil && f.most != 0 && n > f.most {
			o.Oclgrind.note("%s is %d; clinic uses %d, which is the most that it takes", spelling, n, f.most)
			value = strconv.FormatUint(f.most, 10)
		}
		if err := o.parseWords([]string{f.flag + value}); err != nil {
			return fmt.Errorf("%s: %w", spelling, err)
		}
	default:
		o.Checks |= f.checks
	}
	return nil
}

func (o *Oclgrind) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

func (o *Options) applyOclgrindVariables() error {
	for _, f := range oclgrindFlags {
		name := "OCLGRIND_" + strings.ToUpper(strings.ReplaceAll(f.name, "-", "_"))
		value := os.Getenv(name)
		if value == "" {
			continue
		}
		if err := f.apply(o, name, value); err != nil {
			return err
		}
	}
	return nil
}

// AsOclgrind returns the options of a command line of oclgrind or oclgrind-kernel, and the arguments after its flags.
// As in Oclgrind, only the checks of memory and barriers are on by default, and findings do not change the exit status.
// Flags may follow a launch file, but whatever follows a program is that program's arguments.
func AsOclgrind(args []string, takesLaunchFile bool) (Options, []string, error) {
	o := Default()
	o.Checks = Bounds | Sync
	o.ErrorExitCode = 0
	if err := o.readEnvironment(); err != nil {
		return o, nil, err
	}
	flags := o.OclgrindFlags()
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(takesLaunchFile)
	err := flags.Parse(args)
	return o, flags.Args(), err
}

// OclgrindFlags returns Oclgrind's flags, which write to o.
func (o *Options) OclgrindFlags() *pflag.FlagSet {
	set := pflag.NewFlagSet("oclgrind", pflag.ContinueOnError)
	set.SortFlags = false
	for _, f := range oclgrindFlags {
		value := &flag{argument: f.argument, set: func(text string) error { return f.apply(o, "--"+f.name, text) }}
		added := set.VarPF(value, f.name, f.short, f.meaning())
		if f.argument == "" {
			added.NoOptDefVal = "true"
		}
	}
	set.BoolVarP(&o.DumpAll, "global-mem", "g", o.DumpAll, "clinic's --dump-all")
	set.BoolVarP(&o.Oclgrind.Help, "help", "h", false, "print this help")
	set.BoolVarP(&o.Oclgrind.Version, "version", "v", false, "print clinic's version")
	return set
}

func (f *oclgrindFlag) meaning() string {
	switch {
	case f.lacking != "":
		return "no counterpart: " + f.lacking
	case f.command != "":
		return "clinic " + f.command
	case f.flag != "":
		return "clinic's " + strings.Replace(f.flag, "=", " ", 1) + f.argument
	case f.checks != 0:
		return "adds " + f.checks.String() + " to clinic's --checks"
	}
	return "needless: the race check always warns of such writes"
}
