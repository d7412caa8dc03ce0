package options

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// Profile holds the settings of 'clinic profile'.
type Profile struct {
	// Record says what the processes of a run record for the launcher to merge.
	Record Record
	Exact  bool

	JSON, Pprof, Timeline string // files to write

	Trace      string // a file
	Traced     Wavefront
	TraceOnly  string // events, separated by commas; empty for all
	TraceLines Lines  // zero for all
}

// A Wavefront names one wavefront of a launch, by the linear number of its group and its own number in that group.
type Wavefront struct{ Group, Number uint64 }

func (w Wavefront) String() string { return fmt.Sprintf("%d:%d", w.Group, w.Number) }

// Lines is the range of source lines from First to Last.
type Lines struct{ First, Last int }

func (l Lines) String() string { return fmt.Sprintf("%d-%d", l.First, l.Last) }

// Record says how much of a run is recorded. The zero value records nothing.
type Record string

// What --record names.
const (
	RecordCommands Record = "commands"
	RecordProfile  Record = "profile"
)

// A TraceEvent is a kind of line in the trace of a wavefront.
type TraceEvent string

// What --trace-only names.
const (
	TraceInstructions TraceEvent = "instructions"
	TraceMemory       TraceEvent = "memory"
	TraceTranslations TraceEvent = "translations"
)

// Traces reports whether the filters let an event on a line through.
func (o *Profile) Traces(event TraceEvent, line int) bool {
	return (o.TraceOnly == "" || strings.Contains(o.TraceOnly, string(event))) &&
		(o.TraceLines == Lines{} || o.TraceLines.First <= line && line <= o.TraceLines.Last)
}

func (o *Profile) flags() []*flag {
	return []*flag{
		{
			"exact", "", "count every work-group of every launch, however long that takes",
			store(&o.Exact, strconv.ParseBool), ifSet(&o.Exact),
		},
		{"json", "FILE", "write the profile as JSON", store(&o.JSON, parsePath), nil},
		{"pprof", "FILE", "write the profile for pprof", store(&o.Pprof, parsePath), nil},
		{
			"timeline", "FILE", "write the queues, commands and wavefronts in Chrome's trace format, for Perfetto",
			store(&o.Timeline, parsePath), nil,
		},
		{
			"trace", "FILE", "write what one wavefront does, in the first launch of each kernel",
			store(&o.Trace, parsePath), ifSet(&o.Trace),
		},
		{
			"trace-wavefront", "GROUP[:N]", "trace wavefront N of the group with this linear number (default: 0:0)",
			store(&o.Traced, parseWavefront), ifSet(&o.Traced),
		},
		{
			"trace-only", "LIST", "trace some of instructions,memory,translations",
			store(&o.TraceOnly, parseEvents), ifSet(&o.TraceOnly),
		},
		{
			"trace-lines", "FIRST[-LAST]", "trace only these lines of source",
			store(&o.TraceLines, parseLines), ifSet(&o.TraceLines),
		},
		{
			"record", "WHAT", "what the processes record: commands or profile",
			store(&o.Record, oneOf(RecordCommands, RecordProfile)), ifSet(&o.Record),
		},
	}
}

// Flags returns the flags that only this tool's command has.
func (o *Profile) Flags() *pflag.FlagSet {
	setByClinic := func(f *flag) bool { return f.name == "record" }
	return flagSet(slices.DeleteFunc(o.flags(), setByClinic))
}

func parseWavefront(text string) (w Wavefront, err error) {
	group, number, both := strings.Cut(text, ":")
	w.Group, err = strconv.ParseUint(group, 10, 64)
	if err == nil && both {
		w.Number, err = strconv.ParseUint(number, 10, 64)
	}
	if err != nil {
		return w, errors.New("give a group's number, or a group's and a wavefront's, such as 12 or 12:3")
	}
	return w, nil
}

func parseEvents(text string) (string, error) {
	for name := range strings.SplitSeq(text, ",") {
		if _, err := oneOf(TraceInstructions, TraceMemory, TraceTranslations)(name); err != nil {
			return "", err
		}
	}
	return text, nil
}

func parseLines(text string) (l Lines, err error) {
	first, last, both := strings.Cut(text, "-")
	l.First, err = strconv.Atoi(first)
	l.Last = l.First
	if err == nil && both {
		l.Last, err = strconv.Atoi(last)
	}
	if err != nil || l.First < 1 || l.Last < l.First {
		return l, errors.New("give a line or a range of lines, such as 12 or 12-20")
	}
	return l, nil
}
