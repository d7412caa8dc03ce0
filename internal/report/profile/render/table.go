// Package render shows a profile: as a table for a terminal, as JSON, for pprof, and as a timeline.
package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rivo/uniseg"

	"clinic/internal/core/finding"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/text"
)

// What the table shows at most. The files have everything.
const (
	maxLeads    = 3
	maxKernels  = 10
	maxLines    = 12
	sourceWidth = 56
)

// Table returns the profile for a terminal.
func Table(p *data.Profile, printer text.Printer) string {
	if len(p.Kernels) == 0 {
		return printer.Headline(finding.Frame{}, "note", "no kernel was profiled")
	}
	out := &strings.Builder{}
	trust := "not validated for this device"
	if p.Device.Validated {
		trust = "validated against this device"
	}
	fmt.Fprintf(out, "clinic: profile for %s: %s in kernels (estimated, %s)\n",
		text.Escape(p.Device.Name), Seconds(p.Seconds()), trust)
	fmt.Fprint(out, "\nMost worth fixing:\n")
	for _, a := range p.Leads(maxLeads) {
		writeAdvice(out, &a, p.Seconds(), printer)
	}
	for _, k := range p.Kernels[:min(len(p.Kernels), maxKernels)] {
		writeKernel(out, k, printer)
		writeLines(out, k)
	}
	if more := len(p.Kernels) - maxKernels; more > 0 {
		fmt.Fprintf(out, "\n%d quicker kernels are left out; --json has them, and --kernels picks some\n", more)
	}
	return out.String() + "\n"
}

func frame(place data.Place) finding.Frame { return finding.Frame{File: place.File, Line: place.Line} }

func writeAdvice(out *strings.Builder, a *data.Advice, total float64, printer text.Printer) {
	out.WriteString(printer.Headline(frame(a.Place), "note", a.Why))
	if a.Source != "" {
		fmt.Fprintf(out, "%5d | %s\n", a.Line, excerpt(a.Source, 2*sourceWidth))
	}
	fmt.Fprintf(out, "  in '%s': %s\n  hint: %s\n", text.Escape(a.Kernel), Saving(a, total), text.Escape(a.Hint))
}

// Saving says what following some advice would gain, given the seconds in all kernels.
// For a line that is only hot, it says what the line takes.
func Saving(a *data.Advice, total float64) string {
	time := fmt.Sprintf("%s, %s of the time in all kernels", Seconds(a.Seconds), Percent(a.Seconds/total))
	switch {
	case a.Problem == data.Hot:
		return time
	case a.Seconds < total/200:
		return "a fix would save little as long as the bottleneck is elsewhere"
	}
	return "a fix would save about " + time
}

func writeKernel(out *strings.Builder, k *data.Kernel, printer text.Printer) {
	launches := "1 launch"
	if k.Launches > 1 {
		launches = fmt.Sprint(k.Launches, " launches")
	}
	place := text.Escape(printer.Position(frame(k.Place), 0))
	fmt.Fprintf(out, "\n'%s' (%s): %s in %s; bottleneck: %s\n",
		text.Escape(k.Name), place, Seconds(k.Seconds), launches, k.Bottleneck)
	row := func(label, format string, args ...any) {
		fmt.Fprintf(out, "  %-13s "+format+"\n", append([]any{label}, args...)...)
	}
	if k.Sampled() {
		row("sampled", "%d of %d groups, scaled up; --exact counts them all", k.SampledGroups, k.Groups)
	}
	o := k.Occupancy
	row("occupancy", "%s, %d of %d wavefronts, limited by %s "+
		"(groups of %d, about %d registers, %d bytes of local memory)",
		Percent(o.Fraction()), o.Wavefronts, o.MaxWavefronts, o.Limiter, k.GroupSize, k.Registers, k.LocalBytes)
	var classes []string
	for _, class := range instructionClasses {
		if n := class.count(&k.Instructions); n > 0 {
			classes = append(classes, Count(n)+" "+class.name)
		}
	}
	row("instructions", "%s: %s", Count(k.Instructions.Total()), strings.Join(classes, ", "))
	row("lanes", "%s in use; %s of %s branches diverge; %s barriers",
		Percent(k.LaneUse()), Count(k.DivergentBranches), Count(k.Branches), Count(k.Barriers))
	if k.Transactions > 0 {
		traffic := scaled(float64(k.MemoryBytes), " bytes", " kB", " MB", " GB", " TB")
		row("global", "%s requests, %s transactions, %s coalesced; %s to and from memory",
			Count(k.GlobalRequests), Count(k.Transactions), Percent(k.Coalescing()), traffic)
		row("hits", "L1 %s, L2 %s, TLB %s", Percent(k.L1HitRate()), Percent(k.L2HitRate()), Percent(k.TLBHitRate()))
	}
	if k.LocalRequests > 0 {
		row("local", "%s requests, %s bank conflicts", Count(k.LocalRequests), Count(k.BankConflicts))
	}
	if k.AtomicRequests > 0 {
		row("atomics", "%s requests, %s lanes wait for their address",
			Count(k.AtomicRequests), Count(k.AtomicConflicts))
	}
	for _, note := range k.Notes {
		row("note", "%s", text.Escape(note))
	}
}

var instructionClasses = []struct {
	name  string
	count func(*data.Instructions) uint64
}{
	{"integer", func(i *data.Instructions) uint64 { return i.Integer }},
	{"float", func(i *data.Instructions) uint64 { return i.Float }},
	{"double", func(i *data.Instructions) uint64 { return i.Double }},
	{"special", func(i *data.Instructions) uint64 { return i.Special }},
	{"global", func(i *data.Instructions) uint64 { return i.Global }},
	{"local", func(i *data.Instructions) uint64 { return i.Local }},
	{"private", func(i *data.Instructions) uint64 { return i.Private }},
	{"atomic", func(i *data.Instructions) uint64 { return i.Atomic }},
	{"control", func(i *data.Instructions) uint64 { return i.Control }},
}

// A column is left out of a kernel's table if no line has anything for it.
var columns = []struct {
	title string
	cell  func(*data.Line) string
}{
	{"instr", func(l *data.Line) string { return countIfAny(l.Instructions.Total(), l.Lanes) }},
	{"lanes", func(l *data.Line) string { return Percent(l.LaneUse()) }},
	{"diverge", func(l *data.Line) string { return countIfAny(l.DivergentBranches, l.DivergentBranches) }},
	{"transact", func(l *data.Line) string { return countIfAny(l.Transactions, l.Transactions) }},
	{"coalesce", func(l *data.Line) string { return Percent(l.Coalescing()) }},
	{"L1", func(l *data.Line) string { return Percent(l.L1HitRate()) }},
	{"L2", func(l *data.Line) string { return Percent(l.L2HitRate()) }},
	{"TLB", func(l *data.Line) string { return Percent(l.TLBHitRate()) }},
	{"conflict", func(l *data.Line) string { return countIfAny(l.BankConflicts, l.LocalRequests) }},
	{"contend", func(l *data.Line) string { return countIfAny(l.AtomicConflicts, l.AtomicRequests) }},
	{"barrier", func(l *data.Line) string { return countIfAny(l.Barriers, l.Barriers) }},
}

// countIfAny shows a count, or nothing if the line has none of the events among which it was counted.
func countIfAny(n, among uint64) string {
	if among == 0 {
		return nothing
	}
	return Count(n)
}

// writeLines lists the kernel's slowest lines, in the order of the source.
func writeLines(out *strings.Builder, k *data.Kernel) {
	slowest := slices.Clone(k.Lines)
	slices.SortStableFunc(slowest, func(a, b *data.Line) int { return cmp.Compare(b.Seconds, a.Seconds) })
	slowest = slowest[:min(len(slowest), maxLines)]
	lines := slices.DeleteFunc(slices.Clone(k.Lines), func(l *data.Line) bool { return !slices.Contains(slowest, l) })
	rows := []string{"line\ttime\t"}
	for _, l := range lines {
		place := fmt.Sprint(l.Line)
		if l.File != k.File {
			place = text.Escape(filepath.Base(l.File)) + ":" + place
		}
		rows = append(rows, place+"\t"+Percent(l.Seconds/k.Seconds)+"\t")
	}
	for _, column := range columns {
		if slices.ContainsFunc(lines, func(l *data.Line) bool { return column.cell(l) != nothing }) {
			rows[0] += column.title + "\t"
			for i, l := range lines {
				rows[i+1] += column.cell(l) + "\t"
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s\n", rows[0])
	for i, l := range lines {
		fmt.Fprintln(table, strings.TrimRight(rows[i+1]+"  "+excerpt(l.Source, sourceWidth), " "))
	}
	_ = table.Flush() // into memory
	if more := len(k.Lines) - len(lines); more > 0 {
		fmt.Fprintf(out, "  and %d quicker lines\n", more)
	}
}

// excerpt returns the start of a line of source, safe for a terminal.
func excerpt(source string, width int) string {
	var start strings.Builder
	for graphemes := uniseg.NewGraphemes(text.Escape(strings.TrimSpace(source))); graphemes.Next(); {
		width -= graphemes.Width()
		if width < 0 {
			return start.String() + "..."
		}
		start.WriteString(graphemes.Str())
	}
	return start.String()
}
